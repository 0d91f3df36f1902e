// Sends what the visitor does in order, each under one id however often it is tried.
import { Courier, FileFault } from "./courier.js";
import { backoff, newId, pause } from "./page.js";
import { Refusal } from "./request.js";

/** @typedef {import("./types").Outgoing} Outgoing */
/** @typedef {import("./types").Upload & { bytes: ArrayBuffer }} Attached */
/** @typedef {Pick<Outgoing, "route" | "text" | "choice"> & { id?: string }} Fresh */

const MAX_LETTERS = 100;
/** A limit that lifts within this is waited out without a word. */
const SHORT_WAIT = 10_000;
/** The longest pause. A new identity ends it sooner. */
const LONG_WAIT = 3600_000;

/** @param {Outgoing} letter */
export const isWaiting = ({ state }) => state === "sending" || state === "retrying";

export class Outbox {
  /** @type {Outgoing[]} */
  letters = [];
  /** @type {{ letter: Outgoing, cancel: AbortController } | undefined} */
  #current;
  #rest = new AbortController();

  /**
   * @param {import("./session.js").Session} session
   * @param {import("./shelf.js").Shelf} shelf
   * @param {{ changed(): void, refused(letter: Outgoing): void }} events
   */
  constructor(session, shelf, events) {
    this.courier = new Courier(session, shelf.bytes);
    this.shelf = shelf;
    this.events = events;
    this.#adopt();
    shelf.watch((id) => this.drop(id));
  }

  /** Takes up what an earlier page or another tab has left, so that nothing overtakes it. */
  #adopt() {
    for (const letter of this.shelf.letters()) {
      if (this.letters.some(({ id }) => id === letter.id)) continue;
      this.letters.push({ ...letter, state: letter.refusal ? "refused" : "sending", kept: true });
    }
    this.letters.sort((a, b) => a.at - b.at);
  }

  /** Reports whether there was room. @param {Fresh} fresh @param {Attached[]} attached */
  add(fresh, attached = []) {
    this.#adopt();
    if (this.letters.some(({ id }) => id === fresh.id)) {
      this.#update(); // another tab has made the same press
      return true;
    }
    if (this.letters.length >= MAX_LETTERS) return false;
    const files = attached.map(({ key, name, type, size }) => ({ key, name, type, size }));
    const letter = this.#append({ ...fresh, files, state: "sending" });
    const written = this.shelf.put(letter);
    Promise.all(attached.map(({ key, bytes }) => this.shelf.bytes.put(key, bytes))).then((stored) => {
      letter.kept = written && stored.every(Boolean);
      this.events.changed();
    });
    this.#update();
    return true;
  }

  /** Sends a refused letter again, after those that wait. @param {Outgoing} letter */
  retry(letter) {
    if (letter.state === "refused") {
      this.letters = [...this.letters.filter((other) => other !== letter), letter];
      Object.assign(letter, { at: this.#nextPlace(), state: "sending", refusal: undefined });
      this.shelf.put(letter);
    }
    this.resume();
  }

  /** Goes on at once, whatever it was waiting for. */
  resume() {
    this.#adopt();
    this.#rest.abort();
    this.#update();
  }

  /** Forgets a letter that the transcript now shows, or that is no longer wanted. @param {string | undefined} id */
  drop(id) {
    const letter = this.letters.find((other) => other.id === id);
    if (!letter) return;
    this.letters = this.letters.filter((other) => other !== letter);
    this.shelf.delete(letter);
    if (this.#current?.letter === letter) {
      this.#current.cancel.abort();
      this.#rest.abort();
    }
    this.#update();
  }

  /** @param {Fresh & Pick<Outgoing, "files" | "state" | "kept">} fields */
  #append(fields) {
    /** @type {Outgoing} */
    const letter = { id: newId(), at: this.#nextPlace(), missing: [], ...fields };
    this.letters.push(letter);
    return letter;
  }

  /** The clock orders the letters of several tabs, but may be set back. */
  #nextPlace() {
    return Math.max(Date.now(), ...this.letters.map(({ at }) => at + 1));
  }

  async #update() {
    this.events.changed();
    const letter = this.letters.find(isWaiting);
    if (this.#current || !letter) return;
    const cancel = new AbortController();
    this.#current = { letter, cancel };
    for (let failures = 1; isWaiting(letter) && !cancel.signal.aborted; failures++) {
      const wait = await this.#attempt(letter, cancel.signal, failures);
      if (!wait) continue;
      this.#rest = new AbortController();
      this.events.changed();
      await pause(wait, this.#rest.signal);
    }
    this.#current = undefined;
    this.#update();
  }

  /**
   * Returns how long to wait before the next attempt, if at all.
   * @param {Outgoing} letter @param {AbortSignal} signal @param {number} failures
   */
  async #attempt(letter, signal, failures) {
    try {
      await this.courier.deliver(letter, signal, (part) => {
        letter.progress = part;
        this.events.changed();
      });
    } catch (error) {
      letter.progress = undefined;
      return signal.aborted ? 0 : this.#failed(letter, error, failures);
    }
    Object.assign(letter, { state: "sent", progress: undefined });
    this.shelf.delete(letter);
    if (letter.route !== "messages") this.drop(letter.id);
    return 0;
  }

  /** @param {Outgoing} letter @param {unknown} error @param {number} failures */
  #failed(letter, error, failures) {
    if (error instanceof FileFault) {
      this.#goWithout(letter, error);
      return 0;
    }
    if (!(error instanceof Refusal)) {
      Object.assign(letter, { state: "retrying", delay: undefined });
      return backoff(failures);
    }
    // A refusal that will pass keeps its place in the line, so that nothing overtakes it.
    const wait = error.code === "unauthorized" ? LONG_WAIT : Math.min(error.retryAfter, LONG_WAIT);
    if (wait) Object.assign(letter, { state: "retrying", delay: wait > SHORT_WAIT ? error.code : undefined });
    else this.#refuse(letter, error.code === "file_refused" && !letter.files.length ? "failed" : error.code);
    return wait;
  }

  /** The message names the file as missing, and the file stays for the visitor to try again. */
  #goWithout(/** @type {Outgoing} */ letter, /** @type {FileFault} */ { file, code }) {
    letter.files = letter.files.filter((other) => other !== file);
    letter.missing.push(file.name);
    const leftOver = this.#append({ route: "messages", text: "", files: [file], state: "refused", kept: letter.kept });
    this.#refuse(leftOver, code);
    this.shelf.put(letter);
  }

  /** @param {Outgoing} letter @param {string} refusal */
  #refuse(letter, refusal) {
    Object.assign(letter, { state: "refused", refusal, delay: undefined });
    this.shelf.put(letter);
    this.events.refused(letter);
  }
}
