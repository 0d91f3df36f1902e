// Modal questions, which the browser keeps the focus in.
/** @import { Child } from "./dom.js" */
import { asProblem } from "./api.js";
import { h, render } from "./dom.js";

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {Child} body
 * @property {string} [accept] the button that agrees; without one there is only Close
 * @property {boolean} [danger]
 * @property {(fields: FormData) => Promise<unknown>} [submit] if it fails, the dialog stays and says why
 */

/** Resolves to the dialog's fields, or to null if it was cancelled. @param {Question} question @returns {Promise<FormData | null>} */
export function ask({ title, body, accept, danger, submit }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = title;
  /** @type {FormData | null} */
  let answer = null;
  let busy = false;

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    const fields = new FormData(/** @type {HTMLFormElement} */ (event.target));
    busy = true;
    try {
      await submit?.(fields);
      answer = fields;
      dialog.close();
    } catch (error) {
      dialog.querySelector(".failure")?.replaceChildren(asProblem(error).message);
    }
    busy = false;
  }

  render(dialog, h("form", { onsubmit },
    h("h2", {}, title),
    h("div.dialog-body", {}, body),
    h("p.failure", { role: "alert" }),
    h("div.dialog-actions", {},
      h("button.button", { type: "button", name: "cancel", onclick: () => dialog.close() }, accept ? "Cancel" : "Close"),
      accept && h("button.button", { name: "accept", class: danger ? "danger" : "primary" }, accept))));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(answer);
    };
  });
}

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** @param {string} name @param {Child} label @param {boolean} [on] */
export const checkbox = (name, label, on = false) => h("label.choice", {}, h("input", { type: "checkbox", name, checked: on }), h("span", {}, label));

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
