// What a reply has to do with the knowledge: the passages under an agent's, and Teach under an operator's.
/** @import { Entry, Passage, Scene } from "../types" */
import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { dismissGapAt } from "../knowledge/gaps.js";
import { icon } from "../shared/icons.js";
import { prose } from "../shared/message-content.js";
import { badge, button } from "../shared/parts.js";
import { passageHead, passageName } from "../knowledge/passage.js";
import { historyOf } from "./revisions.js";
import { teach } from "../knowledge/teaching.js";

/** @param {Entry} entry @param {import("../types").Role} role */
const isMessageBy = ({ kind, author }, role) => kind === "message" && author.role === role;

/** An edit replaces it, and a deletion or an erasure leaves none. @param {Entry} message @param {Entry[]} entries */
function standingText(message, entries) {
  const { latest, deleted } = historyOf(message, entries);
  return deleted || latest.erased ? "" : latest.text;
}

/** @param {Entry[]} entries @param {number} before a seq */
const lastAsked = (entries, before) =>
  entries.findLast((e) => e.seq < before && isMessageBy(e, "party") && standingText(e, entries));

/** Returns the last that the party wrote, or nothing. @param {Entry[]} entries @param {number} [before] a seq */
export function lastQuestion(entries, before = Infinity) {
  const asked = lastAsked(entries, before);
  return asked ? standingText(asked, entries) : "";
}

/** @param {Scene} scene @param {Entry} entry */
export function teachButton({ shell, thread: { conversation, entries } }, entry) {
  const answer = isMessageBy(entry, "operator") && shell.bases.items.length > 0 && standingText(entry, entries);
  if (!answer) return null;
  const origin = `${conversation.id}/${entry.seq}`;
  const open = () => {
    const asked = lastAsked(entries, entry.seq);
    const lesson = { question: lastQuestion(entries, entry.seq), answer };
    const afterwards = asked && (() => dismissGapAt(conversation.id, asked.seq));
    return teach(shell, { origin, lesson, afterwards });
  };
  return button([icon("book"), "Teach"], open, { name: "teach", changes: true, class: "small quiet" });
}

/** An approved draft belongs to the draft's turn. @param {Entry} entry @param {Entry[]} entries */
function turnIdOf(entry, entries) {
  if (!isMessageBy(entry, "agent")) return undefined;
  return entry.approves ? entries.find(({ seq }) => seq === entry.approves)?.turn_id : entry.turn_id;
}

/** They stand once, under a turn's last reply. @param {Scene} scene @param {Entry} entry */
export function givenPassages({ thread: { entries, turns } }, entry) {
  const id = turnIdOf(entry, entries);
  const passages = id && turns.find((turn) => turn.id === id)?.passages;
  if (!passages || entries.some((later) => later.seq > entry.seq && turnIdOf(later, entries) === id)) return null;
  const used = passages.filter((passage) => passage.used);
  const others = passages.filter((passage) => !passage.used);
  const label = `Given ${count(passages.length, "passage")} · ${used.length || "none"} used`;
  return h(
    "details.versions.given",
    {},
    h("summary", {}, label, icon("fold")),
    h("ul", {}, [...used, ...others].map(givenPassage)),
  );
}

/** @param {Passage} passage */
const givenPassage = (passage) =>
  h(
    "li.context.passage",
    { class: passage.used && "used" },
    passageHead(passage, passage.used && badge("good", "Used")),
    h("div.plain.long", { tabindex: 0, role: "group", "aria-label": passageName(passage) }, prose(passage.text)),
  );
