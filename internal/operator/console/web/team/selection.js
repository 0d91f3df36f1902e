// Several rows of a queue, and one action on them all.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Settled } from "../types" */
import { post } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { count, partyName } from "../shared/format.js";
import { iconButton } from "../shared/parts.js";
import { reportOutcomes } from "../pages/bulk.js";
import { askTag, askUntil, askWho } from "./triage-questions.js";

const mostAtOnce = 500;

export class Selection {
  /**
   * Each row as it was when it was ticked, so that nothing written since is closed or snoozed unseen.
   * It is replaced, never changed, and is undefined while no rows are being chosen.
   * @type {Map<string, Conversation> | undefined}
   */
  ticked;

  /** @param {Shell} shell @param {() => Conversation[]} listed */
  constructor(shell, listed) {
    this.shell = shell;
    this.listed = listed;
  }

  /** @param {Conversation[] | undefined} rows */
  #set(rows) {
    this.ticked = rows && new Map(rows.slice(0, mostAtOnce).map((c) => [c.id, c]));
    this.shell.draw();
  }

  /** Those that are ticked and still listed. */
  get #chosen() {
    return this.listed().flatMap(({ id }) => this.ticked?.get(id) ?? []);
  }

  /** @param {Conversation} c */
  toggle(c) {
    const others = this.#chosen.filter(({ id }) => id !== c.id);
    this.#set(this.ticked?.has(c.id) ? others : [...others, c]);
  }

  switch() {
    return iconButton("ticks", "Choose several", () => this.#set(this.ticked ? undefined : []), {
      name: "choose-several",
      changes: true,
      "aria-pressed": !!this.ticked,
    });
  }

  /** @param {Conversation} c */
  tick(c) {
    if (!this.ticked) return null;
    const box = { type: "checkbox", checked: this.ticked.has(c.id), "aria-label": `Choose ${partyName(c)}` };
    return h("label.row-tick", {}, h("input", { ...box, onchange: () => this.toggle(c) }));
  }

  /** Rows that were refused stay ticked. @param {Conversation[]} chosen @param {string} done @param {object} action */
  async #act(chosen, done, action) {
    const ids = chosen.map(({ id }) => id);
    const expected_seqs = Object.fromEntries(chosen.map(({ id, last_seq }) => [id, last_seq]));
    /** @type {{items: Settled[]}} */
    const { items } = await post("conversations/bulk", { ids, expected_seqs, ...action });
    reportOutcomes(done, "conversation", items.map(inPlainWords));
    const refused = chosen.filter(({ id }) => items.some((item) => item.id === id && item.status === "refused"));
    this.#set(refused.length ? this.listed().filter(({ id }) => refused.some((c) => c.id === id)) : undefined);
  }

  /** @param {Conversation[]} chosen */
  #askToClose(chosen) {
    const waiting = chosen.filter((c) => c.waiting || c.unanswered > 0).length;
    const warning = `Someone still waits for an answer in ${waiting} of them. The record will say that you passed over it.`;
    return ask({
      title: `Close ${count(chosen.length, "conversation")}?`,
      accept: "Close",
      body: h("p", {}, waiting ? warning : "The next message reopens each."),
      submit: () => this.#act(chosen, "Closed", { action: "close" }),
    });
  }

  bar() {
    if (!this.ticked) return null;
    const { shell } = this;
    const chosen = this.#chosen;
    const all = chosen.length > 0 && chosen.length === Math.min(this.listed().length, mostAtOnce);
    /** @param {import("../shared/icons.js").IconName} mark @param {string} label @param {() => Promise<unknown>} question */
    const action = (mark, label, question) =>
      iconButton(mark, label, () => shell.perform(question), { name: `${mark}-chosen`, disabled: !chosen.length });
    const box = { type: "checkbox", name: "choose-all", checked: all, indeterminate: chosen.length > 0 && !all };
    return h(
      "div.chosen-bar",
      {},
      h(
        "label.choice",
        {},
        h("input", { ...box, onchange: () => this.#set(all ? [] : this.listed()) }),
        chosen.length ? `${chosen.length} chosen` : "Choose all",
      ),
      action("assign", "Assign these", () =>
        askWho(shell, chosen, (operator) => this.#act(chosen, "Assigned", { action: "assign", operator })),
      ),
      action("tag", "Tag these", () =>
        askTag(shell, "Add", (tag) => this.#act(chosen, "Tagged", { action: "tag", tag })),
      ),
      action("clock", "Snooze these", () =>
        askUntil((until) => this.#act(chosen, "Snoozed", { action: "snooze", until })),
      ),
      action("check", "Close these", () => this.#askToClose(chosen)),
    );
  }
}

const refusals = new Map(
  Object.entries({ new_messages: "the party has written since you chose it", not_holder: "a colleague holds it" }),
);

/** @param {Settled} outcome */
const inPlainWords = (outcome) => ({ ...outcome, detail: refusals.get(outcome.code ?? "") ?? outcome.detail });
