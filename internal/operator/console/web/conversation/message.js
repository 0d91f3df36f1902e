// A message or note, with what became of it.
/** @import { IconName } from "../shared/icons.js" */
/** @import { DeliveryOffer, DeliveryState, Entry, Excerpt, Scene } from "../types" */
import { approve, editAndSend, retryButton, withdraw } from "./delivery-actions.js";
import { h } from "../shared/dom.js";
import { eraseButton } from "./erasing.js";
import { capitalised, clock, soon } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { givenPassages, teachButton } from "./learning.js";
import { contextExcerpt, plainText } from "../shared/message-content.js";
import { button, isolated, status, when } from "../shared/parts.js";
import { extras } from "./reply-extras.js";
import { replyMarkup } from "./reply-markup.js";
import { earlierVersions, historyOf } from "./revisions.js";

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

/** @param {DeliveryState} state @param {string} [reason] */
export function deliveryStatus(state, reason) {
  const [mark, text, tone] = deliveryStates[state];
  return status(mark, [text, reason && [": ", isolated(reason)]], tone);
}

/** @param {{ delivered_at?: string, read_at?: string }} delivery */
function reported({ delivered_at, read_at }) {
  if (read_at) return status("done", `Read ${soon(read_at)}`, "good");
  return delivered_at ? status("done", `Delivered ${soon(delivered_at)}`) : undefined;
}

/** Says what the party may have of a reply that has stopped. @param {DeliveryOffer} delivery */
export function arrival({ state, parts_sent, in_doubt }) {
  if (!["failed", "uncertain", "withdrawn"].includes(state)) return null;
  const mayHave = state === "withdrawn" && in_doubt;
  if (!parts_sent) return mayHave && status("warning", "It may have arrived", "warn");
  return status("warning", mayHave ? "Part of it arrived, and more may have" : "Part of it arrived", "warn");
}

/** @param {Scene} scene @param {Entry} entry @param {Entry | undefined} previous */
export function message(scene, entry, previous) {
  const { author, delivery, kind, seq } = entry;
  const continues =
    previous?.kind === kind &&
    previous.author.role === author.role &&
    previous.author.id === author.id &&
    !entry.approves &&
    !entry.summary &&
    !entry.tool === !previous.tool &&
    Date.parse(entry.at) - Date.parse(previous.at) < runWithin;
  const isSought = seq === scene.sought.seq;
  const classes = [
    author.role,
    kind === "note" && kind,
    delivery?.state,
    continues && "continues",
    isSought && "sought",
  ];
  const hits = isSought ? scene.sought.hits : [];
  const history = historyOf(entry, scene.thread.entries);
  /** @param {boolean} before */
  const context = (before) => entry.context?.filter((e) => leadsIn(e) === before).map((e) => contextExcerpt(e, hits));
  return h(
    "article.message",
    { key: seq, "data-seq": seq, class: classes.filter(Boolean).join(" ") },
    !continues && byline(entry),
    context(true),
    entry.tool && !entry.erased ? toolUse(entry, hits) : words(history, hits),
    earlierVersions(history, hits),
    entry.unreadable &&
      h("p.context", {}, status("warning", ["Cannot be shown here: ", isolated(entry.unreadable)], "warn")),
    context(false),
    extras(entry, scene.thread.entries),
    givenPassages(scene, entry),
    h("div.outcome", {}, remarks(entry), told(scene, entry), outcome(scene, entry), delivery && arrival(delivery)),
    h("div.message-actions", {}, actions(scene, entry), teachButton(scene, entry), eraseButton(scene, entry)),
  );
}

/** A quote stands over the answer to it, and a forward's source over the words forwarded. @param {Excerpt} excerpt */
const leadsIn = ({ kind, text }) => kind === "quote" || (kind === "forward" && !text);

/** @param {Entry} entry */
const byline = ({ author, kind, at, summary, tool }) =>
  h(
    "div.byline",
    {},
    author.role === "agent" && icon("agent"),
    kind === "note" && icon("lock"),
    h("bdi.clip", {}, author.role === "agent" ? "Agent" : author.name || author.id || "Someone who was forgotten"),
    kind === "note" && h("span", {}, summary ? "Summary" : tool ? "Tools" : "Note"),
    when(at, clock),
  );

