// One conversation in a queue.
/** @import { Shell } from "./shell.js" */
/** @import { Conversation } from "./types" */
import { h } from "./dom.js";
import { age, count, partyName } from "./format.js";
import { channelLabel } from "./layout.js";
import { avatar, badge, when } from "./parts.js";
import { linkTo } from "./route.js";

/** @param {Shell} shell @param {Conversation} c */
export function conversationRow(shell, c) {
  const speaker = c.preview && { agent: "Agent: ", operator: "Team: ", party: "", system: "" }[c.preview.role];
  const waits = c.handoff.state === "requested" || (c.handoff.state === "person" && c.unanswered > 0);
  return h("li", { key: c.id }, h("a.row", {
    id: c.id, href: linkTo("conversations", c.id, shell.route.query), class: waits && "waits", "aria-current": c.id === shell.route.id ? "true" : null,
  },
  avatar(partyName(c)),
  h("span.row-main", {},
    h("span.row-head", {}, h("bdi.row-name.clip", {}, partyName(c)), when(c.activity_at, age)),
    c.title && h("bdi.row-title.clip", {}, c.title),
    h("span.row-preview.clip", {}, speaker, h("bdi", {}, c.preview ? c.preview.text || "A file" : "No message yet")),
    h("span.row-foot", {}, channelLabel(shell, c.channel), c.drafts > 0 && badge("accent", count(c.drafts, "draft")), standing(shell, c)))));
}

/** @param {Shell} shell @param {Conversation} c */
function standing(shell, { banned, closed, handoff, unanswered }) {
  if (banned) return badge("bad", "Banned");
  if (closed) return badge("neutral", "Closed");
  if (handoff.state === "requested") return badge("warn", age(handoff.since) === "now" ? "Needs a person" : `Waiting ${age(handoff.since)}`);
  if (handoff.state !== "person") return null;
  if (handoff.operator !== shell.me) return badge("neutral", h("bdi.clip", {}, shell.nameOf(handoff.operator)));
  return unanswered ? badge("warn", "Your turn") : badge("good", "You");
}
