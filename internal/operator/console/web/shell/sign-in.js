// The page that asks for a password or a token, or sends the browser to the provider of single sign-on.
/** @import { Child, Props } from "../shared/dom.js" */
/** @import { Session } from "../types" */
import { asProblem, get, post } from "../shared/api.js";
import { field } from "../shared/dialogs.js";
import { h, render } from "../shared/dom.js";
import { focus } from "../shared/focus.js";
import { button } from "../shared/parts.js";
import { leaveForProvider } from "../accounts/provider.js";

/** @typedef {{password: boolean, sso: boolean}} Methods */

/** Without an answer a password is offered too, since that does no harm. @returns {Promise<Methods>} */
export const readMethods = () => get("sign-in-methods").catch(() => ({ password: true, sso: false }));

/** @param {string} name @param {string} label @param {Props} props */
export const entry = (name, label, props) =>
  h("div", { key: name }, field(label, h("input", { id: name, name, required: true, ...props })));

/** @param {string} title @param {(fields: FormData) => unknown} submit @param {Child[]} content */
export function doorway(title, submit, ...content) {
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await submit(new FormData(form));
    form.ariaBusy = null;
  }
  const mark = h("img", { src: "console/assets/icon.svg", alt: "", width: 44, height: 44 });
  return h("main.sign-in", {}, h("form", { onsubmit }, mark, h("h1", { dir: "auto" }, title), content));
}

const passwordFields = () => [
  entry("login", "Email or id", { autocomplete: "username", autocapitalize: "none", spellcheck: "false" }),
  entry("password", "Password", { type: "password", autocomplete: "current-password" }),
];

const tokenField = () => entry("token", "Operator token", { type: "password", autocomplete: "current-password" });

/** @param {HTMLElement} root @param {string} complaint @returns {Promise<Session>} */
export async function askToSignIn(root, complaint) {
  document.title = "Sign in · Chat Gateway";
  const methods = await readMethods();
  let byPassword = methods.password;
  return new Promise((resolve) => {
    /** @param {unknown} error */
    const complain = (error) => draw(asProblem(error).message);
    /** @param {FormData} fields */
    const submit = (fields) => post("session", Object.fromEntries(fields)).then(resolve, complain);
    function switchWay() {
      byPassword = !byPassword;
      draw("");
    }
    /** @param {string} failure */
    function draw(failure) {
      const hint = byPassword
        ? "Forgotten your password? An owner can give you a new link."
        : ["Or run ", h("code", {}, "gateway link"), " on the server for a link that signs you in once."];
      const otherWay = byPassword ? "Use a token instead" : "Use a password instead";
      const page = doorway(
        "Sign in to Chat Gateway",
        submit,
        byPassword ? passwordFields() : tokenField(),
        failure && h("p.failure", { role: "alert" }, failure),
        h("button.button.primary", {}, "Sign in"),
        methods.sso && button("Use single sign-on", () => leaveForProvider().catch(complain), { name: "sso" }),
        methods.password && button(otherWay, switchWay, { name: "other-way", class: "quiet" }),
        h("p.hint", {}, hint),
      );
      render(root, page);
      const named = root.querySelector("#login:valid");
      focus(byPassword ? (named ? "password" : "login") : "token");
    }
    draw(complaint);
  });
}
