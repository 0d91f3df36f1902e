// The lines between messages: what people and the gateway did, and why the agent said nothing.
/** @import { Child } from "../shared/dom.js" */
/** @import { IconName } from "../shared/icons.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Entry, Scene, Turn } from "../types" */
import { post } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { eraseButton } from "./erasing.js";
import { clock, count, moment, partyName } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { deliveryStatus } from "./message.js";
import { marked } from "../shared/message-content.js";
import { button, isolated, when } from "../shared/parts.js";
import { linkToList } from "../shared/route.js";

/** @param {string | number} key @param {IconName} mark @param {Child} text @param {string} [tone] */
const line = (key, mark, text, tone) =>
  h("p.event", { key, class: tone, "data-seq": typeof key === "number" ? key : null }, icon(mark), text);

/** @param {Scene} scene @param {Entry} entry */
export function eventLine(scene, entry) {
  const [mark, text] = entry.kind === "notice" ? notice(entry) : deed(scene, entry);
  const passedOver = !!entry.passed_over && `, passing over ${count(entry.passed_over, "message")}`;
  return line(
    entry.seq,
    mark,
    [text, passedOver, " ", when(entry.at, clock), eraseButton(scene, entry)],
    entry.seq === scene.sought.seq ? "sought" : "",
  );
}

/** @param {Entry} entry @returns {[IconName, Child]} */
function notice({ text, delivery }) {
  const trouble = delivery && delivery.state !== "sent" && [" ", deliveryStatus(delivery.state)];
  return ["info", ["Notice: “", isolated(text), "”", trouble]];
}

/**
 * Names whom a ban is of.
 * @param {Conversation} c
 * @param {Entry[]} entries
 * @param {string} text its scope and subject
 */
function banned(c, entries, text) {
  if (!text.startsWith("party ")) return "the conversation";
  const id = text.slice("party ".length);
  const author = entries.find((entry) => entry.author.role === "party" && entry.author.id === id)?.author;
  return isolated(id === c.party.id ? partyName(c) : author?.name || id);
}

/** Leads to the message that an entry is of. @param {Scene} scene @param {Entry} entry */
const itsMessage = ({ shell, thread }, { of }) =>
  h("a", { href: linkToList(shell.route, thread.conversation.id, of) }, "a message");

/** An edit's text, where its message is not there to show it. @param {Scene} scene @param {Entry} edit */
function newText({ thread, sought }, { seq, of, text }) {
  const isSought = seq === sought.seq;
  if (!text || (!isSought && thread.entries.some((entry) => entry.seq === of))) return null;
  return [": “", h("bdi", {}, marked(text, isSought ? sought.hits : [])), "”"];
}

