// Joins the site's page to the chat's frame. The loader fetches this once a chat is needed.
// A page may have been open since before an upgrade, so what this asks of the loader may only shrink.
import { Chat } from "./chat.js";
import { emit } from "./emit.js";
import { LeaveGuard } from "./leaving.js";

/**
 * @typedef {object} Loader
 * @property {URL} base
 * @property {string} title
 * @property {import("./visitor.js").Visitor} visitor
 * @property {import("./launcher.js").Launcher} launcher
 * @property {(byKey: boolean) => void} close
 */

/** A chat that was slow to load must not take the focus from a field of the site's. */
const isTyping = () => Boolean(document.activeElement?.matches("input, textarea, [contenteditable]"));

export class Bridge {
  #unread = 0;
  #refused = false;
  #guard = new LeaveGuard();
  /** Whose the frame is, and the token that it was last given. */
  #shown = { mark: "", token: "" };

  /** @param {Loader} loader */
  constructor({ base, title, visitor, launcher, close }) {
    this.visitor = visitor;
    this.launcher = launcher;
    this.close = close;
    this.chat = new Chat(new URL("frame", base), title, {
      place: (frame) => launcher.hold(frame),
      message: (message) => this.#hear(message),
      health: () => this.#draw(),
    });
  }

  /** @param {boolean} open @param {boolean} asked whether the visitor has just asked for the chat */
  follow(open, asked) {
    this.chat.open = open;
    if (asked) this.chat.hurry();
    this.#sync(asked);
  }

  /** Brings the frame and the button in line with who the visitor now is. */
  #sync(focus = false) {
    this.#clearIfChanged();
    const { chat, visitor } = this;
    if (!chat.frame && (chat.open || visitor.hasChat)) {
      if (!visitor.saved.generation) visitor.save({});
      chat.load();
    }
    const { identity, saved } = visitor;
    this.#shown = { mark: visitor.mark, token: saved.pass?.token ?? "" };
    this.#draw();
    if (focus && chat.health === "working") chat.frame?.focus();
    chat.tell({ open: chat.open, focus, identity, saved, page: location.origin + location.pathname });
  }

  /** Removing the frame needs no network, and leaves nothing of one person's for the next. */
  #clearIfChanged() {
    this.visitor.refresh();
    const { mark, identity, saved } = this.visitor;
    const lostPass = !identity && this.#shown.token && this.#shown.token !== saved.pass?.token;
    if (!this.chat.frame || (mark === this.#shown.mark && !lostPass)) return false;
    this.chat.remove();
    this.#guard.unsent = "none";
    // The site's listener may call back, so it runs once this change is complete.
    if (this.#unread) queueMicrotask(() => emit("unread", 0));
    this.#unread = 0;
    this.#refused = false;
    return true;
  }

  #draw() {
    this.launcher.draw(this.chat.open, this.#unread, this.chat.health, this.#refused);
  }

  /** @param {import("../types").ToLoader} message */
  #hear(message) {
    // A frame whose owner has gone meanwhile has no say.
    if (this.#clearIfChanged()) return this.#sync();
    switch (message.type) {
      case "ready":
        return this.#sync(this.chat.open && !message.again && !isTyping());
      case "close":
        return this.close(message.byKey);
      case "expired":
        return emit("expired");
      case "save":
        // Of two tabs that each got a pass, the first one's counts.
        if (!(message.saved.pass && this.visitor.saved.pass)) this.visitor.save(message.saved);
        return this.#sync();
      case "unsent":
        this.#guard.unsent = message.unsent;
        this.#refused = message.refused;
        return this.#draw();
      case "unread":
        this.#unread = message.count;
        this.#draw();
        return emit("unread", message.count);
    }
  }
}
