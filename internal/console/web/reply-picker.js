// The list of saved replies that opens over the composer.
/** @import { SavedReply } from "./types" */
import { h } from "./dom.js";
import { Listing } from "./resource.js";
import { linkTo } from "./route.js";

export class ReplyPicker {
  #open = false;
  /** What follows the slash, or null if the button opened it. @type {string | null} */
  #words = null;
  #index = 0;
  /** @type {Listing<SavedReply>} */
  #replies;

  /** @param {() => void} draw @param {(text: string, searched: boolean) => void} insert */
  constructor(draw, insert) {
    this.draw = draw;
    this.insert = insert;
    this.#replies = new Listing("saved-replies", {}, draw);
  }

  /** A slash at the start opens it, and what follows narrows it. @param {string} text the composer's */
  follow(text) {
    if (text === "/" || (text.startsWith("/") && this.#open)) this.#show(text.slice(1));
    else this.close();
  }

  toggle() {
    if (this.#open) this.close();
    else this.#show(null);
    this.draw();
  }

  close() {
    this.#open = false;
  }

  /** @param {string | null} words */
  #show(words) {
    if (!this.#open) this.#replies.reload();
    [this.#open, this.#words, this.#index] = [true, words, 0];
  }

  #matches() {
    /** @param {string} text */
    const holds = (text) => text.toLowerCase().includes(this.#words?.toLowerCase() ?? "");
    const { items } = this.#replies;
    return this.#open ? [...items.filter((r) => holds(r.title)), ...items.filter((r) => !holds(r.title) && holds(r.text))] : [];
  }

  /** Reports whether it used the key. @param {string} key */
  press(key) {
    if (!this.#open) return false;
    const matches = this.#matches();
    if (key === "Escape") this.close();
    else if (key === "Enter") this.#choose(matches[this.#index]);
    else if (key === "ArrowDown") this.#index = Math.min(this.#index + 1, Math.max(0, matches.length - 1));
    else if (key === "ArrowUp") this.#index = Math.max(this.#index - 1, 0);
    else return false;
    this.draw();
    document.querySelector(".picker [aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    return true;
  }

  /** @param {SavedReply | undefined} reply */
  #choose(reply) {
    if (!reply) return; // a search that found nothing must not go out as a reply
    this.close();
    this.insert(reply.text, this.#words !== null);
  }

  fieldAttributes() {
    const active = this.#matches()[this.#index];
    return { "aria-controls": active && "picker", "aria-activedescendant": active?.id };
  }

  view() {
    if (!this.#open) return null;
    const matches = this.#matches();
    if (!matches.length) return h("p.picker.picker-empty", { role: "status", tabindex: -1 }, this.#absence());
    return h("ul.picker", { id: "picker", role: "listbox", "aria-label": "Saved replies", tabindex: 0 }, matches.map((reply, index) =>
      h("li", { key: reply.id, id: reply.id, role: "option", "aria-selected": index === this.#index, onclick: () => this.#choose(reply) },
        h("bdi.clip", {}, reply.title), h("bdi.clip.hint", {}, reply.text))));
  }

  #absence() {
    if (!this.#replies.value) return this.#replies.problem?.message ?? "Loading…";
    return ["No saved reply matches. ", h("a", { href: linkTo("saved-replies") }, "Add one"), ", or press Esc to write on."];
  }
}
