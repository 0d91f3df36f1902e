// Puts text on the page so that each part of it reads in its own direction.
import { hasRightToLeft, splitRuns } from "./direction.js";
import { make } from "./page.js";

const INLINE = "a, code, del, em, s, span, strong";
/** Up to this length, a phone number and its like stay on one line. */
const LONGEST_NUMBER = 22;

/** Even isolated, groups of Arabic digits run right to left. Only an override keeps their order. */
function leftToRight(/** @type {string} */ text, /** @type {(Node | string)[]} */ ...nodes) {
  const isNumber = text.length <= LONGEST_NUMBER && !/\p{L}/u.test(text);
  return make(hasRightToLeft(text) ? "bdi" : "bdo", { dir: "ltr", className: isNumber ? "number" : "" }, ...nodes);
}

/** @param {string} text */
export const directed = (text) => splitRuns(text).map((run) => (run.ltr ? leftToRight(run.text, run.text) : run.text));

/** Without the controls that could disguise a file's ending. @param {string} name */
const honest = (name) => name.replace(/\p{Bidi_Control}/gu, "");

/** Isolates the name of a file, a choice or a source. @param {string} name */
export const label = (name) => make("bdi", {}, ...directed(honest(name)));

/** Isolates a name or an address for a sentence that is a plain string. @param {string} name */
export const isolated = (name) =>
  `\u2068${splitRuns(honest(name))
    .map(({ text, ltr }) => (ltr ? `\u2066${text}\u2069` : text))
    .join("")}\u2069`;

/** The character that stands for a child element in its parent's text. @param {Element} element */
function standIn(element) {
  if (!element.matches(INLINE)) return "\n";
  const text = element.textContent ?? "";
  if (hasRightToLeft(text) && !element.matches("code")) return "\u05d0";
  return /\p{L}/u.test(text) ? "a" : "0";
}

/** Does for rendered Markdown what `directed` does for plain text. A run may span elements. @param {Element} parent */
export function directMarkup(parent) {
  if (parent.matches("code, pre") || !hasRightToLeft(parent.textContent ?? "")) return;
  for (const child of parent.children) directMarkup(child);
  /** @type {Map<number, Element>} by their places in the text */
  const elements = new Map();
  let text = "";
  for (const node of parent.childNodes) {
    if (node instanceof Element) elements.set(text.length, node);
    text += node instanceof Element ? standIn(node) : node.textContent;
  }
  let place = 0;
  const content = document.createDocumentFragment();
  for (const run of splitRuns(text)) {
    const target = run.ltr ? content.appendChild(leftToRight(run.text)) : content;
    let from = place;
    for (const end = place + run.text.length; place < end; place++) {
      const element = elements.get(place);
      if (!element) continue;
      target.append(text.slice(from, place), element);
      from = place + 1;
    }
    target.append(text.slice(from, place));
  }
  parent.replaceChildren(content);
}
