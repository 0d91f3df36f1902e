// Finds or asks for a session, and runs the console until that ends.
/** @import { Session } from "./types" */
import { asProblem, get, post } from "./shared/api.js";
import { acceptInvitation } from "./accounts/invitation.js";
import { returnFromProvider } from "./accounts/provider.js";
import { Shell } from "./shell/shell.js";
import { askToSignIn } from "./shell/sign-in.js";
import { steadyClicks } from "./shell/steady-clicks.js";
import { applyTheme } from "./shell/theme.js";
import { toast } from "./shared/toasts.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
const wayIn = () => location.hash.match(/^#(link|invitation|sso)=(.*)/);

/** @returns {Promise<Session>} */
async function openSession() {
  let complaint = "";
  const [, way, value] = wayIn() ?? [];
  if (way === "sso") {
    complaint = returnFromProvider(value);
  } else if (way) {
    history.replaceState(null, "", location.pathname);
    try {
      return await (way === "link" ? post("session", { link: value }) : acceptInvitation(root, value));
    } catch (error) {
      complaint = asProblem(error).message;
    }
  }
  try {
    /** @type {Session} */
    const session = await get("session");
    const { id, name } = session.operator;
    if (complaint) toast(`${complaint}. You are still signed in as ${name || id}.`, { tone: "bad", stays: true });
    return session;
  } catch (error) {
    const problem = asProblem(error);
    return askToSignIn(root, complaint || (problem.status === 401 ? "" : problem.message));
  }
}

applyTheme();
steadyClicks();
// A link that is pasted into an open console changes only the fragment.
addEventListener("hashchange", () => wayIn() && location.reload());
for (let session = await openSession(); ;) {
  const farewell = await new Shell(root, session).run();
  session = await askToSignIn(root, farewell);
}
