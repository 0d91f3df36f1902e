// The page that an invitation's link leads to.
/** @import { Member, Session } from "../types" */
import { asProblem, post } from "../shared/api.js";
import { h, render } from "../shared/dom.js";
import { focus } from "../shared/focus.js";
import { button } from "../shared/parts.js";
import { doorway, entry, readMethods } from "../shell/sign-in.js";
import { chosenPassword, newPasswordFields } from "./new-password.js";
import { leaveForProvider } from "./provider.js";

/** Fails if the invitation is none. @param {HTMLElement} root @param {string} invitation @returns {Promise<Session>} */
export async function acceptInvitation(root, invitation) {
  /** @type {Member} */
  const invited = await post("invitation", { invitation });
  const { sso } = await readMethods();
  document.title = "Welcome · Chat Gateway";
  return new Promise((resolve) => {
    /** @param {unknown} error */
    const complain = (error) => draw(asProblem(error).message);
    /** @param {FormData} fields */
    const accept = async (fields) => resolve(await post("session", { invitation, password: chosenPassword(fields) }));
    /** @param {string} failure */
    function draw(failure) {
      const page = doorway(
        `Welcome, ${invited.name}`,
        (fields) => accept(fields).catch(complain),
        entry("login", "You sign in as", { value: invited.id, readonly: true, autocomplete: "username" }),
        newPasswordFields(),
        failure && h("p.failure", { role: "alert" }, failure),
        h("button.button.primary", {}, "Set the password and sign in"),
        sso &&
          button("Use single sign-on instead", () => leaveForProvider(invitation).catch(complain), { name: "sso" }),
      );
      render(root, page);
      focus("password");
    }
    draw("");
  });
}
