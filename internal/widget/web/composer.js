// The box in which the visitor writes and picks files.
import { byId, complain, keep, look, make, recall, word } from "./page.js";

export class Composer {
  /** @type {File[]} */
  #files = [];
  #text = /** @type {HTMLTextAreaElement} */ (byId("text"));

  /** @param {(text: string, files: File[]) => void} send */
  constructor(send) {
    this.send = send;
    const picker = /** @type {HTMLInputElement} */ (byId("files"));
    byId("attach").onclick = () => picker.click();
    picker.onchange = () => {
      this.#choose(picker.files);
      picker.value = "";
    };
    this.#text.onpaste = ({ clipboardData }) => {
      // Copied text often brings a picture of itself along.
      if (!clipboardData?.getData("text")) this.#choose(clipboardData?.files);
    };
    document.ondragover = document.ondrop = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") this.#choose(event.dataTransfer.files);
    };
    this.#text.oninput = () => this.#draw();
    this.#text.onkeydown = (event) => {
      // Safari ends a composition before its Enter arrives, and only the key code tells.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#submit();
    };
    byId("composer").onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
  }

  /** Brings back the draft that a reload interrupted. */
  resume() {
    this.#text.value ||= recall("draft");
    this.#draw();
  }

  /** @param {FileList | null} [picked] */
  #choose(picked) {
    if (!picked?.length || !look.max_files) return;
    const files = [...this.#files, ...picked];
    if (files.length > look.max_files || files.reduce((sum, file) => sum + file.size, 0) > look.max_file_bytes) return complain("too_large");
    complain();
    this.#setFiles(files);
  }

  /** @param {File[]} files */
  #setFiles(files) {
    this.#files = files;
    byId("chosen").replaceChildren(...files.map((file) => make("button", {
      type: "button", className: "chip", ariaLabel: word("remove", { name: file.name }),
      onclick: () => this.#setFiles(files.filter((other) => other !== file)),
    }, make("bdi", {}, file.name), "×")));
    this.#draw();
    this.#text.focus();
  }

  #submit() {
    const text = this.#text.value.trim();
    if (!text && !this.#files.length) return;
    if (look.max_chars && [...text].length > look.max_chars) return complain("too_long");
    this.send(text, this.#files);
    this.#text.value = "";
    this.#setFiles([]);
  }

  #draw() {
    const box = this.#text;
    keep("draft", box.value);
    box.dir = box.value ? "auto" : document.dir;
    box.style.height = "auto";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
    byId("send").toggleAttribute("disabled", !box.value.trim() && !this.#files.length);
  }
}
