// A conversation's log, with what the agent made of each message, and how far the operator has seen it.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Thread } from "./thread.js" */
/** @import { Entry, Scene, Unsent } from "../types" */
import { leadingSummary } from "./briefing.js";
import { h, Memo } from "../shared/dom.js";
import { erasingNotice } from "./erasing.js";
import { focus } from "../shared/focus.js";
import { day } from "../shared/format.js";
import { GrowingAnswer } from "./growing-answer.js";
import { icon } from "../shared/icons.js";
import { eventLine, liveTurnLine, silentTurnLine, unknownFieldsLine } from "./event-lines.js";
import { message } from "./message.js";
import { isEntryOf } from "./outbox.js";
import { button, placeholder, staleNotice } from "../shared/parts.js";
import { Resource } from "../shared/resource.js";
import { isRevision } from "./revisions.js";
import { linkToList } from "../shared/route.js";
import { Scroller } from "./scroller.js";
import { ThreadReader } from "./thread.js";
import { unsentMessage } from "./unsent.js";

export class Transcript {
  /** The last entry that the operator has had in view. */
  seenSeq = 0;
  /** An owner is choosing a message to erase. */
  erasing = false;
  #life = new AbortController();
  #answer;
  #scroller;
  #reader;
  #log = new Memo();
  /** The agent's next word changes the log, and none of its entries. */
  #lines = new Memo();
  /** The entry that a search led to. */
  #soughtSeq = 0;

  /** @param {Shell} shell @param {string} id @param {(unsent: Unsent) => void} takeBack */
  constructor(shell, id, takeBack) {
    this.shell = shell;
    this.id = id;
    this.takeBack = takeBack;
    this.#scroller = new Scroller(shell.draw);
    this.#reader = new ThreadReader(id, () => this.#scroller.following);
    this.thread = new Resource(() => this.#reader.read(), this.#takeThread);
    this.#answer = new GrowingAnswer(id, {
      changed: shell.draw,
      readLog: () => this.thread.reload(),
      ended: AbortSignal.any([this.#life.signal, shell.ended]),
    });
  }

  #takeThread = () => {
    const thread = this.thread.value;
    this.#answer.follow(Boolean(thread?.reachesEnd && thread.recentTurns[0]?.state === "running"));
    this.shell.draw();
  };