/** A call's arguments, or its result, folded under the tool's name. @param {Entry} entry @param {string[]} hits */
const toolUse = ({ tool, of, text }, hits) =>
  h(
    "details.versions.tool-use",
    { open: hits.length > 0 },
    h(
      "summary",
      {},
      of ? (tool?.failed ? "Failure of" : "Result of") : "Called",
      h("code", {}, tool?.name),
      icon("fold"),
    ),
    h("div.bubble.plain", {}, plainText(text, hits)),
  );

/** @param {import("./revisions.js").History} history @param {string[]} hits */
function words(history, hits) {
  const { latest, deleted } = history;
  if (latest.erased) return h("div.bubble.gone", {}, status("eraser", "Erased"));
  if (deleted) return h("div.bubble.gone", {}, status("trash", "Deleted on the platform"));
  return latest.text && bubble(latest, hits);
}

/** @param {Entry} entry */
const remarks = ({ choice, redacted, erased }) => [
  choice && status("done", "Chosen from the reply's choices"),
  redacted && !erased && status("eraser", "A quote of erased words was removed"),
];

/** @param {Scene} scene @param {Entry} entry */
const told = ({ shell }, { mentions }) =>
  mentions && status("bell", ["Alerted ", isolated(mentions.map((id) => shell.nameOf(id)).join(", "))]);

/** @param {Entry} entry @param {string[]} hits */
const bubble = (entry, hits) =>
  entry.html
    ? h("div.bubble.markup", {}, replyMarkup(entry, hits))
    : h("div.bubble.plain", {}, plainText(entry.text, hits));

/** @param {Scene} scene @param {Entry} entry */
function outcome({ shell, thread }, { seq, held, unreadable, decision, delivery, approved_by, author, damaged, via }) {
  if (damaged) return status("warning", "Part of this entry cannot be read", "bad");
  if (held && thread.entries.some((later) => later.released?.includes(seq)))
    return status("mail", "Held, then released");
  if (held && unreadable && held.endsWith(unreadable)) return status("agent", "Not given to the agent");
  if (held) return status("agent", ["Not given to the agent: ", isolated(held)]);
  if (delivery?.replaced) return status("pencil", "Replaced by a later reply");
  if (decision === "suppress") return status("ban", "Suppressed: the handoff changed while the agent was writing");
  return (
    delivery && [
      approved_by && author.role === "agent" && status("person", ["Approved by ", isolated(shell.nameOf(approved_by))]),
      via && status("person", `From the bridge ${via}`),
      delivery.state === "withdrawn"
        ? status("cross", capitalised(delivery.reason ?? "withdrawn"))
        : (reported(delivery) ?? deliveryStatus(delivery.state, delivery.reason)),
    ]
  );
}

/** @param {Scene} scene @param {Entry} entry */
function actions({ shell, thread: { conversation: c }, transcript }, entry) {
  const { delivery } = entry;
  // One that is merely queued would show its buttons for a blink.
  if (!delivery?.actions || (delivery.state === "pending" && !delivery.reason)) return null;
  const { actions: offered, state } = delivery;
  /** @param {string} name @param {string} label @param {() => unknown} act @param {string} [look] */
  const action = (name, label, act, look = "") => button(label, act, { name, changes: true, class: `small ${look}` });
  const approveAsItIs = () => approve(shell, c, entry, transcript.seenSeq);
  return [
    offered.includes("withdraw") && action("withdraw", "Withdraw", () => withdraw(shell, delivery)),
    offered.includes("approve") && [
      action("edit", "Edit", () => editAndSend(shell, c, entry, transcript.seenSeq)),
      state === "draft"
        ? action("approve", "Approve", approveAsItIs, "primary")
        : action("approve", "Send as mine", approveAsItIs),
    ],
    retryButton(shell, { ...delivery, role: entry.author.role, seq: entry.seq }, c.id, c.channel, "small"),
  ];
}
