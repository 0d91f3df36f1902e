// What an operator has typed and not sent, by conversation. It outlives the tab, and ends at sign-out.
/** @import { Writing } from "../types" */
import { fileName } from "../shared/message-content.js";
import { preferences } from "../shared/storage.js";

/** @type {Writing} */
export const blank = { text: "", note: false, files: [] };

/** @param {Writing} writing */
export const isBlank = ({ text, files }) => !text.trim() && !files.length;

/** Its text, and the names of its files. @param {Writing} writing */
export const wordsOf = ({ text, files }) => [text, ...files.map(fileName)].join("\n").trim();

export class Writings {
  /** @type {Map<string, Writing>} */
  #all = new Map();
  /** Those that the browser refused to keep. @type {Set<string>} */
  #unkept = new Set();
  #shelf;

  /** @param {import("../shell/shell.js").Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#shelf = `writing/${shell.me}/`;
    this.#load();
    addEventListener(
      "storage",
      () => {
        this.#load();
        shell.files.sweep();
        shell.draw();
      },
      { signal: shell.ended },
    );
  }

  /** Takes up what other tabs have typed or sent. */
  #load() {
    const stored = preferences.namesUnder(this.#shelf);
    for (const id of [...stored, ...this.ids()]) {
      if (!this.#unkept.has(id)) this.#all.set(id, { ...blank, ...preferences.read(this.#shelf + id, blank) });
    }
  }

  /** Whether closing the tab would lose any. */
  get atRisk() {
    return this.ids().some((id) => this.#unkept.has(id));
  }

  /** The conversations that have any. */
  ids() {
    return [...this.#all.keys()].filter((id) => !isBlank(this.of(id)));
  }

  /** @param {string} id */
  of(id) {
    return this.#all.get(id) ?? blank;
  }

  /** @param {string} id @param {Partial<Writing>} change */
  change(id, change) {
    const writing = { ...this.of(id), ...change };
    this.#all.set(id, writing);
    const kept = writing.text || writing.files.length ? writing : undefined;
    if (preferences.write(this.#shelf + id, kept)) this.#unkept.delete(id);
    else this.#unkept.add(id);
    this.shell.files.sweep();
    this.shell.draw();
  }

  /** Puts words back in a conversation's box, before any that are there. @param {string} id @param {Writing} words */
  giveBack(id, { text, note, files }) {
    const now = this.of(id);
    // What was meant as a note must never slip into a reply.
    const isNote = note || (now.note && !isBlank(now));
    const both = [text, now.text.trim()].filter(Boolean).join("\n");
    this.change(id, { text: both, note: isNote, files: [...files, ...now.files] });
  }

  /** Has an empty box start as a reply, whatever was last written in it. @param {string} id */
  dropIfEmpty(id) {
    if (isBlank(this.of(id))) this.#all.delete(id);
  }

  clear() {
    for (const id of [...this.#all.keys()]) this.change(id, blank);
  }
}