  get #teachable() {
    return this.shell.bases.items.length > 0;
  }

  leave() {
    this.#life.abort();
  }

  /** @param {boolean} erasing */
  chooseToErase(erasing) {
    this.erasing = erasing;
    this.shell.draw();
    focus("transcript");
  }

  /** Has the next read show an entry, unless it is the one that was last sought. @param {number} seq */
  seek(seq) {
    if (seq === this.#soughtSeq) return false;
    this.#soughtSeq = seq;
    if (!seq) return false;
    this.#reader.wantAround(seq);
    this.#scroller.seek(seq);
    return true;
  }

  showEnd = () => {
    this.#reader.wantEnd();
    this.#scroller.toEnd();
    const { route } = this.shell;
    if (route.id === this.id && route.query.at) this.shell.go(linkToList(route, this.id), { replace: true });
    this.shell.draw();
    return this.thread.reload();
  };

  #showEarlier = () => {
    this.#reader.wantEarlier();
    return this.thread.reload();
  };

  #showLater = () => {
    this.#reader.wantLater();
    return this.thread.reload();
  };

  /** @param {string[]} hits the words to mark in the entry that was sought @param {boolean} covered */
  view(hits, covered) {
    const thread = this.thread.value;
    if (!thread) return h("div.reading-area", {}, placeholder(this.thread));
    const { following } = this.#scroller;
    this.#noteSeen(thread, following && thread.reachesEnd && !document.hidden && !covered);
    const unsent = this.shell.outbox.of(thread.conversation.id);
    /** @type {Scene} */
    const scene = { shell: this.shell, thread, transcript: this, sought: { seq: this.#soughtSeq, hits } };
    const inputs = [thread, this.erasing, this.#teachable, this.#answer.text, JSON.stringify([unsent, scene.sought])];
    return h(
      "div.reading-area",
      {},
      staleNotice(this.thread),
      this.erasing && erasingNotice(() => this.chooseToErase(false)),
      this.#log.of(inputs, () => this.#describe(scene, unsent)),
      !following &&
        button([icon("down"), this.#hasNews(thread) ? "New messages" : "Latest"], this.showEnd, {
          name: "latest",
          class: this.#hasNews(thread) && "primary",
        }),
    );
  }

  /**
   * What the operator did themselves counts as seen wherever it is.
   * @param {Thread} thread
   * @param {boolean} endInView
   */
  #noteSeen({ conversation, entries }, endInView) {
    if (endInView) this.seenSeq = conversation.last_seq;
    for (const { seq, kind, author } of entries) {
      const isOwn = kind === "notice" || (author.role === "operator" && author.id === this.shell.me);
      if (isOwn && seq === this.seenSeq + 1) this.seenSeq = seq;
    }
  }

  /** @param {Thread} thread */
  #hasNews({ conversation, entries, reachesEnd }) {
    if (!this.seenSeq) return conversation.unanswered > 0;
    if (!reachesEnd) return conversation.last_seq > this.seenSeq;
    return entries.some((entry) => entry.seq > this.seenSeq && (entry.kind === "message" || isRevision(entry)));
  }

  /** @param {Scene} scene @param {Unsent[]} unsent */
  #describe(scene, unsent) {
    const { shell, thread } = scene;
    const { entries, reachesEnd, draftsElsewhere } = thread;
    const afterDraw = (/** @type {HTMLElement} */ element) => this.#scroller.drawn(element, reachesEnd);
    return h(
      "div.transcript",
      {
        id: "transcript",
        tabindex: 0,
        role: "log",
        "aria-label": "Transcript",
        onscroll: this.#scroller.scrolled,
        onclick: this.#scroller.clicked,
        afterDraw,
      },
      h(
        "div.lines",
        {},
        entries[0]?.seq > 1 && pager("earlier", "Show earlier messages", this.#showEarlier),
        this.#lines.of([thread, this.erasing, this.#teachable, JSON.stringify(scene.sought)], () => lines(scene)),
        this.#answer.view(),
        reachesEnd ? liveTurnLine(thread.recentTurns[0]) : pager("later", "Show later messages", this.#showLater),
        draftsElsewhere.length > 0 && h("p.day", { key: "drafts" }, "Still waiting for approval"),
        draftsElsewhere.map((draft) => message(scene, draft, undefined)),
        unsent.filter((m) => !isInLog(shell, entries, m)).map((m) => unsentMessage(shell, m, this.takeBack)),
      ),
    );
  }
}

/** @param {string} name @param {string} label @param {() => unknown} act */
const pager = (name, label, act) => h("div.more", { key: name }, button(label, act, { name }));

/**
 * The log may show a message before its acknowledgement arrives.
 * @param {Shell} shell
 * @param {Entry[]} entries
 * @param {Unsent} unsent
 */
const isInLog = (shell, entries, unsent) =>
  !unsent.refusal && entries.some((entry) => isEntryOf(entry, unsent, shell.me));

/** @param {Scene} scene @returns {Child} */
function lines(scene) {
  const { entries, turns } = scene.thread;
  const turnEndingAt = new Map(turns.map((turn) => [turn.last_seq, turn]));
  const sentInPlaceOf = new Map(entries.map((entry) => [entry.approves, entry.text]));
  // A draft that was approved as it stood would only show twice.
  const shown = entries.filter((entry) => entry.decision !== "draft" || sentInPlaceOf.get(entry.seq) !== entry.text);
  const days = shown.map((entry) => day(entry.at));
  return shown.map((entry, index) => {
    const turn = turnEndingAt.get(entry.seq);
    return [
      days[index] !== days[index - 1] && h("p.day", { key: entry.seq }, days[index]),
      entryLine(scene, entry, shown[index - 1]),
      turn && [unknownFieldsLine(turn), silentTurnLine(scene, turn)],
    ];
  });
}

/** @param {Scene} scene @param {Entry} entry @param {Entry | undefined} previous */
function entryLine(scene, entry, previous) {
  const isSought = entry.seq === scene.sought.seq;
  // The message just above shows it already.
  const isEvident = previous && isRevision(entry) && entry.of === previous.seq;
  if (isEvident && !isSought) return null;
  const standsAbove = entry.seq === leadingSummary(scene.thread.conversation)?.seq;
  if (standsAbove && !isSought && !scene.transcript.erasing) return eventLine(scene, entry);
  return entry.kind === "message" || entry.kind === "note" ? message(scene, entry, previous) : eventLine(scene, entry);
}
