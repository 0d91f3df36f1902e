// A conversation's log, with what the agent made of each message.
/** @import { Child } from "./dom.js" */
/** @import { Shell } from "./shell.js" */
/** @import { Thread } from "./thread.js" */
/** @import { Unsent } from "./types" */
import { h } from "./dom.js";
import { day } from "./format.js";
import { eventLine, liveTurnLine, silentTurnLine } from "./log-lines.js";
import { message, unsentMessage } from "./message.js";
import { button } from "./parts.js";

/** @param {Shell} shell @param {Thread} thread @param {{showEarlier: () => unknown, rewrite: (unsent: Unsent) => void}} on */
export function transcript(shell, thread, { showEarlier, rewrite }) {
  const { conversation, entries, turns } = thread;
  const turnEndingAt = new Map(turns.map((turn) => [turn.last_seq, turn]));
  const replaced = new Map(entries.map((entry) => [entry.approves, entry.text]));
  // A draft that was approved as it stood would only show twice.
  const shown = entries.filter((entry) => entry.decision !== "draft" || replaced.get(entry.seq) !== entry.text);
  /** @type {Child[]} */
  const lines = shown.map((entry, index) => {
    const previous = shown[index - 1];
    const turn = turnEndingAt.get(entry.seq);
    return [
      (!previous || day(previous.at) !== day(entry.at)) && h("p.day", { key: entry.seq }, day(entry.at)),
      entry.kind === "message" || entry.kind === "note" ? message(shell, thread, entry, previous, replaced.has(entry.seq)) : eventLine(shell, entry),
      turn && silentTurnLine(shell, thread, turn),
    ];
  });
  // The log may show a message before its acknowledgement arrives.
  const unsent = shell.outbox.of(conversation.id).filter((m) => m.refusal ||
    !entries.some((entry) => entry.seq > m.afterSeq && entry.author.id === shell.me && entry.text === m.text));
  return h("div.transcript", { id: "transcript", tabindex: 0, role: "log", "aria-label": "Transcript" }, h("div.lines", {},
    entries[0]?.seq > 1 && h("div.more", {}, button("Show earlier messages", showEarlier, { name: "earlier" })),
    lines, liveTurnLine(turns.at(-1)), unsent.map((m) => unsentMessage(shell, m, rewrite))));
}
