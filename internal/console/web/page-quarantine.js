// Verified events that were refused, to release or discard.
/** @import { Shell } from "./shell.js" */
/** @import { Quarantined, Settled } from "./types" */
import { post } from "./api.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { capitalised, count, size } from "./format.js";
import { channelFilter, channelLabel, chosen, excerpt, filterTabs, pageFrame, record } from "./layout.js";
import { ListPage } from "./list-page.js";
import { badge, button, emptyState, isolated, rows, when } from "./parts.js";
import { toast } from "./toasts.js";

const states = [["open", "Open"], ["all", "All"]];
const largestBatch = 500;

/** @extends {ListPage<Quarantined>} */
export class QuarantinePage extends ListPage {
  /** @type {Set<string>} */
  #ticked = new Set();
  /** Why the last attempt at an event was refused. @type {Map<string, string>} */
  #refusals = new Map();

  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "quarantine", () => ({ state: chosen(shell, "state", states) }));
  }

  title() {
    return "Quarantine";
  }

  /** @param {string[]} ids @param {boolean} on */
  #tick(ids, on) {
    for (const id of ids) on ? this.#ticked.add(id) : this.#ticked.delete(id);
    this.shell.draw();
  }

  /** @param {"release" | "discard"} action @param {string[]} newestFirst */
  #settle(action, newestFirst) {
    const ids = newestFirst.toReversed(); // released messages join their conversations in this order
    return this.shell.perform(async () => {
      if (action === "discard" && !await ask({
        title: `Discard ${count(ids.length, "event")}?`, body: h("p", {}, "A discarded event is never answered, and cannot be released later."), accept: "Discard", danger: true,
      })) return;
      /** @type {Settled[]} */
      const outcomes = [];
      for (let from = 0; from < ids.length; from += largestBatch) {
        /** @type {{items: Settled[]}} */
        const answer = await post(`quarantine/${action}`, { ids: ids.slice(from, from + largestBatch) });
        outcomes.push(...answer.items);
      }
      this.#report(action === "release" ? "Released" : "Discarded", outcomes);
    });
  }

  /** @param {string} done @param {Settled[]} outcomes */
  #report(done, outcomes) {
    const refused = outcomes.filter(({ status }) => status === "refused");
    for (const { id, detail, code } of refused) this.#refusals.set(id, detail ?? code ?? "");
    const summary = `${done} ${count(outcomes.length - refused.length, "event")}`;
    toast(refused.length ? `${summary}; ${refused.length} refused` : summary, refused.length ? "bad" : "good");
  }

  view() {
    const { shell } = this;
    return pageFrame(shell, {
      lead: "These events were genuine, and refused. Releasing one admits it past every limit, though not past a ban.",
      tools: [filterTabs(shell, "state", states), channelFilter(shell)],
    }, this.#selectionBar(), rows(this.listing, (event) => this.#row(event),
      emptyState("shield", "Quarantine is empty", "An event that breaks a limit waits here, so that nothing is lost.")));
  }

  #selectionBar() {
    const open = this.listing.items.filter(({ state }) => state === "open").map(({ id }) => id);
    const ticked = open.filter((id) => this.#ticked.has(id));
    const all = ticked.length === open.length;
    return open.length > 0 && h("div.selection", {},
      h("label.choice", {},
        h("input", { type: "checkbox", name: "all", checked: all, indeterminate: ticked.length > 0 && !all, onchange: () => this.#tick(open, !all) }),
        ticked.length ? `${ticked.length} selected` : `Select all ${open.length}${this.listing.value?.next_cursor ? " shown" : ""}`),
      button("Discard", () => this.#settle("discard", ticked), { name: "discard-selected", disabled: !ticked.length }),
      button("Release", () => this.#settle("release", ticked), { name: "release-selected", class: "primary", disabled: !ticked.length }));
  }

  /** @param {Quarantined} event */
  #row(event) {
    const { id } = event;
    const [open, ticked] = [event.state === "open", this.#ticked.has(id)];
    return record(id, {
      classes: open && ticked && "ticked",
      mark: h("input", { type: "checkbox", "aria-label": `Select ${id}`, checked: open && ticked, disabled: !open, onchange: () => this.#tick([id], !ticked) }),
      title: [isolated(capitalised(event.detail)), badge("warn", event.code)],
      body: [excerpt(event.excerpt), open && this.#refusals.has(id) && h("p.failure", {}, `Refused: ${this.#refusals.get(id)}`)],
      meta: [
        channelLabel(this.shell, event.channel), event.party_id && isolated(event.party_id), size(event.size),
        !!event.repeats && `Refused ${count(event.repeats, "more time")}`, when(event.at),
      ],
      actions: open
        ? [button("Discard", () => this.#settle("discard", [id]), { name: "discard" }), button("Release", () => this.#settle("release", [id]), { name: "release" })]
        : badge("neutral", capitalised(event.state), event.settled_by && ` by ${this.shell.nameOf(event.settled_by)}`),
    });
  }
}
