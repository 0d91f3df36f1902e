// The box in which an operator writes a reply or a note.
/** @import { Shell } from "./shell.js" */
/** @import { Conversation, Unsent } from "./types" */
import { focus, h, isComposing, valueOf } from "./dom.js";
import { confirmOverColleague, heldByColleague } from "./handoff-actions.js";
import { icon } from "./icons.js";
import { button, iconButton } from "./parts.js";
import { ReplyPicker } from "./reply-picker.js";
import { scratch } from "./storage.js";

export class Composer {
  #shelf;
  #writing;
  #picker;

  /** @param {Shell} shell @param {string} id the conversation's */
  constructor(shell, id) {
    this.shell = shell;
    this.#shelf = `writing/${shell.me}/${id}`;
    this.#writing = scratch.read(this.#shelf, { text: "", note: false });
    this.#picker = new ReplyPicker(shell.draw, (text, searched) => this.#append(text, searched ? "" : this.#writing.text));
  }

  /** @param {string} text @param {string} before */
  #append(text, before) {
    this.#write({ text: [before.trimEnd(), text].filter(Boolean).join("\n") });
    focus("composer");
  }

  /** Takes back a message that was refused. @param {Unsent} unsent */
  rewrite = (unsent) => {
    this.shell.outbox.remove(unsent);
    this.#writing.note ||= unsent.note; // what was meant as a note must never slip into a reply
    this.#append(unsent.text, this.#writing.text);
  };

  /** @param {boolean} note */
  begin(note) {
    this.#write({ note });
    focus("composer");
  }

  /** @param {{text?: string, note?: boolean}} change */
  #write(change) {
    Object.assign(this.#writing, change);
    scratch.write(this.#shelf, this.#writing.text ? this.#writing : undefined);
    this.shell.draw();
  }

  /** @param {Event} event */
  #type = (event) => {
    const text = valueOf(event);
    this.#picker.follow(text);
    this.#write({ text });
  };

  /** @param {KeyboardEvent} event @param {Conversation} c */
  #press(event, c) {
    if (isComposing(event)) return;
    if (this.#picker.press(event.key)) return event.preventDefault();
    // A touch keyboard has no Shift+Enter, so there Enter makes a new line.
    const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || matchMedia("(pointer: coarse)").matches);
    if (event.key !== "Enter" || !sends) return;
    event.preventDefault();
    this.#submit(c);
  }

  /** @param {Conversation} c */
  async #submit(c) {
    const { shell } = this;
    const [text, note] = [this.#writing.text.trim(), this.#writing.note];
    if (!text) return;
    const confirm = !note && heldByColleague(shell, c);
    if (confirm && !await confirmOverColleague(shell, c, "Your reply takes it from them.", "Take over and send")) return;
    this.#picker.close();
    this.#write({ text: "" });
    shell.outbox.add(c, { text, note, confirm });
    document.getElementById("transcript")?.scrollTo(0, 0); // it scrolls from its end
    focus("composer");
  }

  /** @param {Conversation} c */
  view(c) {
    const { text, note } = this.#writing;
    return h("div.composer", { class: note && "noting" }, this.#picker.view(),
      h("textarea", {
        id: "composer", rows: 2, dir: "auto", value: text, "aria-label": note ? "Note" : "Reply", ...this.#picker.fieldAttributes(),
        placeholder: note ? "Write a note that only your team sees" : "Write a reply, or / for saved replies",
        oninput: this.#type, onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event, c),
      }),
      h("div.composer-tools", {},
        h("div.tabs", { role: "group", "aria-label": "What to write" },
          h("button", { type: "button", name: "reply", "aria-pressed": !note, onclick: () => this.begin(false) }, "Reply"),
          h("button", { type: "button", name: "note", "aria-pressed": note, onclick: () => this.begin(true) }, "Note")),
        iconButton("bookmark", "Saved replies", () => {
          this.#picker.toggle();
          focus("composer");
        }, { name: "saved" }),
        h("span.hint.clip", {}, !note && c.handoff.operator !== this.shell.me && "Replying takes over"),
        button([icon(note ? "lock" : "send"), note ? "Add note" : "Send"], () => this.#submit(c), { name: "send", class: "primary", disabled: !text.trim() })));
  }
}
