// Files on their way out: how they come in by button, paste and drop, and how they are listed until they are sent.
/** @import { Props } from "../shared/dom.js" */
/** @import { FileStore } from "./file-store.js" */
/** @import { Enclosure } from "../types" */
import { h } from "../shared/dom.js";
import { size } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { fileName, prose } from "../shared/message-content.js";
import { iconButton } from "../shared/parts.js";

/** @param {FileStore} store @param {Enclosure[]} files @param {(file: Enclosure) => void} [remove] */
export function enclosureList(store, files, remove) {
  /** @param {Enclosure} file */
  const item = (file) => {
    const name = fileName(file);
    const thumbnail = store.thumbnailOf(file);
    const missing = store.lacks(file);
    return h(
      "li",
      { key: file.id, class: missing && "missing" },
      h("span.thumbnail", {}, thumbnail ? h("img", { src: thumbnail, alt: "" }) : icon(missing ? "warning" : "file")),
      h("bdi.clip", { title: name }, prose(name)),
      h("span.hint", {}, missing ? "Missing" : size(file.size)),
      remove && iconButton("cross", `Remove ${name}`, () => remove(file), { name: "detach", class: "small" }),
    );
  };
  return files.length > 0 && h("ul.enclosures", { "aria-label": "Attached files" }, files.map(item));
}

/** @param {(files: File[]) => void} attach */
export function attachButton(attach) {
  /** @param {Event} event */
  const onchange = (event) => {
    const input = /** @type {HTMLInputElement} */ (event.target);
    attach([...(input.files ?? [])]);
    input.value = ""; // so that the same file can be chosen again
  };
  return [
    iconButton("clip", "Attach files", () => document.getElementById("files")?.click(), { name: "attach" }),
    h("input", { id: "files", type: "file", multiple: true, hidden: true, onchange }),
  ];
}

/** Makes an element take the files that are dropped on it or pasted in it. */
export class DropZone {
  /** Files are being dragged over it. */
  hovered = false;

  /** @param {(files: File[]) => void} attach @param {() => void} changed */
  constructor(attach, changed) {
    this.attach = attach;
    this.changed = changed;
  }

  /** @returns {Props} */
  handlers() {
    const over = this.#over;
    return { ondragenter: over, ondragover: over, ondragleave: this.#leave, ondrop: this.#drop, onpaste: this.#paste };
  }

  /** @param {boolean} hovered */
  #hover(hovered) {
    if (hovered === this.hovered) return;
    this.hovered = hovered;
    this.changed();
  }

  /** @param {DragEvent} event */
  #over = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    this.#hover(true);
  };

  /** @param {DragEvent} event */
  #leave = ({ currentTarget, relatedTarget }) => {
    const zone = /** @type {Element} */ (currentTarget);
    if (!zone.contains(/** @type {Node | null} */ (relatedTarget))) this.#hover(false);
  };

  /** @param {DragEvent} event */
  #drop = (event) => {
    this.#hover(false);
    this.#take(event, event.dataTransfer);
  };

  /** @param {ClipboardEvent} event */
  #paste = (event) => {
    // Office programs copy a picture of the text beside the text.
    const isText = ["text/plain", "text/html"].every((type) => event.clipboardData?.types.includes(type));
    if (!isText) this.#take(event, event.clipboardData);
  };

  /** @param {Event} event @param {DataTransfer | null} data */
  #take(event, data) {
    if (!data?.files.length) return;
    event.preventDefault();
    this.attach([...data.files]);
  }
}
