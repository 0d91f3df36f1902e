// Draws a reply's choices.
import { button, icon, make, outsideLink, word } from "./page.js";
import { label } from "./text.js";

/** @typedef {import("./types").Choice} Choice */
/** @typedef {import("./types").Item} Item */

/** A double click's second half lands on whatever its first has moved there. @param {MouseEvent} event */
const isRepeat = (event) => event.detail > 1;

export class Offer {
  /** @type {Map<string, HTMLButtonElement>} by the ids of their choices */
  #buttons = new Map();

  /** @param {Choice[]} choices @param {(choice: Choice) => void} press */
  constructor(choices, press) {
    const controls = choices.map((choice) =>
      choice.url ? link(choice.url, choice.label) : this.#button(choice, press),
    );
    this.element = make("div", { className: "choices", role: "group", ariaLabel: word("choices") }, ...controls);
  }

  /** @param {Choice} choice @param {(choice: Choice) => void} press */
  #button(choice, press) {
    const element = button("", { className: "chip" }, (event) => isRepeat(event) || press(choice));
    element.append(icon("tick"), label(choice.label));
    this.#buttons.set(choice.id ?? "", element);
    return element;
  }

  /** Links stay, since they ask nothing of anyone. @param {boolean} spent @param {string[]} chosen their ids */
  draw(spent, chosen) {
    for (const [id, element] of this.#buttons) {
      element.disabled = spent;
      element.ariaCurrent = chosen.includes(id) ? "true" : null;
    }
  }
}

/** @param {string} url @param {string} text */
function link(url, text) {
  const element = outsideLink(url, { className: "chip" }, label(text), icon("out"));
  element.addEventListener("click", (event) => isRepeat(event) && event.preventDefault());
  return element;
}

/** Names a press the same in every tab, so that it is one message. @param {Item} item @param {Choice} choice */
export const pressId = (item, choice) => `press-${Date.parse(item.at)}-${item.seq}-${item.choices?.indexOf(choice)}`;
