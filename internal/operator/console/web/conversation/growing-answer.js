// The agent's answer while it is being written.
/** @import { AnswerSoFar } from "../types" */
import { call, conversationPath, queryString } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { replyMarkup } from "./reply-markup.js";

/** The gateway answers within 25 seconds, with news or without. */
const timeout = 35_000;

export class GrowingAnswer {
  #path;
  /** @type {AnswerSoFar | undefined} */
  #answer;
  /** @type {AbortController | undefined} */
  #following;

  /**
   * @param {string} id the conversation's
   * @param {{changed: () => void, readLog: () => Promise<void>, ended: AbortSignal}} transcript
   */
  constructor(id, transcript) {
    this.#path = `${conversationPath(id)}/preview`;
    this.transcript = transcript;
    // A browser has few connections to spare for a tab that nobody looks at.
    const { ended: signal } = transcript;
    document.addEventListener("visibilitychange", () => document.hidden && this.follow(false), { signal });
  }

  get text() {
    return this.#answer?.text ?? "";
  }

  /** @param {boolean} running whether the agent is at work on the conversation */
  follow(running) {
    if (running && !document.hidden) {
      if (!this.#following) this.#poll((this.#following = new AbortController()));
      return;
    }
    this.#following?.abort();
    this.#following = this.#answer = undefined;
  }

  /** @param {AbortController} following */
  async #poll(following) {
    const { changed, readLog, ended } = this.transcript;
    const signal = AbortSignal.any([following.signal, ended]);
    try {
      do {
        const path = this.#path + queryString({ tag: this.#answer?.tag });
        /** @type {AnswerSoFar} */
        const next = await call("GET", path, undefined, { signal, timeout });
        // The finished reply takes its place without a gap.
        if (this.text && !next.text) await readLog();
        signal.throwIfAborted();
        this.#answer = next;
        changed();
      } while (this.#answer?.running);
    } catch {
      // The transcript's next read starts it again, and reports what is wrong.
    }
    if (signal.aborted) return;
    this.follow(false);
    changed();
  }

  /** A screen reader is told that the agent is working, and then the finished reply, but not each word. */
  view() {
    const answer = this.#answer;
    if (!answer?.text) return null;
    return h(
      "div.message.agent.growing",
      { inert: true, "aria-hidden": true },
      h("div.bubble.markup", {}, replyMarkup(answer, [])),
    );
  }
}
