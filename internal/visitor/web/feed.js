// Keeps up with the conversation: by a stream where that gets through, by long polls where not.
import { backoff, pause } from "./page.js";
import { Refusal } from "./request.js";

/** A stream opens with a status. If that takes longer, something on the way buffers it. */
const FIRST_EVENT = 4000;
/** Heartbeats come every 15 s and polls end after 25 s, so longer silence is a dead line. */
const SILENCE = 40_000;
const STREAM_AGAIN = 5 * 60_000;
/** Links to files last six hours. Reading the history again renews them. */
const RENEW_LINKS = 4 * 3600_000;

/**
 * @typedef {object} FeedEvents
 * @property {(item: import("./types").Item) => void} item
 * @property {(status: import("./types").Status) => void} status follows the items that came with it
 * @property {(preview: import("./types").Preview) => void} preview
 * @property {() => void} dropped the stream has ended, and with it any preview
 * @property {() => void} erased the whole conversation is gone
 * @property {(up: boolean) => void} connection
 */

export class Feed {
  #after = 0;
  #tag = "";
  #conversation = "";
  #erasures = 0;
  #readAt = Date.now();
  #pollUntil = 0;
  #failures = 0;
  #run = new AbortController();

  /** @param {import("./session.js").Session} session @param {FeedEvents} events */
  constructor(session, events) {
    this.session = session;
    this.events = events;
    // A hidden tab lets go: its line may die unnoticed, and a browser has only six for all tabs.
    document.addEventListener("visibilitychange", () => this.restart());
    addEventListener("online", () => this.restart());
  }

  /** Drops the line, and opens a new one if there is anything to follow. */
  async restart() {
    this.#run.abort();
    const { signal } = (this.#run = new AbortController());
    while (!signal.aborted && !document.hidden && (this.session.pass || this.session.identity)) {
      if (Date.now() - this.#readAt > RENEW_LINKS) [this.#after, this.#readAt] = [0, Date.now()];
      try {
        await this.#connect(signal);
      } catch (error) {
        if (signal.aborted || (error instanceof Refusal && error.code === "unauthorized")) return;
        if (++this.#failures > 1) this.events.connection(false);
        await pause(Math.max(backoff(this.#failures), error instanceof Refusal ? error.retryAfter : 0), signal);
      }
    }
  }

  /** @param {AbortSignal} signal */
  async #connect(signal) {
    const line = new AbortController();
    const cut = () => line.abort();
    let timer = 0;
    const expect = (/** @type {number} */ within) => {
      clearTimeout(timer);
      timer = setTimeout(cut, within);
    };
    signal.addEventListener("abort", cut);
    try {
      await (Date.now() < this.#pollUntil
        ? this.#poll(line.signal, expect)
        : this.#stream(line.signal, expect, signal));
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", cut);
      cut();
    }
  }

  /** @param {AbortSignal} signal @param {(within: number) => void} expect */
  async #poll(signal, expect) {
    expect(SILENCE);
    // After a failure no tag is sent, so that the answer comes at once and shows the line to be up.
    const known = this.#failures || !this.#tag ? "-" : this.#tag;
    const answer = await this.session.call(`messages?after=${this.#after}&limit=200&wait=25s&status=${known}`, {
      signal,
    });
    const { items, status } = await answer.json();
    for (const item of items) this.#item(item);
    this.#status(status);
  }

  /** @param {AbortSignal} signal @param {(within: number) => void} expect @param {AbortSignal} stopped */
  async #stream(signal, expect, stopped) {
    let heard = false;
    expect(FIRST_EVENT);
    try {
      const answer = await this.session.call(`stream?after=${this.#after}&previews=true`, { signal });
      const reader = /** @type {ReadableStream} */ (answer.body).pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = ""; ;) {
        const { done, value } = await reader.read();
        if (done) throw new Error("the stream ended");
        heard = true;
        expect(SILENCE);
        const events = (rest + value).split("\n\n");
        rest = events.pop() ?? "";
        for (const event of events) {
          signal.throwIfAborted(); // reading may have started over
          this.#event(event.split("\n"));
        }
      }
    } catch (error) {
      if (heard || !signal.aborted || stopped.aborted) throw error;
      this.#pollUntil = Date.now() + STREAM_AGAIN;
    } finally {
      this.events.dropped();
    }
  }

  /** @param {string[]} lines */
  #event(lines) {
    const field = (/** @type {string} */ name) => lines.find((line) => line.startsWith(name))?.slice(name.length);
    const [kind, data] = [field("event: "), field("data: ")];
    if (!data) return;
    if (!kind) this.#item(JSON.parse(data));
    else if (kind === "status") this.#status(JSON.parse(data));
    else if (kind === "preview") this.events.preview(JSON.parse(data));
  }

  /** @param {import("./types").Item} item */
  #item(item) {
    this.#after = item.seq;
    this.events.item(item);
  }

  /** @param {import("./types").Status} status */
  #status(status) {
    const conversation = status.conversation_id ?? "";
    if (this.#conversation && conversation !== this.#conversation) {
      [this.#after, this.#tag, this.#conversation] = [0, "", ""];
      this.events.erased();
      throw new Error("the conversation was erased, so reading starts over");
    }
    const erasures = status.erasures ?? 0;
    const isOutdated = this.#conversation && erasures !== this.#erasures;
    [this.#conversation, this.#erasures, this.#tag, this.#failures] = [conversation, erasures, status.tag, 0];
    this.events.connection(true);
    this.events.status(status);
    if (!isOutdated) return;
    this.#after = 0;
    this.restart();
  }
}
