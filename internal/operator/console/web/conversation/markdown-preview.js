// The reply in the box as the gateway renders it, kept up while the operator types.
import { post } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { iconButton } from "../shared/parts.js";
import { Resource } from "../shared/resource.js";
import { replyMarkup } from "./reply-markup.js";

const typingPause = 150;

export class MarkdownPreview {
  #shown = false;
  #text = "";
  #timer = 0;
  /** @type {Resource<{html: string}>} */
  #rendered;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#rendered = new Resource(() => post("markdown", { text: this.#text }), changed);
  }

  /** @param {() => void} toggled */
  button(toggled) {
    const toggle = () => {
      this.#shown = !this.#shown;
      this.#follow("");
      toggled();
    };
    return iconButton("eye", "Preview the formatting", toggle, { name: "preview", "aria-pressed": this.#shown });
  }

  /** @param {string} text */
  #follow(text) {
    if (text === this.#text) return;
    this.#text = text;
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.#rendered.reload(), typingPause);
    else this.#rendered.value = this.#rendered.problem = undefined;
  }

  /** @param {string} text */
  view(text) {
    if (!this.#shown) return null;
    this.#follow(text.trim());
    return h("div.preview.markup", { role: "group", "aria-label": "Preview", tabindex: 0 }, this.#content());
  }

  #content() {
    const { value, problem } = this.#rendered;
    if (!this.#text) return h("p.hint", {}, "Write **bold**, _italic_, `code`, - lists or [links](https://…).");
    if (problem) return h("p.failure", {}, `There is no preview. ${problem.message}`);
    return value ? replyMarkup(value, []) : h("p.hint", {}, "…");
  }
}
