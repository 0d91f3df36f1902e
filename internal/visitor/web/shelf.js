// Keeps one owner's unsent words over a change of page: letters for all tabs, and a draft for each.
import { Bytes } from "./bytes.js";

/** @typedef {import("./types").Letter} Letter */
/** @typedef {import("./types").Draft} Draft */
/** @typedef {import("./owner.js").Owners} Owners */
/** @typedef {"localStorage" | "sessionStorage"} Area */

/** Gives nothing where storage is forbidden or full. @type {<T>(use: () => T) => T | undefined} */
const attempt = (use) => {
  try {
    return use();
  } catch {
    return undefined;
  }
};

/** @type {(area: Area, prefix: string) => string[]} */
const keysIn = (area, prefix) => attempt(() => Object.keys(window[area]).filter((key) => key.startsWith(prefix))) ?? [];

/** @type {(area: Area, key: string) => unknown} */
const read = (area, key) => attempt(() => JSON.parse(window[area].getItem(key) ?? ""));

/** Reports whether it is kept. @type {(area: Area, key: string, value: object) => boolean} */
const write = (area, key, value) =>
  attempt(() => {
    window[area].setItem(key, JSON.stringify(value));
    return true;
  }) ?? false;

/** @type {(prefix: string) => Letter[]} */
const lettersIn = (prefix) =>
  keysIn("localStorage", prefix).flatMap((key) => /** @type {Letter | undefined} */ (read("localStorage", key)) ?? []);

export class Shelf {
  /** @param {string} site the origin of the page @param {Owners} owners */
  constructor(site, owners) {
    // One gateway's storage may serve several channels and sites.
    this.root = `${location.pathname} ${site} `;
    this.prefix = `${this.root}${owners.own} `;
    this.bytes = new Bytes(this.root);
    this.#inheritDrafts(owners);
    if (owners.isUser) this.#inheritLetters(owners);
    this.#deleteOthers(owners);
  }

  /** @param {Area} area @param {(owner: string) => boolean} test */
  #keysOf(area, test) {
    return keysIn(area, this.root).filter((key) => test(key.slice(this.root.length).split(" ")[0]));
  }

  /** A draft stays in its tab's box when a sign-in, here or in another tab, ends the anonymous chat. */
  #inheritDrafts(/** @type {Owners} */ owners) {
    for (const key of this.#keysOf("sessionStorage", owners.wasSamePerson)) {
      const drafts = [this.draft, /** @type {Draft | undefined} */ (read("sessionStorage", key)) ?? []].flat();
      sessionStorage.removeItem(key);
      this.draft = {
        text: drafts
          .map(({ text }) => text)
          .join("\n")
          .trim(),
        files: drafts.flatMap(({ files }) => files),
      };
    }
  }

  /** What was sent in vain before a sign-in is not lost, but goes in the user's name only if they say so. */
  #inheritLetters(/** @type {Owners} */ owners) {
    for (const key of this.#keysOf("localStorage", owners.wasSamePerson)) {
      const [letter] = lettersIn(key);
      localStorage.removeItem(key);
      // A press belongs to the conversation that made the offer, so only its words go on.
      if (letter) this.put({ ...letter, choice: undefined, refusal: "failed" });
    }
  }

  /** @param {Owners} owners */
  #deleteOthers(owners) {
    for (const area of /** @type {Area[]} */ (["localStorage", "sessionStorage"])) {
      for (const key of this.#keysOf(area, (owner) => !owners.mayReturn(owner))) window[area].removeItem(key);
    }
    this.bytes.deleteOthers(() => lettersIn(this.root).flatMap((letter) => letter.files.map((file) => file.key)));
  }

  /** @returns {Draft} */
  get draft() {
    return /** @type {Draft | undefined} */ (read("sessionStorage", `${this.prefix}draft`)) ?? { text: "", files: [] };
  }

  set draft(draft) {
    this.keepsDraft = write("sessionStorage", `${this.prefix}draft`, draft);
  }

  /** Returns the letters, oldest first. */
  letters() {
    return lettersIn(this.prefix).sort((a, b) => a.at - b.at);
  }

  /** Reports whether the letter is kept. @param {Letter} letter */
  put({ id, at, route, text, choice, files, missing, refusal }) {
    return write("localStorage", this.prefix + id, { id, at, route, text, choice, files, missing, refusal });
  }

  /** @param {Letter} letter */
  delete({ id, files }) {
    attempt(() => localStorage.removeItem(this.prefix + id));
    for (const file of files) this.bytes.delete(file.key);
  }

  /** Calls back with the id of each letter that another tab has sent or discarded. */
  watch(/** @type {(id: string) => void} */ gone) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.prefix) && newValue === null) gone(key.slice(this.prefix.length));
    });
  }

  /** Takes over what a frame of an earlier release left in this tab, if it is this visitor's. */
  takeOver(/** @type {string | undefined} */ visitorId) {
    const [owner, text, outbox] = ["owner", "draft", "outbox"].map((name) =>
      attempt(() => {
        const value = sessionStorage.getItem(location.pathname + name);
        sessionStorage.removeItem(location.pathname + name);
        return value;
      }),
    );
    if (!owner || owner !== visitorId) return;
    if (text) this.draft = { text, files: [] };
    /** @type {import("./types").Outgoing[]} */
    const messages = JSON.parse(outbox || "[]");
    messages.forEach(({ id, text, state }, at) => {
      const refusal = state === "refused" ? "failed" : undefined;
      this.put({ id, at, route: "messages", text, files: [], missing: [], refusal });
    });
  }
}
