// Keeps the visitor in the site's localStorage, which has no lock. A tab may write before it has heard of another's
// sign-in or sign-out, and would undo it. So such a decision is also kept apart, and each write names the one it follows.

/** @typedef {import("../types").Saved} Saved */

/** @type {(key: string) => string} */
const textAt = (key) => localStorage.getItem(key) ?? "";

/** @type {(text: string) => Saved} */
export const parse = (text) => ({ ...JSON.parse(text || "{}") });

export class Store {
  #latestKey;
  #decidedKey;

  /** @param {string} key */
  constructor(key) {
    this.#latestKey = key;
    this.#decidedKey = `${key}decided`;
  }

  #lastDecision() {
    return parse(textAt(this.#decidedKey)).decision ?? "";
  }

  /** Returns the text that counts. One that names no decision is from the first release's loader, and is believed. */
  read() {
    const last = this.#lastDecision();
    const followed = parse(textAt(this.#latestKey)).decision ?? last;
    return textAt(last && followed !== last ? this.#decidedKey : this.#latestKey);
  }

  /** Returns the text that is now kept. @param {Saved} saved what was just read, changed, perhaps by a new decision */
  write(saved) {
    const last = this.#lastDecision();
    const { decision = last } = saved;
    const text = JSON.stringify({ ...saved, decision });
    try {
      if (decision !== last) localStorage.setItem(this.#decidedKey, text);
      localStorage.setItem(this.#latestKey, text);
    } catch {
      localStorage.removeItem(this.#decidedKey); // there may be room for one
      localStorage.setItem(this.#latestKey, text);
    }
    return text;
  }

  clear() {
    localStorage.removeItem(this.#decidedKey);
    localStorage.removeItem(this.#latestKey);
  }
}
