// Reads one conversation with a stretch of its log and turns, fetching only what can have changed.
/** @import { Conversation, Entry, List, Turn } from "../types" */
import { conversationPath, get } from "../shared/api.js";

/**
 * @typedef {object} Thread
 * @property {Conversation} conversation
 * @property {Entry[]} entries a stretch of the log
 * @property {boolean} reachesEnd no entry follows them
 * @property {Entry[]} draftsElsewhere those that wait outside the stretch
 * @property {Turn[]} turns those of the stretch
 * @property {Turn[]} recentTurns the conversation's last few, newest first
 */

const step = 100;
/** Paging on drops entries at the far end, so that a long conversation costs what a short one does. */
const mostShown = 300;
const recentTurns = 10;
/** Links to attachments last six hours. */
const linksFreshFor = 3_600_000;

export class ThreadReader {
  #path;
  /**
   * The stretch that is wanted: after < seq <= through. Until the first read, after may be open.
   * @type {number | undefined}
   */
  #after;
  #through = Infinity;
  #lastSeq = 0;
  /** The log's length at the last read that succeeded. */
  #readAt = 0;
  /** @type {Map<number, Entry>} */
  #entries = new Map();
  /** By the last message that each was given. @type {Map<number, Turn>} */
  #turns = new Map();
  #cachedAt = Date.now();
  /** A ban changes what can be done with any reply. */
  #refused = false;

  /** @param {string} id @param {() => boolean} following whether the operator is at the log's end */
  constructor(id, following) {
    this.#path = conversationPath(id);
    this.following = following;
  }

  wantEarlier() {
    this.#after = Math.max(0, (this.#after ?? 0) - step);
    if (this.#lastSeq > this.#after + mostShown) this.#through = Math.min(this.#through, this.#after + mostShown);
  }

  wantLater() {
    this.#through += step;
    this.#after = Math.max(this.#after ?? 0, Math.min(this.#through, this.#lastSeq) - mostShown);
  }

  /** @param {number} seq */
  wantAround(seq) {
    this.#after = Math.max(0, seq - step / 2);
    this.#through = this.#after + step;
  }

  wantEnd() {
    if (this.#through === Infinity) return;
    this.#after = undefined;
    this.#through = Infinity;
  }

  /** Settles the stretch for a log of this length. @param {number} lastSeq */
  #stretch(lastSeq) {
    this.#lastSeq = lastSeq;
    this.#after ??= Math.max(0, lastSeq - step);
    if (this.#through >= lastSeq) this.#through = Infinity;
    if (this.#through === Infinity && lastSeq - this.#after > mostShown) {
      if (this.following()) this.#after = lastSeq - mostShown;
      else this.#through = this.#after + mostShown;
    }
    const after = this.#after;
    return Array.from({ length: Math.min(this.#through, lastSeq) - after }, (_, index) => after + index + 1);
  }

  /** @returns {Promise<Thread>} */
  async read() {
    // First, so that the version that an action sends is never newer than the log that the operator saw.
    /** @type {Conversation} */
    const conversation = await get(this.#path);
    if (Date.now() - this.#cachedAt > linksFreshFor || conversation.replies_refused !== this.#refused) {
      this.#entries.clear();
      this.#cachedAt = Date.now();
      this.#refused = conversation.replies_refused;
    }
    const seqs = this.#stretch(conversation.last_seq);
    const elsewhere = (conversation.draft_seqs ?? []).filter((seq) => !seqs.includes(seq));
    // An erasure among new entries that lie outside the stretch would go unnoticed.
    const missesNews = conversation.last_seq - this.#readAt > seqs.filter((seq) => seq > this.#readAt).length;
    const [entries, drafts, pastTurns, recent] = await Promise.all([
      this.#readChanged(seqs.filter((seq) => missesNews || !isFinal(this.#entries.get(seq)))),
      Promise.all(elsewhere.map((seq) => this.#readEntries([seq]))),
      this.#readTurns(seqs.filter((seq) => !this.#entries.has(seq))),
      this.#newestTurns({ limit: recentTurns }),
    ]);
    this.#readAt = conversation.last_seq;
    this.#entries = keptFor(
      seqs,
      this.#entries,
      entries.map((entry) => [entry.seq, this.#withKnownLinks(entry)]),
    );
    this.#turns = keptFor(
      seqs,
      this.#turns,
      [...recent, ...pastTurns].reverse().map((turn) => [turn.last_seq, turn]),
    );
    return {
      conversation,
      entries: [...this.#entries.values()],
      reachesEnd: (seqs.at(-1) ?? 0) === conversation.last_seq,
      draftsElsewhere: drafts.flat(),
      turns: [...this.#turns.values()],
      recentTurns: recent,
    };
  }

  /** A new link to the same picture would load it again. @param {Entry} entry */
  #withKnownLinks(entry) {
    const known = this.#entries.get(entry.seq);
    return known && !entry.erased ? { ...entry, attachments: known.attachments } : entry;
  }

  /** Reads entries, and the known ones that a new erasure among them has changed. @param {number[]} seqs */
  async #readChanged(seqs) {
    const entries = await this.#readEntries(seqs);
    const changed = entries
      .filter((entry) => entry.seq > this.#readAt)
      .flatMap((entry) => entry.remains?.map(({ seq }) => seq) ?? []);
    return [...entries, ...(await this.#readEntries([...this.#entries.keys()].filter((seq) => changed.includes(seq))))];
  }

  /** Reads from the first of the seqs to the last. @param {number[]} seqs */
  async #readEntries(seqs) {
    /** @type {Entry[]} */
    const entries = [];
    const last = seqs.at(-1) ?? 0;
    for (let after = (seqs[0] ?? 1) - 1; after < last;) {
      /** @type {List<Entry>} */
      const page = await get(`${this.#path}/entries`, { after, limit: last - after, html: true });
      entries.push(...page.items);
      after = page.items.at(-1)?.seq ?? last;
    }
    return entries;
  }

  /** @param {number[]} seqs of entries that have not been read before */
  async #readTurns(seqs) {
    const last = seqs.at(-1) ?? 0;
    const amongRecent = last === this.#lastSeq && seqs.length < recentTurns;
    return !last || amongRecent ? [] : this.#newestTurns({ before: last + 1, limit: seqs.length + 1 });
  }

  /** @param {import("../types").Query} query */
  async #newestTurns(query) {
    /** @type {List<Turn>} */
    const page = await get(`${this.#path}/turns`, { ...query, order: "newest" });
    return page.items;
  }
}

/**
 * Returns what is known of the seqs, in their order.
 * @template T @param {number[]} seqs @param {Map<number, T>} known @param {[number, T][]} news
 * @returns {Map<number, T>}
 */
function keptFor(seqs, known, news) {
  const all = new Map([...known, ...news]);
  return new Map(seqs.flatMap((seq) => (all.has(seq) ? [[seq, /** @type {T} */ (all.get(seq))]] : [])));
}

/** @param {Entry | undefined} entry */
function isFinal(entry) {
  if (!entry?.delivery) return entry !== undefined;
  return ["sent", "recorded", "withdrawn"].includes(entry.delivery.state) && !entry.delivery.actions;
}
