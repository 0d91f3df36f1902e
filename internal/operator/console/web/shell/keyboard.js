// Tells shortcuts from words that were typed outside the box, so that those arrive whole and where they were meant.
/** @import { Shell } from "./shell.js" */
import { closeDialogs } from "../shared/dialogs.js";
import { isComposing } from "../shared/dom.js";
import { isField } from "../shared/focus.js";
import { actionOf, wayTo } from "./shortcuts.js";
import { preferences } from "../shared/storage.js";
import { toast } from "../shared/toasts.js";

/** The letters of a word follow each other within this time. */
const wordGap = 600;
const secondKeyWithin = 1500;

/** @param {string} key */
const isCharacter = (key) => [...key].length === 1;

/**
 * A capital starts what follows a shortcut, and a repeated key is a repeated shortcut.
 * @param {string} first
 * @param {string} next
 */
const makeAWord = (first, next) => isCharacter(next) && next === next.toLowerCase() && next !== first;

export class Keyboard {
  /** The hand has come from the mouse, and is as likely to write as to give a command. */
  #afterClick = false;
  /** Such a hand's first letter, which waits to see whether a word follows. */
  #held = "";
  #timer = 0;
  /** The key that has just raised a question, which may yet turn out to begin a word. */
  #asking = "";
  /** When the last key was struck, which on a busy page is well before it arrives. The times below share its clock. */
  #struckAt = 0;
  #goingUntil = 0;
  #movedAt = -Infinity;
  #strayAt = -Infinity;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  listen() {
    const { ended: signal } = this.shell;
    addEventListener("keydown", (event) => this.#press(event), { signal });
    addEventListener(
      "pointerdown",
      () => {
        this.#takeHeld();
        this.#afterClick = true;
        this.#movedAt = -Infinity;
      },
      { signal },
    );
  }

  #takeHeld() {
    const held = this.#held;
    clearTimeout(this.#timer);
    this.#held = "";
    return held;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key } = event;
    if (
      event.defaultPrevented ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      key === "Shift" ||
      isComposing(event)
    )
      return;
    this.#struckAt = event.timeStamp;
    const afterClick = this.#afterClick;
    this.#afterClick = false;
    const held = this.#takeHeld();
    if (held && makeAWord(held, key)) return this.#write(event, held);
    if (held) this.#release(held);

    const asking = this.#asking;
    this.#asking = "";
    const place = /** @type {HTMLElement} */ (document.activeElement);
    if (document.querySelector("dialog")) {
      if (!asking || !isCharacter(key) || isField(place) || event.repeat) return;
      closeDialogs();
      return this.#write(event, asking);
    }
    if (isField(place) || place.matches("select")) return void (key === "Escape" && place.blur());
    if (key === "Escape" && this.shell.menuOpen) return this.shell.showMenu(false);
    if (isCharacter(key) && (!event.repeat || "jk".includes(key))) this.#character(event, afterClick);
  }

  /** @param {KeyboardEvent} event @param {boolean} afterClick */
  #character(event, afterClick) {
    const { key } = event;
    if (this.#struckAt - this.#strayAt < wordGap) return this.#refuse(event);
    if (key === " ") return;
    if (!preferences.read("shortcuts", true)) return this.#write(event, "");
    if (afterClick && this.shell.writer() && /[a-z]/.test(key)) {
      event.preventDefault();
      this.#held = key;
      this.#timer = setTimeout(() => this.#release(this.#takeHeld()), wordGap);
      return;
    }
    const begun = this.#struckAt < this.#goingUntil ? "g" : "";
    if (this.#command(key)) return event.preventDefault();
    // The shortcut that moved was a word's first letter, and the rest is not meant for this conversation.
    if (this.#struckAt - this.#movedAt < wordGap && key === key.toLowerCase()) {
      toast("That was taken as shortcuts. Choose the conversation, and press r to reply.", { tone: "warn" });
      return this.#refuse(event);
    }
    this.#write(event, begun);
  }

  /** @param {string} key one that no word followed */
  #release(key) {
    if (!this.#command(key)) this.shell.writer()?.(key);
  }

  /** Reports whether the key is a shortcut here. @param {string} key */
  #command(key) {
    const { shell } = this;
    const going = this.#struckAt < this.#goingUntil;
    this.#goingUntil = key === "g" && !going ? performance.now() + secondKeyWithin : 0;
    if (this.#goingUntil) return true;
    const act = going ? wayTo(shell, key) : actionOf(shell, key);
    if (!act) return false;
    const { route } = shell;
    act();
    if (shell.route !== route) this.#movedAt = performance.now();
    if (document.querySelector("dialog") && key !== "?") this.#asking = key;
    return true;
  }

  /** @param {KeyboardEvent} event */
  #refuse(event) {
    event.preventDefault();
    this.#strayAt = performance.now();
  }

  /** @param {KeyboardEvent} event @param {string} before */
  #write(event, before) {
    const write = this.shell.writer();
    if (!write) return;
    event.preventDefault();
    write(before + event.key);
  }
}
