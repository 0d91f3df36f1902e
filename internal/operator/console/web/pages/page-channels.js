// Each channel's health, how to connect it, and its last events.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Agent, Channel, Receipt } from "../types" */
import { h } from "../shared/dom.js";
import { capitalised, moment, number } from "../shared/format.js";
import { agentCard, healthBadge, problemLine } from "./health.js";
import { channelIcon } from "../shared/icons.js";
import { conversationLink, pageFrame, record } from "../shared/layout.js";
import { badge, emptyState, facts, isolated, placeholder, rows, when } from "../shared/parts.js";
import { Listing } from "../shared/resource.js";
import { linkTo } from "../shared/route.js";
import { channelGuide } from "../set-up/snippets.js";

const receiptTones = /** @type {const} */ ({ accepted: "good", held: "warn", ignored: "neutral" });

export class ChannelsPage {
  /** Those of the channel that the route names. @type {Listing<Receipt> | undefined} */
  #events;
  /** @type {Listing<Agent>} */
  #agents;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#agents = new Listing("agents", {}, shell.draw);
  }

  title() {
    return this.shell.route.id ? `Channels / ${this.shell.route.id}` : "Channels";
  }

  navigate() {
    const { id } = this.shell.route;
    this.#events = id ? new Listing(`channels/${id}/events`, {}, this.shell.draw) : undefined;
    this.refresh();
  }

  async refresh() {
    await (this.#events ?? this.#agents).reload();
  }

  view() {
    const { shell } = this;
    return pageFrame(
      shell,
      {
        lead: "The places where people write. They are added and changed in the configuration file.",
        tools: this.#events && h("a.button", { href: linkTo("channels") }, "All channels"),
      },
      this.#content(),
    );
  }

  #content() {
    const { shell } = this;
    if (!shell.summary.value) return placeholder(shell.summary);
    if (!shell.channels.length) {
      const cure = "Add one under channels in the configuration, or ask an owner to let you see one.";
      return emptyState("plug", "No channels", cure);
    }
    if (!this.#events) {
      const agents = this.#agents.items;
      const cards = shell.channels.map((channel) => card(channel, true));
      return [
        h("div.cards", {}, cards),
        agents.length > 0 && [h("h2.section-title", {}, "Agents"), h("div.cards", {}, agents.map(agentCard))],
      ];
    }
    const channel = shell.channel(shell.route.id);
    if (!channel)
      return emptyState("search", "This channel is not here", "It is not configured, or you may not see it.");
    return [
      card(channel, false),
      h("h2.section-title", {}, "Set-up"),
      h("div.card.set-up", {}, channelGuide(channel, shell.session.public_url)),
      h("h2.section-title", {}, "Recent events"),
      rows(this.#events, receiptRow, emptyState("clock", "No events yet", "The first one shows here as it arrives.")),
    ];
  }
}

/** @param {Channel} channel @param {boolean} linked */
function card(channel, linked) {
  const { id, connection } = channel;
  /** @param {number} total @param {string} page */
  const trouble = (total, page) => (total ? h("a", { href: linkTo(page, "", { channel: id }) }, number(total)) : 0);
  const answering = channel.agent
    ? `answered by ${channel.agent}${channel.mode === "approve" ? ", with approval" : ""}`
    : channel.bridge_only
      ? "only for bridges"
      : "answered by people";
  const role = channel.kind ? `${channel.kind}, ${answering}` : "No longer configured";
  const heading = h("div.heading", {}, h("h2.clip", {}, id), h("p.hint.clip", {}, role));
  const detail = connection?.detail && [": ", isolated(connection.detail)];
  return h(
    "section.card.channel-card",
    { key: id },
    h("header", {}, h("span.channel-mark", {}, channelIcon(channel.kind)), heading, healthBadge(channel.health)),
    facts([
      ["Waiting", number(channel.waiting)],
      ["Unsent", number(channel.unsent)],
      ["Undelivered", trouble(channel.undelivered, "deliveries")],
      ["Quarantined", trouble(channel.quarantined, "quarantine")],
    ]),
    channel.problems.map((problem) => problemLine(problem, id)),
    connection?.up && h("p.hint", {}, `Connected since ${moment(connection.since)}`, detail),
    channel.paused_until && h("p.hint", {}, `The platform has paused sending until ${moment(channel.paused_until)}.`),
    h(
      "footer",
      {},
      h("span.hint", {}, channel.last_event_at ? ["Last event ", when(channel.last_event_at)] : "No event yet"),
      linked && h("a.button.small", { href: linkTo("channels", id) }, "Set-up and events"),
    ),
  );
}

/** @param {Receipt} receipt */
const receiptRow = (receipt) =>
  record(`${receipt.event_id}/${receipt.at}`, {
    title: [
      badge(receiptTones[receipt.status], capitalised(receipt.status)),
      h("code.clip", {}, receipt.event_id),
      h("span.hint", {}, when(receipt.at)),
    ],
    meta: [receipt.reason && isolated(capitalised(receipt.reason))],
    classes: "brief",
    actions: conversationLink(receipt.conversation_id),
  });