/** @param {Scene} scene @param {Entry} entry @returns {[IconName, Child]} */
function deed(scene, entry) {
  const { shell } = scene;
  const { conversation, entries } = scene.thread;
  const { kind, action, author, text, handoff, turn_id } = entry;
  const who = h(
    "strong",
    {},
    author.role === "agent"
      ? "The agent"
      : author.role === "system"
        ? "The gateway"
        : isolated(author.name || author.id || "Someone"),
  );
  const reason = text?.replace(new RegExp(`^the ${author.role} asked for a person(: |$)`), ""); // the line says so itself
  const detail = entry.erased || entry.redacted ? " (the reason was erased)" : reason && [": ", isolated(reason)];
  switch (action ?? kind) {
    case "note":
      return ["agent", [who, " left the summary above"]];
    case "edit":
      return ["pencil", [who, " edited ", itsMessage(scene, entry), newText(scene, entry)]];
    case "deletion": // not every platform says who did it
      return ["trash", [author.role === "system" ? "Someone" : who, " deleted ", itsMessage(scene, entry)]];
    case "erase":
      return ["eraser", [who, " erased ", itsMessage(scene, entry)]];
    case "request":
      return ["hand", [who, " asked for a person", detail]];
    case "takeover":
      return [
        "person",
        [who, " took over", handoff?.from_operator && [" from ", isolated(shell.nameOf(handoff.from_operator))]],
      ];
    case "handback":
      return ["agent", [who, " handed back to the agent"]];
    case "dismiss":
      return ["agent", [who, " dismissed the request", detail]];
    case "close":
      return ["done", [who, " closed the conversation"]];
    case "reopen":
      return ["retry", [who, " reopened the conversation"]];
    case "ban":
      return ["ban", [who, " banned ", banned(conversation, entries, text)]];
    case "unban":
      return ["ban", [who, " lifted the ban on ", banned(conversation, entries, text)]];
    case "withdraw":
      return ["cross", [who, " withdrew a reply"]];
    case "retry":
      return ["retry", [who, turn_id ? " had the agent try again" : " sent a reply again"]];
    case "release":
      return ["mail", [who, " released what was held"]];
    case "assign":
      return [
        "assign",
        [
          who,
          entry.assignee ? [" assigned it to ", isolated(shell.nameOf(entry.assignee))] : " assigned it to nobody",
          detail,
        ],
      ];
    case "tag":
      return ["tag", [who, " added the tag ", isolated(entry.tag ?? "")]];
    case "untag":
      return ["tag", [who, " removed the tag ", isolated(entry.tag ?? "")]];
    case "snooze":
      return ["clock", [who, ` snoozed it until ${moment(entry.until ?? "")}`]];
    case "unsnooze":
      return ["clock", author.role === "system" ? "The snooze ran out" : [who, " ended the snooze"]];
    case "rate":
      return ["star", [who, ` rated it ${entry.score} of 5`, text && [": “", isolated(text), "”"]]];
    case "opt_out":
      return ["ban", author.role === "system" ? "The platform says that they have opted out" : [who, " opted out"]];
    case "opt_in":
      return ["check", [who, " opted in again"]];
    case "invite":
      return ["send", "A template has invited them to write again"];
    case "move":
      return ["branch", ["The thread moved", detail]];
    default:
      return ["info", isolated(text || action || "This entry cannot be read")];
  }
}

/** @param {Shell} shell @param {Turn} turn */
export const retryTurn = (shell, turn) =>
  shell.perform(() => post(`turns/${turn.id}/retry`), "The agent is trying again");

/** @param {Turn} turn */
export const unknownFields = ({ unknown_fields: names }) =>
  names && ["Ignored in the agent's reply, as unknown: ", isolated(names.join(", "))];

/** @param {Turn} turn */
export const unknownFieldsLine = (turn) =>
  turn.unknown_fields && line(`${turn.id}-unknown`, "warning", unknownFields(turn));

/** Explains a turn that ended without an answer. @param {Scene} scene @param {Turn} turn */
export function silentTurnLine({ shell, thread }, turn) {
  if (turn.state === "dead") {
    const retriable = thread.recentTurns.find(({ retryable }) => retryable)?.id === turn.id;
    return line(
      turn.id,
      "warning",
      [
        turn.replies ? "The agent broke off" : "The agent gave no answer",
        turn.last_error && [": ", isolated(turn.last_error)],
        " ",
        turn.recovers && "It is tried again when the agent is back. ",
        retriable &&
          button("Try again", () => retryTurn(shell, turn), { name: "retry-turn", changes: true, class: "small" }),
      ],
      "bad",
    );
  }
  if (turn.replies) return null;
  if (turn.state === "cancelled") return line(turn.id, "agent", "The agent was stopped before it answered");
  return turn.state === "done" && line(turn.id, "agent", "The agent read this and wrote no reply");
}

/** @param {Turn | undefined} turn the conversation's last */
export function liveTurnLine(turn) {
  if (turn?.state === "running") return line("live", "agent", "The agent is working on a reply…", "working");
  if (turn?.state !== "queued") return null;
  return line(
    "live",
    "clock",
    turn.last_error
      ? ["The agent will be tried again. Its last attempt failed: ", isolated(turn.last_error)]
      : "Waiting for the agent…",
  );
}
