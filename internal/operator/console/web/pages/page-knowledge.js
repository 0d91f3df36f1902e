// The bases that agents answer from: how each was read, what it finds, and what it was taught.
/** @import { Shell } from "../shell/shell.js" */
/** @import { TaughtAnswer } from "../types" */
import { call } from "../shared/api.js";
import { baseCard } from "./base-card.js";
import { baseChoice } from "../knowledge/base-choice.js";
import { basePath } from "../knowledge/bases.js";
import { ask } from "../shared/dialogs.js";
import { h, valueOf } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { excerpt, pageFrame, record } from "../shared/layout.js";
import { button, emptyState, iconButton, isolated, placeholder, rows, staleNotice, when } from "../shared/parts.js";
import { Listing } from "../shared/resource.js";
import { go, linkWith } from "../shared/route.js";
import { KnowledgeSearch } from "../knowledge/search.js";
import { reword, teach } from "../knowledge/teaching.js";

const lead = "What agents answer from. Bases are added and changed in the configuration file.";
const pollEvery = 2_000;

export class KnowledgePage {
  /** The base that is searched and taught. @type {{id: string, answers: Listing<TaughtAnswer>} | undefined} */
  #shown;
  #search;
  #poll;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#search = new KnowledgeSearch(shell.draw);
    this.#poll = setInterval(() => this.#followReading(), pollEvery);
  }

  title() {
    return "Knowledge";
  }

  async navigate() {
    await this.shell.bases.reload();
    await this.refresh();
  }

  async refresh() {
    const { bases, route, draw } = this.shell;
    await bases.freshen();
    const id = bases.ids.find((candidate) => candidate === route.query.base) ?? bases.ids[0];
    if (id && id !== this.#shown?.id) {
      this.#shown = { id, answers: new Listing(`${basePath(id)}/answers`, {}, draw) };
      this.#search.run(id);
    }
    await this.#shown?.answers.reload();
  }

  leave() {
    clearInterval(this.#poll);
  }

  #followReading() {
    const { bases, ended } = this.shell;
    if (ended.aborted) this.leave();
    else if (!document.hidden && bases.items.some((base) => base.state === "reading")) bases.reload();
  }

  view() {
    return pageFrame(this.shell, { lead }, this.#content());
  }

  #content() {
    const { bases } = this.shell;
    if (!bases.value) return placeholder(bases);
    if (!bases.items.length) {
      return emptyState("book", "No knowledge base", "Name your documents under knowledge in the configuration.");
    }
    return [
      staleNotice(bases),
      h("div.cards", {}, bases.items.map(baseCard)),
      this.#shown ? this.#inside(this.#shown.id, this.#shown.answers) : placeholder(bases),
    ];
  }

  /** @param {string} id @param {Listing<TaughtAnswer>} answers */
  #inside(id, answers) {
    const { shell } = this;
    const { ids } = shell.bases;
    /** @param {Event} event */
    const onchange = (event) => go(linkWith(shell.route, { base: valueOf(event) }));
    const add = () => this.#change(teach(shell, { origin: id, base: id, lesson: { question: "", answer: "" } }));
    const empty = emptyState("book", "Nothing taught yet", "Teach from a gap, from a reply of yours, or here.");
    return [
      h(
        "div.section-head",
        {},
        h("h2", {}, "Try a search"),
        ids.length > 1 && baseChoice(ids, { value: shell.route.query.base ?? id, onchange }),
      ),
      this.#search.form(id),
      this.#search.results(),
      h(
        "div.section-head",
        {},
        h("h2", {}, "Taught answers", ids.length > 1 && ` in ${id}`),
        button([icon("plus"), "Teach an answer"], add, { name: "add", changes: true, class: "primary" }),
      ),
      rows(answers, (taught) => this.#row(id, taught), empty),
    ];
  }

  /** Keeps the search's results true to the answers. @param {Promise<void>} action */
  async #change(action) {
    await action;
    await this.#search.repeat();
  }

  /** @param {string} base @param {TaughtAnswer} taught */
  #row(base, taught) {
    const { shell } = this;
    return record(taught.id, {
      title: isolated(taught.question),
      body: excerpt(taught.answer),
      meta: [`By ${shell.nameOf(taught.author)}`, when(taught.updated_at)],
      actions: [
        iconButton("pencil", "Edit", () => this.#change(reword(shell, base, taught)), { name: "edit", changes: true }),
        iconButton("trash", "Delete", () => this.#change(this.#delete(base, taught)), {
          name: "delete",
          changes: true,
        }),
      ],
    });
  }

  /** @param {string} base @param {TaughtAnswer} taught */
  #delete(base, taught) {
    const body = h("p", {}, "Agents will no longer have this answer to “", isolated(taught.question), "”.");
    const submit = () => call("DELETE", `${basePath(base)}/answers/${taught.id}`);
    const question = { title: "Delete the taught answer?", accept: "Delete", danger: true, body, submit };
    return this.shell.perform(() => ask(question), "Deleted");
  }
}
