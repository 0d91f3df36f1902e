// A box that searches a base, and the passages that it finds.
/** @import { Child } from "../shared/dom.js" */
/** @import { List, Passage } from "../types" */
import { get } from "../shared/api.js";
import { basePath } from "./bases.js";
import { h, valueOf } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { badge } from "../shared/parts.js";
import { passageHead, passageName } from "./passage.js";
import { replyMarkup } from "../conversation/reply-markup.js";
import { Resource } from "../shared/resource.js";
import { asQuestion, longestQuestion } from "./teaching.js";

const mostFound = 5;

export class KnowledgeSearch {
  #typed = "";
  /** @type {Resource<List<Passage>> | undefined} */
  #found;

  /** @param {() => void} draw */
  constructor(draw) {
    this.draw = draw;
  }

  /** Searches for what is in the box, or for a text that takes its place. @param {string} base */
  run(base, text = this.#typed) {
    const q = asQuestion(text);
    const read = () => get(`${basePath(base)}/search`, { q, limit: mostFound, html: true });
    this.#typed = text === this.#typed ? text : q;
    this.#found = q ? new Resource(read, this.draw) : undefined;
    this.#found?.reload();
    this.draw();
  }

  /** Asks the last question again, since the base has changed. */
  async repeat() {
    await this.#found?.reload();
  }

  /** @param {string} base @param {Child[]} tools */
  form(base, ...tools) {
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      this.run(base);
    };
    return h(
      "form.knowledge-search",
      { role: "search", "aria-label": "Knowledge", onsubmit },
      h("input", {
        id: "knowledge-query",
        type: "text",
        enterkeyhint: "search",
        dir: "auto",
        required: true,
        maxlength: longestQuestion,
        autocomplete: "off",
        "aria-label": "Search the knowledge",
        placeholder: "Ask as a party would",
        value: this.#typed,
        oninput: (/** @type {Event} */ event) => (this.#typed = valueOf(event)),
      }),
      h("button.button", { name: "find" }, "Search"),
      tools,
    );
  }

  /** @param {(passage: Passage) => Child} [actions] */
  results(actions) {
    const passages = this.#found?.value?.items ?? [];
    const rows = passages.map((passage) => foundPassage(passage, actions?.(passage)));
    return [
      h("p.search-outcome", { role: "status", class: this.#found?.problem ? "failure" : "hint" }, this.#outcome()),
      rows.length > 0 && h("ul.found", {}, rows),
    ];
  }

  #outcome() {
    if (!this.#found) return "";
    const { value, problem } = this.#found;
    if (problem) return `The search failed. ${problem.message}`;
    if (!value) return "Searching…";
    return value.items.length ? `${count(value.items.length, "passage")}, best first` : "No passage fits.";
  }
}

/** @param {Passage} passage @param {Child} actions */
const foundPassage = (passage, actions) =>
  h(
    "li.passage",
    {},
    passageHead(passage, passage.taught && badge("accent", "Taught")),
    actions,
    h(
      "div.passage-text.markup",
      { tabindex: 0, role: "group", "aria-label": passageName(passage) },
      replyMarkup(passage, []),
    ),
  );
