// Brief words on how an action ended.
import { h, render } from "./dom.js";
import { icon } from "./icons.js";

const mostAtOnce = 3;

/** @param {string} text @param {"good" | "bad"} [tone] */
export function toast(text, tone = "good") {
  const shelf = /** @type {HTMLElement} */ (document.getElementById("toasts"));
  const element = shelf.appendChild(document.createElement("div"));
  element.className = `toast ${tone}`;
  element.onclick = () => element.remove();
  render(element, [icon(tone === "good" ? "done" : "warning"), h("span", {}, text)]);
  if (shelf.children.length > mostAtOnce) shelf.firstElementChild?.remove();
  setTimeout(() => element.remove(), tone === "good" ? 3_000 : 9_000);
}
