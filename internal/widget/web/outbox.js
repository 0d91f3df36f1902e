// Sends messages in order, each under one id however often it is tried.
import { backoff, keep, pause, recall } from "./page.js";
import { Refusal } from "./session.js";

/** @typedef {import("./types").Outgoing} Outgoing */

/** A limit that lifts within this is waited out. */
const SHORT_WAIT = 10_000;

// crypto.randomUUID is missing on plain HTTP.
const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");

export class Outbox {
  /** @type {Outgoing[]} */
  messages = [];
  #busy = false;

  /** @param {import("./session.js").Session} session @param {(refused?: Outgoing) => void} changed */
  constructor(session, changed) {
    this.session = session;
    this.changed = changed;
  }

  /** Takes up what a reload interrupted. */
  resume() {
    this.messages.unshift(...JSON.parse(recall("outbox") || "[]"));
    this.#update();
  }

  /** @param {string} text @param {File[]} files */
  add(text, files) {
    this.messages.push({ id: newId(), text, files, state: "sending" });
    this.#update();
  }

  /** @param {Outgoing} message */
  retry(message) {
    message.state = "sending";
    this.#update();
  }

  /** @param {(message: Outgoing) => boolean} which */
  drop(which) {
    if (!this.messages.some(which)) return;
    this.messages = this.messages.filter((message) => !which(message));
    this.#update();
  }

  /** @param {Outgoing} [refused] */
  #update(refused) {
    // Files cannot be kept, so their text comes back as refused and the visitor decides.
    const unsent = this.messages.filter((m) => m.state !== "sent" && m.text);
    keep("outbox", JSON.stringify(unsent.map((m) => (m.files.length ? { ...m, files: [], state: "refused" } : m))));
    this.changed(refused);
    this.#drain();
  }

  async #drain() {
    const message = this.messages.find((m) => m.state === "sending" || m.state === "retrying");
    if (this.#busy || !message) return;
    this.#busy = true;
    for (let failures = 1; this.messages.includes(message); failures++) {
      try {
        await this.#post(message);
        message.state = "sent";
        break;
      } catch (error) {
        const refusal = error instanceof Refusal ? error : undefined;
        if (refusal && !(refusal.retryAfter && refusal.retryAfter <= SHORT_WAIT)) {
          Object.assign(message, { state: "refused", refusal: refusal.code });
          break;
        }
        message.state = "retrying";
        this.changed();
        await pause(refusal?.retryAfter ?? backoff(failures));
      }
    }
    this.#busy = false;
    this.#update(message.state === "refused" ? message : undefined);
  }

  /** @param {Outgoing} message */
  #post({ id, text, files }) {
    const fields = { id, text, page: this.session.page };
    const form = new FormData();
    // The text goes first, so that it arrives even if a file does not.
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    for (const file of files) form.append("file", file);
    const [body, patience] = files.length ? [form, 200_000] : [JSON.stringify(fields), 15_000];
    return this.session.call("messages", { method: "POST", body, signal: AbortSignal.timeout(patience) });
  }
}
