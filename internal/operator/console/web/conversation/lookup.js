// The search of the knowledge that opens over the composer's box.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Passage } from "../types" */
import { baseChoice } from "../knowledge/base-choice.js";
import { h, isComposing, valueOf } from "../shared/dom.js";
import { focus } from "../shared/focus.js";
import { button, iconButton } from "../shared/parts.js";
import { passageLink } from "../knowledge/passage.js";
import { KnowledgeSearch } from "../knowledge/search.js";

export class Lookup {
  #open = false;
  #chosenBase = "";
  #search;

  /** @param {Shell} shell @param {{question: () => string, insert: (text: string) => void}} box */
  constructor(shell, box) {
    this.shell = shell;
    this.box = box;
    this.#search = new KnowledgeSearch(shell.draw);
  }

  /** @returns {string | undefined} */
  get #base() {
    const { ids } = this.shell.bases;
    return ids.includes(this.#chosenBase) ? this.#chosenBase : ids[0];
  }

  #toggle = () => {
    this.#open = !this.#open;
    if (!this.#open || !this.#base) {
      this.shell.draw();
      return focus("composer");
    }
    this.#search.run(this.#base, this.box.question());
    focus("knowledge-query");
    /** @type {HTMLInputElement} */ (document.getElementById("knowledge-query")).select();
  };

  /** Takes the keys of the whole composer. @param {KeyboardEvent} event */
  press = (event) => {
    const chord = event.key === "k" && (event.ctrlKey || event.metaKey);
    const leaves = event.key === "Escape" && this.#open;
    if (!this.#base || event.defaultPrevented || isComposing(event) || !(chord || leaves)) return;
    event.preventDefault();
    this.#toggle();
  };

  button() {
    const props = { name: "lookup", title: "Search the knowledge (Ctrl+K)", "aria-expanded": this.#open };
    return this.#base && iconButton("book", "Search the knowledge", this.#toggle, props);
  }

  view() {
    const base = this.#base;
    if (!this.#open || !base) return null;
    const { ids } = this.shell.bases;
    /** @param {Event} event */
    const onchange = (event) => {
      this.#chosenBase = valueOf(event);
      this.#search.run(this.#chosenBase);
    };
    return h(
      "div.lookup",
      {},
      this.#search.form(
        base,
        ids.length > 1 && baseChoice(ids, { value: base, onchange }),
        iconButton("cross", "Close the search", this.#toggle, { name: "close-lookup" }),
      ),
      h("div.lookup-results", {}, this.#search.results(this.#actions)),
    );
  }

  /** @param {Passage} passage */
  #actions = (passage) => {
    const link = passageLink(passage);
    return h(
      "div.passage-actions",
      {},
      button("Insert text", () => this.#insert(passage.text), { name: "insert-text", class: "small" }),
      link && button("Insert link", () => this.#insert(link), { name: "insert-link", class: "small" }),
    );
  };

  /** @param {string} text */
  #insert(text) {
    this.#open = false;
    this.box.insert(text);
  }
}
