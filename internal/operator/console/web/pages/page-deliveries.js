// Replies that did not arrive, or may not have.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Delivery } from "../types" */
import { actOnAll, reportOutcomes } from "./bulk.js";
import { retryButton, withdraw } from "../conversation/delivery-actions.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { channelFilter, channelLabel, conversationLink, excerpt, pageFrame, record } from "../shared/layout.js";
import { arrival, deliveryStatus } from "../conversation/message.js";
import { button, emptyState, isolated, placeholder, rows, when } from "../shared/parts.js";
import { Listing } from "../shared/resource.js";

const sections = [
  ["failed", "Failed"],
  ["uncertain", "Uncertain"],
  ["unsent", "Still being tried"],
];

export class DeliveriesPage {
  /** One for each section. @type {Listing<Delivery>[]} */
  #listings = [];

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  title() {
    return "Undelivered";
  }

  navigate() {
    this.#listings = sections.map(
      ([state]) => new Listing("deliveries", { state, channel: this.shell.route.query.channel }, this.shell.draw),
    );
    this.refresh();
  }

  refresh() {
    return Promise.all(this.#listings.map((listing) => listing.reload()));
  }

  view() {
    const lead = "A failed reply did not arrive. An uncertain one may have, so the gateway never repeats it by itself.";
    const anyStopped = this.#listings.slice(0, 2).some((listing) => listing.items.length > 0);
    const tools = [
      channelFilter(this.shell),
      anyStopped && button("Send all again", () => this.#retryAll(), { name: "retry-all", changes: true }),
    ];
    return pageFrame(this.shell, { lead, tools }, this.#content());
  }

  #retryAll() {
    const body = [
      h("p", {}, "They go oldest first. The agent's replies from before a takeover or a close stay here."),
      this.#listings[1].items.length > 0 &&
        h("p", {}, "The uncertain ones may have arrived already, and would then show twice."),
    ];
    return this.shell.perform(async () => {
      if (!(await ask({ title: "Send all again?", accept: "Send all again", body }))) return;
      reportOutcomes("Queued", "send", await actOnAll(this.shell, "deliveries/retry"));
    });
  }

  #content() {
    const unread = this.#listings.find((listing) => !listing.value);
    if (unread) return placeholder(unread);
    if (this.#listings.every((listing) => !listing.items.length))
      return emptyState(
        "done",
        "Nothing is undelivered",
        "A reply that a platform refuses, or does not acknowledge, lands here.",
      );
    return this.#listings.map(
      (listing, index) =>
        listing.items.length > 0 &&
        h(
          "section",
          { key: index },
          h("h2.section-title", {}, sections[index][1]),
          rows(listing, (delivery) => this.#row(delivery), null),
        ),
    );
  }

  /** @param {Delivery} delivery */
  #row(delivery) {
    const { shell } = this;
    return record(delivery.id, {
      title: deliveryStatus(delivery.state, delivery.last_error ?? ""),
      body: excerpt(delivery.preview),
      meta: [
        channelLabel(shell, delivery.channel),
        purpose(delivery),
        arrival(delivery),
        count(delivery.attempts, "attempt"),
        when(delivery.created_at),
      ],
      actions: [
        conversationLink(delivery.conversation_id),
        delivery.actions?.includes("withdraw") &&
          button("Withdraw", () => withdraw(shell, delivery), { name: "withdraw", changes: true }),
        retryButton(shell, delivery, delivery.conversation_id, delivery.channel),
      ],
    });
  }
}

/** @param {Delivery} delivery */
function purpose({ kind, role, target, party_name }) {
  if (kind === "event") return `Event for ${target.replace(":", " ")}`;
  if (kind === "mirror") return `News for the thread in ${target.replace(":", " ")}`;
  const what =
    { notice: "Notice", copy: "Mailed copy" }[kind] ?? (role === "agent" ? "The agent's reply" : "An operator's reply");
  return h("span", {}, `${what} to `, isolated(party_name));
}
