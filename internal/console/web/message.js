// A message or note, with what became of it.
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @import { Shell } from "./shell.js" */
/** @import { Thread } from "./thread.js" */
/** @import { DeliveryState, Entry, Unsent } from "./types" */
import { approve, editAndSend, retry, withdraw } from "./delivery-actions.js";
import { h } from "./dom.js";
import { capitalised, clock } from "./format.js";
import { icon } from "./icons.js";
import { attachment, richText } from "./message-content.js";
import { button, isolated, when } from "./parts.js";

/** @type {Record<DeliveryState, [IconName, string, string]>} */
const deliveryStates = {
  draft: ["pencil", "Draft, waiting for approval", "accent"],
  pending: ["clock", "Queued", ""],
  sending: ["clock", "Sending", ""],
  sent: ["check", "Sent", ""],
  recorded: ["check", "Recorded; the channel has nowhere to send it", ""],
  uncertain: ["warning", "May not have arrived", "warn"],
  failed: ["warning", "Failed", "bad"],
  withdrawn: ["cross", "Not sent", ""],
};

/** Within this time, an author's next message needs no name over it. */
const runWithin = 120_000;

/** @param {IconName} mark @param {Child} text @param {string} [tone] */
const status = (mark, text, tone) => h("span.status", { class: tone }, icon(mark), h("span", {}, text));

/** @param {DeliveryState} state @param {string} [reason] */
export function deliveryStatus(state, reason) {
  const [mark, text, tone] = deliveryStates[state];
  return status(mark, [text, reason && [": ", isolated(reason)]], tone);
}

/**
 * @param {Shell} shell @param {Thread} thread @param {Entry} entry @param {Entry | undefined} previous
 * @param {boolean} replaced a later entry was sent in its place
 */
export function message(shell, thread, entry, previous, replaced) {
  const { author, delivery, kind } = entry;
  const continues = previous?.kind === kind && previous.author.role === author.role && previous.author.id === author.id &&
    !entry.approves && Date.parse(entry.at) - Date.parse(previous.at) < runWithin;
  return h("article.message", { key: entry.seq, class: [author.role, kind, delivery?.state, continues && "continues"].filter((name) => name && name !== "message").join(" ") },
    !continues && h("div.byline", {}, author.role === "agent" && icon("agent"), kind === "note" && icon("lock"),
      h("bdi.clip", {}, author.role === "agent" ? "Agent" : author.name || author.id), kind === "note" && h("span", {}, "Note"), when(entry.at, clock)),
    entry.text && h("div.bubble", { dir: "auto" }, richText(entry.text)),
    entry.attachments?.map(attachment),
    h("div.outcome", {}, outcome(shell, entry, replaced)),
    !replaced && h("div.message-actions", {}, actions(shell, thread, entry)));
}

/** @param {Shell} shell @param {Entry} entry @param {boolean} replaced */
function outcome(shell, { held, decision, delivery, approved_by, author, damaged }, replaced) {
  if (damaged) return status("warning", "Part of this entry cannot be read", "bad");
  if (held) return status("agent", ["Not given to the agent: ", isolated(held)]);
  if (replaced) return status("pencil", "Replaced by a later reply");
  if (decision === "suppress") return status("ban", "Suppressed: the handoff changed while the agent was writing");
  return delivery && [
    approved_by && author.role === "agent" && status("person", ["Approved by ", isolated(shell.nameOf(approved_by))]),
    delivery.state === "withdrawn" ? status("cross", capitalised(delivery.reason ?? "withdrawn")) : deliveryStatus(delivery.state, delivery.state === "sent" ? "" : delivery.reason),
  ];
}

/** @param {Shell} shell @param {Thread} thread @param {Entry} entry */
function actions(shell, { conversation }, entry) {
  const { delivery } = entry;
  if (!delivery) return null;
  /** @param {string} name @param {string} label @param {() => unknown} act @param {string} [look] */
  const action = (name, label, act, look = "") => button(label, act, { name, class: `small ${look}` });
  const edit = () => editAndSend(shell, conversation, entry);
  const withdrawal = action("withdraw", "Withdraw", () => withdraw(shell, delivery.id));
  switch (delivery.state) {
    case "draft": return [withdrawal, action("edit", "Edit", edit), action("approve", "Approve", () => approve(shell, delivery.id), "primary")];
    case "withdrawn": return delivery.fenced && [action("edit", "Edit", edit), action("approve", "Send as mine", () => approve(shell, delivery.id))];
    case "failed": case "uncertain": return [withdrawal, action("retry", "Send again", () => retry(shell, delivery))];
    case "pending": return delivery.reason && [withdrawal, action("retry", "Try now", () => retry(shell, delivery))];
    default: return null;
  }
}

/** @param {Shell} shell @param {Unsent} unsent @param {(unsent: Unsent) => void} rewrite */
export function unsentMessage({ outbox }, unsent, rewrite) {
  return h("article.message.operator.unsent", { key: unsent.id, class: unsent.note && "note" },
    h("div.bubble", { dir: "auto" }, richText(unsent.text)),
    h("div.outcome", {}, unsent.refusal
      ? status("warning", `Not sent. ${unsent.refusal}`, "bad")
      : status("clock", unsent.retrying ? "No answer from the gateway. Trying again…" : "Sending…", unsent.retrying ? "warn" : "")),
    unsent.retrying && h("div.message-actions", {}, button("Stop trying", () => outbox.remove(unsent), { name: "give-up", class: "small" })),
    unsent.refusal && h("div.message-actions", {},
      button("Discard", () => outbox.remove(unsent), { name: "discard", class: "small" }),
      button("Edit", () => rewrite(unsent), { name: "rewrite", class: "small" }),
      button("Try again", () => outbox.retry(unsent), { name: "resend", class: "small" })));
}
