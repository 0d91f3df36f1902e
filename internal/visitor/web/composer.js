// The box in which the visitor writes and picks files.
import { button, byId, explain, look, newId, setText, word } from "./page.js";
import { isolated, label } from "./text.js";

/** @typedef {import("./outbox.js").Attached} Attached */

/** @param {string[]} reasons with none, the last complaint is cleared */
export const complain = (...reasons) => setText("problem", reasons.join(" "));

/** @param {{ size: number }[]} files */
const fit = (files) =>
  files.length <= look.max_files && files.reduce((sum, file) => sum + file.size, 0) <= look.max_file_bytes;

export class Composer {
  /** @type {Attached[]} */
  files = [];
  #text = /** @type {HTMLTextAreaElement} */ (byId("text"));
  /** Files are read one choice after another, and a message waits for them. */
  #reading = Promise.resolve();
  #choices = 0;
  #tooLong = false;

  /**
   * @param {import("./shelf.js").Shelf} shelf
   * @param {{ send(text: string, files: Attached[]): boolean, changed(): void }} events send reports whether it took it
   */
  constructor(shelf, events) {
    this.shelf = shelf;
    this.events = events;
    this.#listenForFiles();
    this.#text.addEventListener("input", () => {
      if (this.#tooLong && !this.#isTooLong()) complain();
      this.#tooLong &&= this.#isTooLong();
      this.#draw();
    });
    this.#text.addEventListener("keydown", (event) => {
      // Safari ends a composition before its Enter arrives, and only the key code tells.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#submit();
    });
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  get text() {
    return this.#text.value.trim();
  }

  /** Brings back the draft that a change of page interrupted. */
  resume() {
    const { text, files } = this.shelf.draft;
    this.#text.value = text + this.#text.value;
    complain(...files.map((name) => explain("attach_again", isolated(name))));
    this.#draw();
  }

  /** @param {string} text */
  takeBack(text) {
    this.#text.value = `${text}\n${this.#text.value}`.trim();
    this.#draw();
  }

  #listenForFiles() {
    const picker = /** @type {HTMLInputElement} */ (byId("files"));
    byId("attach").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      this.#choose(picker.files);
      picker.value = "";
    });
    this.#text.addEventListener("paste", ({ clipboardData }) => {
      // Copied text often brings a picture of itself along.
      if (!clipboardData?.getData("text")) this.#choose(clipboardData?.files);
    });
    for (const name of /** @type {const} */ (["dragover", "drop"])) {
      document.addEventListener(name, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        if (name === "drop") this.#choose(event.dataTransfer.files);
      });
    }
  }

  /** @param {FileList | null} [picked] */
  #choose(picked) {
    if (!picked?.length || !look.max_files) return;
    const files = [...picked];
    this.#choices++;
    this.#reading = this.#reading.then(() => this.#attach(files)).finally(() => this.#choices--);
  }

  /** Copies the bytes now, so that nothing that later happens on the disk matters. @param {File[]} files */
  async #attach(files) {
    const problems = [];
    let full = false;
    for (const file of files) {
      const { name, type, size } = file;
      const fits = fit([...this.files, file]);
      const bytes = fits && (await file.arrayBuffer().catch(() => undefined));
      if (bytes) this.files.push({ key: newId(), name, type, size, bytes });
      else problems.push(explain(fits ? "file_unreadable" : "file_too_large", isolated(name)));
      full ||= !fits;
    }
    complain(...problems, ...(full ? [word("too_large")] : []));
    this.#drawFiles();
  }

  #isTooLong() {
    return look.max_chars > 0 && [...this.text].length > look.max_chars;
  }

  async #submit() {
    if (this.#choices) {
      await this.#reading;
      // The visitor has yet to see that a file was left out.
      if (byId("problem").textContent) return;
    }
    if (!this.text && !this.files.length) return;
    this.#tooLong = this.#isTooLong();
    if (this.#tooLong) return complain(explain("too_long"));
    if (!this.events.send(this.text, this.files)) return;
    this.#text.value = "";
    this.files = [];
    this.#drawFiles();
  }

  #drawFiles() {
    byId("chosen").replaceChildren(
      ...this.files.map((file) => {
        const chip = button("×", { className: "chip", ariaLabel: word("remove", { name: file.name }) }, () => {
          this.files = this.files.filter((other) => other !== file);
          complain();
          this.#drawFiles();
        });
        chip.prepend(label(file.name));
        return chip;
      }),
    );
    this.#draw();
    this.#text.focus();
  }

  #draw() {
    const box = this.#text;
    this.shelf.draft = { text: box.value, files: this.files.map((file) => file.name) };
    box.dir = box.value ? "auto" : document.dir;
    box.style.height = "auto";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
    byId("send").toggleAttribute("disabled", !this.text && !this.files.length);
    this.events.changed();
  }
}
