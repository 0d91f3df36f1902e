// Reads one conversation with its log and turns, fetching only what can have changed.
/** @import { Conversation, Entry, List, Turn } from "./types" */
import { conversationPath, get } from "./api.js";

/** @typedef {{conversation: Conversation, entries: Entry[], turns: Turn[]}} Thread */

const entriesAtATime = 100;
/** Links to attachments last six hours. */
const linksFreshFor = 3_600_000;
const finalStates = ["sent", "recorded", "withdrawn"];

export class ThreadReader {
  #path;
  /** @type {Entry[]} */
  #entries = [];
  /** The log is shown from after this seq. @type {number | undefined} */
  #after;
  #linkedAt = Date.now();
  /** Turns on full pages. Only a conversation's last turn can still change. @type {Turn[]} */
  #pastTurns = [];
  /** @type {string | undefined} */
  #turnCursor;

  /** @param {string} id */
  constructor(id) {
    this.#path = conversationPath(id);
  }

  /** Has the next read begin further back. */
  reachBack() {
    this.#after = Math.max(0, (this.#after ?? 0) - entriesAtATime);
  }

  /** @returns {Promise<Thread>} */
  async read() {
    // First, so that the version that an action sends is never newer than the log that the operator saw.
    /** @type {Conversation} */
    const conversation = await get(this.#path);
    this.#after ??= Math.max(0, conversation.last_seq - entriesAtATime);
    const [entries, turns] = await Promise.allSettled([this.#readEntries(this.#after), this.#readTurns()]);
    if (entries.status === "rejected") throw entries.reason;
    if (turns.status === "rejected") throw turns.reason;
    return { conversation, entries: entries.value, turns: turns.value };
  }

  /** @param {number} start */
  async #readEntries(start) {
    if (Date.now() - this.#linkedAt > linksFreshFor) [this.#entries, this.#linkedAt] = [[], Date.now()];
    const known = new Map(this.#entries.map((entry) => [entry.seq, entry]));
    const entries = [];
    for (let entry; (entry = known.get(start + entries.length + 1)) && isFinal(entry);) entries.push(entry);
    for (let more = true; more;) {
      /** @type {List<Entry>} */
      const page = await get(`${this.#path}/entries`, { after: start + entries.length, limit: 500 });
      // A new link to the same picture would load it again.
      entries.push(...page.items.map((entry) => ({ ...entry, attachments: (known.get(entry.seq) ?? entry).attachments })));
      more = page.next_cursor !== null;
    }
    return (this.#entries = entries);
  }

  async #readTurns() {
    for (;;) {
      /** @type {List<Turn>} */
      const page = await get(`${this.#path}/turns`, { cursor: this.#turnCursor, limit: 100 });
      if (!page.next_cursor) return [...this.#pastTurns, ...page.items];
      this.#pastTurns.push(...page.items);
      this.#turnCursor = page.next_cursor;
    }
  }
}

/** @param {Entry} entry */
const isFinal = ({ delivery }) => !delivery || finalStates.includes(delivery.state);
