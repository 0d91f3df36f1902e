// The way to the provider of single sign-on, and back.
import { post } from "../shared/api.js";
import { scratch } from "../shared/storage.js";

const failures = new Map(
  Object.entries({
    expired: "That sign-on took too long, or began in another browser or at another address. Try again",
    denied: "The provider did not sign you in",
    unknown: "The provider knows you, but not as an operator here. Ask an owner for an invitation, and follow its link",
    taken: "That account at the provider is already an operator's. Follow your link again, and use another",
    uninvited: "Your invitation has been used, replaced or has expired. Ask an owner for a new link",
  }),
);

/** @param {string} [invitation] */
export async function leaveForProvider(invitation) {
  /** @type {{url: string}} */
  const { url } = await post("sso", { invitation });
  scratch.write("sso-return", location.hash);
  location.assign(url);
}

/** Goes back to where the operator was heading, and returns what went wrong, if anything. @param {string} outcome */
export function returnFromProvider(outcome) {
  history.replaceState(null, "", location.pathname + scratch.read("sso-return", ""));
  scratch.write("sso-return", undefined);
  if (outcome === "done") return "";
  return failures.get(outcome) ?? "Single sign-on failed. Try again, or have an owner read the gateway's log";
}
