// Shows that the agent is writing: three dots, then its answer so far.
import { byId, word } from "./page.js";
import { isAtEnd, keepingPlace, offsetOf, showStart } from "./scroll.js";

/** A preview may end just before its reply comes. It waits this long, so that no dots flash between. */
const LINGER = 250;

export class Preview {
  #box = byId("preview");
  #typing = false;
  #leaving = 0;

  /** @param {import("./transcript.js").Transcript} transcript */
  constructor(transcript) {
    this.transcript = transcript;
    // To a screen reader both are one picture that never changes.
    byId("typing").ariaLabel = this.#box.ariaLabel = word("typing", { name: word("agent") });
  }

  get showing() {
    return !this.#box.hidden;
  }

  /** A takeover, a failure and the turn's end all stop the typing. */
  set typing(/** @type {boolean} */ typing) {
    const stopped = this.#typing && !typing;
    this.#typing = typing;
    if (stopped || !this.showing) this.remove();
  }

  /** @param {import("./types").Preview} preview */
  show({ text, html }) {
    clearTimeout(this.#leaving);
    if (!text) {
      this.#leaving = setTimeout(() => this.remove(), LINGER);
      return;
    }
    const at = new Date().toISOString();
    const row = this.transcript.nextRow({ seq: 0, author: { role: "agent", name: "" }, text, html, at });
    row.inert = true; // its links may be half written
    this.#grow(() => {
      this.#hold(row);
      return row;
    });
  }

  /** Lets the whole reply take its place in one step. @param {() => HTMLElement} add returns the reply's row */
  giveWay(add) {
    clearTimeout(this.#leaving);
    this.#typing = false; // until the status that follows says otherwise
    this.#grow(() => {
      this.#hold();
      return add();
    });
  }

  remove() {
    clearTimeout(this.#leaving);
    keepingPlace(() => this.#hold());
  }

  /** @param {HTMLElement[]} rows one, or none */
  #hold(...rows) {
    this.#box.replaceChildren(...rows);
    this.#box.hidden = !rows.length;
    byId("typing").hidden = !this.#typing || this.showing;
  }

  /**
   * The view follows an answer until its start is at the top, and further only if the visitor scrolls to the end.
   * @param {() => HTMLElement} change returns the answer's new row
   */
  #grow(change) {
    const old = this.#box.firstElementChild;
    const holdsStart = isAtEnd() && (!old || offsetOf(old) > -3);
    if (holdsStart) showStart(change());
    else keepingPlace(change);
  }
}
