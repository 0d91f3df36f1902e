// Shows a secret that the gateway does not keep.
import { snippetView } from "../set-up/snippets.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";

/** @param {string} title @param {string} instruction @param {string} secret */
export const showOnce = (title, instruction, secret) =>
  ask({ title, body: [snippetView([instruction, secret]), h("p.hint", {}, "Copy it now. It is not shown again.")] });
