// Keeps the visitor in the site's localStorage, which has no lock. A tab may write before it has heard of another's
// sign-in or sign-out, and would undo it. So such a decision is also kept apart, and each write names the one it follows.

/** @typedef {import("../types").Saved} Saved */

/** @type {(key: string) => string} */
const textAt = (key) => localStorage.getItem(key) ?? "";

/** @type {(text: string) => Saved} */
export const parse = (text) => ({ ...JSON.parse(text || "{}") });

export class Store {
  #latest;
  #decided;

  /** @param {string} key */
  constructor(key) {
    this.#latest = key;
    this.#decided = `${key}decided`;
  }

  /** Names the last decision, if there is one. */
  #decision() {
    return parse(textAt(this.#decided)).decision ?? "";
  }

  /** Returns the text that counts. The first release's loader names no decision, and is believed. */
  read() {
    const latest = textAt(this.#latest);
    const decision = this.#decision();
    const isCurrent = (parse(latest).decision ?? decision) === decision;
    return isCurrent ? latest : textAt(this.#decided);
  }

  /** Returns the text that is now kept. @param {Saved} saved what was just read, with changes */
  write(saved) {
    const decision = this.#decision();
    saved.decision ??= decision;
    const text = JSON.stringify(saved);
    if (saved.decision !== decision) localStorage.setItem(this.#decided, text);
    localStorage.setItem(this.#latest, text);
    return text;
  }

  clear() {
    for (const key of [this.#latest, this.#decided]) localStorage.removeItem(key);
  }
}
