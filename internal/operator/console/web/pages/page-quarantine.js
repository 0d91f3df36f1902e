// Verified events that were refused, to release or discard.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Quarantined, Settled } from "../types" */
import { post } from "../shared/api.js";
import { actOnAll, reportOutcomes } from "./bulk.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { capitalised, count, moment, size } from "../shared/format.js";
import {
  channelFilter,
  channelLabel,
  chosen,
  conversationLink,
  excerpt,
  filterTabs,
  pageFrame,
  record,
} from "../shared/layout.js";
import { ListPage } from "./list-page.js";
import { badge, button, emptyState, isolated, rows, when } from "../shared/parts.js";

const states = [
  ["open", "Open"],
  ["all", "All"],
];
const largestBatch = 500;

/** @param {number} total */
function askToDiscard(total) {
  const loss = "The gateway's copy is deleted, and cannot be released later.";
  const body = h("p", {}, `${loss} If the sender tries again, that is judged afresh.`);
  return ask({ title: `Discard ${count(total, "event")}?`, accept: "Discard", danger: true, body });
}

/** @extends {ListPage<Quarantined>} */
export class QuarantinePage extends ListPage {
  /** @type {Set<string>} */
  #ticked = new Set();
  /** Why the last attempt at an event was refused. @type {Map<string, string>} */
  #refusals = new Map();

  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "quarantine", () => {
      const state = chosen(shell, "state", states);
      // Oldest first, so that releasing a page at a time keeps the order.
      return { state, order: state === "open" ? "oldest" : "newest" };
    });
  }

  title() {
    return "Quarantine";
  }

  /** @param {string[]} ids @param {boolean} on */
  #tick(ids, on) {
    for (const id of ids) on ? this.#ticked.add(id) : this.#ticked.delete(id);
    this.shell.draw();
  }

  /** @param {"release" | "discard"} action @param {string[]} chosenIDs */
  #decide(action, chosenIDs) {
    const ids = chosenIDs.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true })); // oldest first
    return this.shell.perform(async () => {
      if (action === "discard" && !(await askToDiscard(ids.length))) return;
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
    reportOutcomes(done, "event", outcomes);
  }

  view() {
    const { shell } = this;
    const anyReleasable = this.listing.items.some((event) => event.releasable);
    const releaseAll = () =>
      shell.perform(async () => this.#report("Released", await actOnAll(shell, "quarantine/release")));
    const lead =
      "These events were verified, and refused. Releasing one admits it past every limit, though not past a ban.";
    const tools = [
      filterTabs(shell, "state", states),
      channelFilter(shell),
      anyReleasable && button("Release all", releaseAll, { name: "release-all", changes: true }),
    ];
    const purpose = "An event that breaks a limit waits here, so that nothing is lost.";
    const list = rows(this.listing, (event) => this.#row(event), emptyState("shield", "Quarantine is empty", purpose));
    return pageFrame(shell, { lead, tools }, this.#selectionBar(), list);
  }

  #selectionBar() {
    const open = this.listing.items.filter(({ state }) => state === "open").map(({ id }) => id);
    if (!open.length) return false;
    const ticked = open.filter((id) => this.#ticked.has(id));
    const releasable = this.listing.items
      .filter((event) => event.releasable && this.#ticked.has(event.id))
      .map(({ id }) => id);
    const discard = () => this.#decide("discard", ticked);
    const release = () => this.#decide("release", releasable);
    const releaseLabel = releasable.length < ticked.length ? `Release ${releasable.length}` : "Release";
    return h(
      "div.selection",
      { changes: true },
      this.#selectAll(open, ticked.length),
      button("Discard", discard, { name: "discard-selected", disabled: !ticked.length }),
      button(releaseLabel, release, { name: "release-selected", class: "primary", disabled: !releasable.length }),
    );
  }

  /** @param {string[]} open @param {number} ticked how many of them */
  #selectAll(open, ticked) {
    const all = ticked === open.length;
    const onchange = () => this.#tick(open, !all);
    const box = h("input", {
      type: "checkbox",
      name: "all",
      checked: all,
      indeterminate: ticked > 0 && !all,
      onchange,
    });
    const shown = this.listing.value?.next_cursor ? " shown" : "";
    return h("label.choice", {}, box, ticked ? `${ticked} chosen` : `Choose all ${open.length}${shown}`);
  }

  /** @param {Quarantined} event */
  #row(event) {
    const { id } = event;
    const [open, ticked] = [event.state === "open", this.#ticked.has(id)];
    const sender = event.party_name || event.party_id;
    const label = `Choose the event${sender && ` from ${sender}`} of ${moment(event.at)}`;
    const onchange = () => this.#tick([id], !ticked);
    const box = h("input", { type: "checkbox", "aria-label": label, checked: ticked, onchange });
    return record(id, {
      classes: open && ticked && "ticked",
      mark: open && h("label.tick", { changes: true }, box),
      title: [
        isolated(capitalised(event.detail)),
        badge(open ? "warn" : "neutral", capitalised(event.code.replaceAll("_", " "))),
      ],
      body: [excerpt(event.excerpt), open && this.#obstacle(event)],
      meta: [
        channelLabel(this.shell, event.channel),
        sender && isolated(sender),
        event.conversation && event.conversation !== sender && h("span", {}, "In ", isolated(event.conversation)),
        event.event_id && h("span", {}, "Event ", isolated(event.event_id)),
        size(event.size),
        !!event.repeats && `Refused ${count(event.repeats, "more time")}`,
        when(event.at, open ? undefined : moment),
      ],
      actions: open ? this.#actions(event) : [this.#outcome(event), conversationLink(event.conversation_id)],
    });
  }

  /** @param {Quarantined} event */
  #obstacle({ id, code, releasable }) {
    if (code === "malformed")
      return h("p.hint", {}, "It cannot be read, so it cannot be released. Have its sender mend it and send it again.");
    if (!releasable) return h("p.hint", {}, "Lift the ban to release it.");
    return this.#refusals.has(id) && h("p.failure", {}, `Refused: ${this.#refusals.get(id)}`);
  }

  /** @param {Quarantined} event */
  #actions({ id, releasable }) {
    return [
      button("Discard", () => this.#decide("discard", [id]), { name: "discard", changes: true }),
      releasable && button("Release", () => this.#decide("release", [id]), { name: "release", changes: true }),
    ];
  }

  /** @param {Quarantined} event */
  #outcome({ state, settled_by }) {
    if (state === "resolved") return badge("good", "Got in later");
    return badge(
      state === "released" ? "good" : "neutral",
      h("span.clip", {}, `${capitalised(state)} by ${this.shell.nameOf(settled_by)}`),
    );
  }
}
