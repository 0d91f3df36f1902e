// Who is at this browser. All the site's tabs agree on that through its localStorage.
import { subjectOf } from "../identity.js";
import { Store, parse } from "./store.js";

/** @typedef {import("../types").Saved} Saved */

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Visitor {
  identity = "";
  /** @type {Saved} */
  saved = {};
  /** The storage's text when last seen. Where it is forbidden or full, `saved` lasts as long as the page. */
  #stored = "";
  /** The identity that another tab's sign-out ended, which counts again if the same user signs in there. */
  #ended = "";
  #store;

  /** @param {string} key @param {() => void} wiped hears that the site cleared its storage under a user */
  constructor(key, wiped) {
    this.#store = new Store(key);
    this.wiped = wiped;
    this.refresh();
  }

  /** Changes whenever nothing that is on the screen may stay there. */
  get mark() {
    const { generation, guest = 0 } = this.saved;
    return `${generation}/${this.identity ? `user:${subjectOf(this.identity)}` : `guest:${guest}`}`;
  }

  /** Whether there may be replies to count or words to send, even while the chat is closed. */
  get hasChat() {
    return Boolean(this.identity || this.saved.pass || this.saved.unsent);
  }

  /** Takes up what other tabs have done. A sign-out there, or another user, ends this tab's identity. */
  refresh() {
    const before = this.saved;
    try {
      const stored = this.#store.read();
      if (stored === this.#stored) return;
      this.#stored = stored;
      this.saved = parse(stored);
    } catch {}
    if (this.saved.generation === before.generation && this.saved.user === before.user) return;
    if (this.identity && !this.saved.generation) this.wiped();
    const last = this.identity || this.#ended;
    const goesOn = subjectOf(last) === this.saved.user;
    this.identity = goesOn ? last : "";
    this.#ended = goesOn ? "" : last;
  }

  /** @param {Saved} changes */
  save(changes) {
    this.saved = { ...this.saved, ...changes };
    this.saved.generation ??= newId();
    try {
      this.#stored = this.#store.write(this.saved);
    } catch {
      this.#forgetStored();
    }
  }

  /** Where the storage is full, what it holds must not outlive a change. */
  #forgetStored() {
    try {
      this.#store.clear();
      this.#stored = "";
    } catch {}
  }

  /** @param {string} identity */
  identify(identity) {
    this.refresh();
    const user = subjectOf(identity);
    const renews = user === subjectOf(this.identity);
    this.identity = identity;
    this.#ended = "";
    if (!user || renews) return;
    // The anonymous chat ends here, or it would show to whoever comes after this user has signed out.
    const guest = (this.saved.guest ?? 0) + 1;
    // What was left unsent since another user was here may be theirs.
    const firstGuest = (this.saved.user ?? user) === user ? this.saved.firstGuest : guest;
    this.save({ decision: newId(), user, guest, firstGuest, pass: undefined, read: undefined, unsent: undefined });
  }

  reset() {
    this.refresh();
    const { generation } = this.saved;
    this.identity = "";
    this.#ended = "";
    this.saved = {};
    // What was unsent is out of reach from now on, and the next frame deletes it.
    if (generation || this.#stored) this.save({ decision: newId(), unsent: true });
  }
}
