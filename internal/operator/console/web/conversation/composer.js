// The box in which an operator writes a reply or a note.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Enclosure, Unsent, Writing } from "../types" */
import { reachNotice, replyRefusal } from "./reach.js";
import { h, isComposing, valueOf } from "../shared/dom.js";
import { attachButton, enclosureList } from "./enclosures.js";
import { focus } from "../shared/focus.js";
import { icon } from "../shared/icons.js";
import { Lookup } from "./lookup.js";
import { MarkdownPreview } from "./markdown-preview.js";
import { button, iconButton } from "../shared/parts.js";
import { completions, mentionOffers } from "../team/mentions.js";
import { ReplyPicker, withNames } from "./reply-picker.js";
import { heldByColleague } from "./standing.js";
import { toast } from "../shared/toasts.js";
import { isBlank } from "./writings.js";

/** The box lists more files than a message takes, so that the operator chooses which to remove. */
const mostListed = 20;

export class Composer {
  #picker;
  #preview;
  #lookup;
  /** The text is meant as it stands, even if it starts with a slash. It does not outlive the visit. */
  #literal = false;

  /**
   * @param {Shell} shell
   * @param {string} id the conversation's
   * @param {{send: (writing: Writing) => void, question: () => string, typed: () => void,
   *   names: () => Record<string, string>}} conversation question is the party's last
   */
  constructor(shell, id, { send, question, typed, names }) {
    this.shell = shell;
    this.id = id;
    this.send = send;
    this.typed = typed;
    this.#picker = new ReplyPicker(shell.draw, {
      search: () => this.#search(),
      insert: (text) => this.#insert(withNames(text, names())),
      keepAsText: () => {
        this.#literal = true;
        this.#write({});
      },
    });
    this.#preview = new MarkdownPreview(shell.draw);
    this.#lookup = new Lookup(shell, { question, insert: (text) => this.#insert(text) });
    shell.writings.dropIfEmpty(id);
  }

  get #writing() {
    return this.shell.writings.of(this.id);
  }

  /** @param {Partial<Writing>} change */
  #write(change) {
    this.shell.writings.change(this.id, change);
    focus("composer");
  }

  /** One line that starts with a slash looks for a saved reply, and is never sent, unless it was kept as text. */
  #search() {
    return this.#literal ? undefined : this.#writing.text.trim().match(/^\/(.*)$/)?.[1];
  }

  /** @param {string} saved */
  #insert(saved) {
    const before = this.#search() === undefined ? this.#writing.text.trimEnd() : "";
    this.#literal = true;
    this.#write({ text: [before, saved].filter(Boolean).join("\n") });
  }

  /** Takes back a message that has not been sent. @param {Unsent} unsent */
  takeBack = (unsent) => {
    this.shell.writings.giveBack(this.id, unsent);
    this.shell.outbox.remove(unsent);
    focus("composer");
  };

  /** For a key, which never turns what has been written into the other kind. @param {boolean} note */
  begin(note) {
    this.#write(isBlank(this.#writing) ? { note } : {});
  }

  /** @param {string} text */
  append = (text) => {
    const { text: before, note } = this.#writing;
    this.#write({ text: before + text, note: note && !isBlank(this.#writing) });
  };

  /** A file takes the place of a missing one of its name. @param {File[]} chosen */
  attach = (chosen) => {
    const store = this.shell.files;
    const names = chosen.map((file) => file.name);
    const kept = this.#writing.files.filter((file) => !store.lacks(file) || !names.includes(file.name));
    if (kept.length + chosen.length > mostListed) {
      toast("Nothing was attached: that is far more than the 5 files that a message takes.", { tone: "bad" });
      return;
    }
    this.#write({ files: [...kept, ...chosen.map((file) => store.hold(file))] });
  };

  /** @param {Enclosure} file */
  #detach = (file) => this.#write({ files: this.#writing.files.filter((other) => other.id !== file.id) });

  /** @param {Event} event */
  #type = (event) => {
    const text = valueOf(event);
    this.typed();
    this.#picker.restart();
    this.#literal &&= text.trim().length > 1;
    this.#write({ text });
  };

  /** @param {KeyboardEvent} event @param {Conversation | undefined} c */
  #press(event, c) {
    if (isComposing(event)) return;
    if (this.#picker.press(event.key)) return event.preventDefault();
    const [mention] = this.#mentions(c);
    if (mention && event.key === "Tab" && !event.shiftKey) {
      event.preventDefault();
      return this.#write({ text: mention.note });
    }
    // A touch keyboard has no Shift+Enter, so there Enter makes a new line.
    const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || matchMedia("(pointer: coarse)").matches);
    if (event.key !== "Enter" || !sends) return;
    event.preventDefault();
    if (this.#maySend(c)) this.#submit();
  }

  /** @param {Conversation | undefined} c */
  #mentions(c) {
    const { note, text } = this.#writing;
    return c && note ? completions(this.shell, c.channel, text) : [];
  }

  /** @param {Conversation | undefined} c */
  #maySend(c) {
    const writing = this.#writing;
    if (!c || isBlank(writing) || this.shell.files.objectionTo(writing.files)) return false;
    return writing.note || !replyRefusal(c);
  }

  #submit() {
    if (this.#search() !== undefined) {
      focus("composer");
      return this.#picker.chooseCurrent();
    }
    this.#picker.restart();
    this.send({ ...this.#writing, text: this.#writing.text.trim() });
    this.#literal = false;
    this.#write({ text: "", files: [] });
  }

  /** @param {Conversation | undefined} c */
  #hint(c) {
    if (!c || this.#writing.note || c.handoff.operator === this.shell.me || replyRefusal(c)) return "";
    if (c.closed) return "Replying reopens it";
    return heldByColleague(this.shell, c) ? "A colleague is answering" : "Replying takes over";
  }

  /** It is there before the conversation is, so that no key is lost. @param {Conversation | undefined} c */
  view(c) {
    const { text, note, files } = this.#writing;
    const objection = this.shell.files.objectionTo(files);
    /** @param {string} name @param {string} label @param {boolean} asNote */
    const tab = (name, label, asNote) =>
      h(
        "button",
        {
          type: "button",
          name,
          "aria-pressed": note === asNote,
          onclick: () => this.#write({ note: asNote }),
        },
        label,
      );
    const togglePicker = () => {
      this.#picker.toggle();
      focus("composer");
    };
    return h(
      "div.composer",
      { class: note && "noting", onkeydown: this.#lookup.press },
      this.#lookup.view(),
      this.#picker.view(),
      c && !note && reachNotice(c),
      !note && this.#preview.view(text),
      objection && h("p.composer-notice", { role: "alert" }, objection),
      mentionOffers(this.#mentions(c), (note) => this.#write({ text: note })),
      enclosureList(this.shell.files, files, this.#detach),
      h("textarea", {
        id: "composer",
        rows: 2,
        dir: "auto",
        value: text,
        "aria-label": note ? "Note" : "Reply",
        placeholder: note
          ? "Write a note that only your team sees; @ alerts a colleague"
          : "Write a reply, or / for saved replies",
        oninput: this.#type,
        onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event, c),
        ...this.#picker.fieldAttributes(),
      }),
      h(
        "div.composer-tools",
        {},
        h(
          "div.tabs",
          { role: "group", "aria-label": "What to write" },
          tab("reply", "Reply", false),
          tab("note", "Note", true),
        ),
        attachButton(this.attach),
        iconButton("bookmark", "Saved replies", togglePicker, { name: "saved" }),
        this.#lookup.button(),
        !note && this.#preview.button(() => this.#write({})), // a note is shown as it was written
        h("span.hint.clip", {}, this.#hint(c)),
        button([icon(note ? "lock" : "send"), h("span", {}, note ? "Add note" : "Send")], () => this.#submit(), {
          name: "send",
          class: "primary",
          disabled: !this.#maySend(c),
        }),
      ),
    );
  }
}
