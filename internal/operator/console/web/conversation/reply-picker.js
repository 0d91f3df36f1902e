// The list of saved replies that opens over the composer.
/** @import { SavedReply } from "../types" */
import { h } from "../shared/dom.js";
import { folded } from "../shared/format.js";
import { button } from "../shared/parts.js";
import { Listing } from "../shared/resource.js";
import { linkTo } from "../shared/route.js";

/**
 * @typedef {object} Box
 * @property {() => string | undefined} search what follows the slash, if its text is a search
 * @property {(text: string) => void} insert
 * @property {() => void} keepAsText
 */

export class ReplyPicker {
  /** The button opened it. */
  #browsing = false;
  #wasOpen = false;
  #index = 0;
  /** @type {Listing<SavedReply>} */
  #replies;

  /** @param {() => void} draw @param {Box} box */
  constructor(draw, box) {
    this.draw = draw;
    this.box = box;
    this.#replies = new Listing("saved-replies", {}, draw);
  }

  get #open() {
    return this.#browsing || this.box.search() !== undefined;
  }

  /** Follows a change of the box's text. */
  restart() {
    this.#browsing = false;
    this.#index = 0;
  }

  toggle() {
    this.#browsing = !this.#browsing;
    this.#index = 0;
    this.draw();
  }

  #matches() {
    if (!this.#open) return [];
    const words = folded(this.box.search() ?? "");
    const { items } = this.#replies;
    const byTitle = items.filter((reply) => folded(reply.title).includes(words));
    return [...byTitle, ...items.filter((reply) => !byTitle.includes(reply) && folded(reply.text).includes(words))];
  }

  /**
   * The saved replies, and after a slash the choice of none.
   * @returns {{id: string, title: string, text: string, take: () => void}[]}
   */
  #options() {
    const options = this.#matches().map((reply) => ({ ...reply, take: () => this.#choose(reply) }));
    if (!options.length || this.box.search() === undefined) return options;
    return [...options, { id: "as-text", title: "Keep as text", text: "Use no saved reply", take: this.#keepAsText }];
  }

  /** Reports whether it used the key. @param {string} key */
  press(key) {
    if (!this.#open) return false;
    const options = this.#options();
    if (key === "Escape" && this.#browsing) this.restart();
    else if (key === "Escape" && this.#replies.value && !options.length) this.#keepAsText();
    else if (key === "Enter") this.chooseCurrent();
    else if (key === "ArrowDown") this.#index = Math.min(this.#index + 1, Math.max(0, options.length - 1));
    else if (key === "ArrowUp") this.#index = Math.max(this.#index - 1, 0);
    else return false;
    this.draw();
    document.querySelector(".picker [aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    return true;
  }

  #keepAsText = () => {
    this.restart();
    this.box.keepAsText();
  };

  chooseCurrent() {
    this.#options()[this.#index]?.take();
  }

  /** @param {SavedReply} reply */
  #choose(reply) {
    this.restart();
    this.box.insert(reply.text);
  }

  fieldAttributes() {
    const active = this.#options()[this.#index];
    return { "aria-controls": active && "picker", "aria-activedescendant": active?.id };
  }

  view() {
    if (this.#open && !this.#wasOpen) this.#replies.reload();
    this.#wasOpen = this.#open;
    if (!this.#open) return null;
    const options = this.#options();
    if (!options.length) return h("div.picker.picker-empty", { tabindex: -1 }, this.#absence());
    return h(
      "ul.picker",
      { id: "picker", role: "listbox", "aria-label": "Saved replies", tabindex: 0 },
      options.map(({ id, title, text, take }, index) =>
        h(
          "li",
          {
            key: id,
            id,
            role: "option",
            "aria-selected": index === this.#index,
            onclick: take,
          },
          h("bdi.clip", {}, title),
          h("bdi.clip.hint", {}, text),
        ),
      ),
    );
  }

  #absence() {
    const { value, problem } = this.#replies;
    const none = ["No saved reply matches. ", h("a", { href: linkTo("saved-replies") }, "Add one"), "."];
    return [
      h("p", { role: "status" }, value ? none : (problem?.message ?? "Loading…")),
      !this.#browsing &&
        button("Keep as text", this.#keepAsText, { name: "literal", class: "small", title: "Keep as text (Esc)" }),
    ];
  }
}

/**
 * Fills in {party} and {operator}. After a bar comes what stands for a name that is not known: {party|there}.
 * @param {string} text @param {Record<string, string>} names
 */
export const withNames = (text, names) =>
  text.replace(/( ?)\{(party|operator)(?:\|([^{}]*))?\}/g, (_, space, who, otherwise = "") => {
    // A name is anyone's to choose, and must not become a link in our reply.
    const name = names[who].replace(/[\\`*_[\]<>~&!#|]|:(?=\/)|(?<=www)\./gi, "\\$&") || otherwise;
    return name && space + name;
  });
