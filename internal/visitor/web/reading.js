// Knows how far the visitor has read, and tells the gateway.
import { backoff, byId, pause } from "./page.js";
import { Refusal } from "./request.js";
import { isAtEnd, offsetOf, showStart } from "./scroll.js";

export class Reading {
  /** The seq of the last reply that the visitor saw grow, and so has seen the start of. */
  watched = 0;
  #conversation = "";
  /** The seq up to which the visitor has read, and up to which the gateway knows that. */
  #read = 0;
  #known = 0;
  #telling = false;

  /** @param {import("./session.js").Session} session @param {import("./transcript.js").Transcript} transcript */
  constructor(session, transcript) {
    this.session = session;
    this.transcript = transcript;
  }

  get unread() {
    if (!this.#conversation) return [];
    return this.transcript.items.filter(({ seq, author }) => seq > this.#read && isReply(author));
  }

  /** @param {import("./types").Status} status @param {import("./types").Saved["read"]} local */
  follow({ conversation_id = "", seen = 0 }, local) {
    if (conversation_id !== this.#conversation) {
      this.#conversation = conversation_id;
      this.#known = 0;
      this.watched = 0;
      this.#read = local?.conversation === conversation_id ? local.seq : 0;
    }
    this.#known = Math.max(this.#known, seen);
    this.#read = Math.max(this.#read, seen);
    this.#tell();
  }

  /** Shows the first unread reply from its start, and counts those in view as read. Only for a chat that shows. */
  look() {
    const { unread } = this;
    if (!unread.length) return;
    // A visitor who has scrolled back is left there.
    if (isAtEnd() && unread[0].seq !== this.watched) showStart(this.transcript.rowOf(unread[0].seq));
    const { clientHeight } = byId("scroller");
    this.#read = unread.findLast(({ seq }) => offsetOf(this.transcript.rowOf(seq)) < clientHeight)?.seq ?? this.#read;
    this.#tell();
  }

  async #tell() {
    if (this.#telling) return;
    this.#telling = true;
    for (let failures = 0; this.#read > this.#known;) {
      const [conversation, seq] = [this.#conversation, this.#read];
      try {
        await this.session.post("seen", { seq });
        if (conversation === this.#conversation) this.#known = Math.max(this.#known, seq);
      } catch (error) {
        if (error instanceof Refusal) break; // the next status tries again
        await pause(backoff(++failures));
      }
    }
    this.#telling = false;
  }
}

/** @param {import("./types").Item["author"]} author */
const isReply = ({ role }) => role === "agent" || role === "operator";
