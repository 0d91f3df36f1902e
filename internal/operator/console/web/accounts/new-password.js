// The fields in which a password is chosen.
import { h } from "../shared/dom.js";
import { entry } from "../shell/sign-in.js";

const secret = { type: "password", autocomplete: "new-password", minlength: 12 };

export const newPasswordFields = () => [
  entry("password", "New password", secret),
  entry("again", "The same again", secret),
  h("p.hint", {}, "At least 12 characters. A few unrelated words make a good one."),
];

/** @param {FormData} fields */
export function chosenPassword(fields) {
  if (fields.get("password") !== fields.get("again")) throw new Error("The two passwords differ. Type them again.");
  return fields.get("password");
}
