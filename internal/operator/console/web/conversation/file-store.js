// The bytes of the files that an operator has attached. They stay in this tab's memory: what outlives
// a reload is only each file's name, so that the console can say which ones to attach again.
/** @import { Enclosure } from "../types" */
import { count, randomId, size } from "../shared/format.js";
import { isPicture } from "../shared/message-content.js";
import { isolated } from "../shared/parts.js";
import { toast } from "../shared/toasts.js";

const mostFiles = 5;
const mostBytes = 10 * 2 ** 20;

/** @param {Enclosure[]} files */
export const bytesIn = (files) => files.reduce((sum, file) => sum + file.size, 0);

export class FileStore {
  /** @type {Map<string, {bytes: Blob, thumbnail?: string}>} */
  #held = new Map();

  /** @param {() => Enclosure[]} inUse @param {() => void} changed */
  constructor(inUse, changed) {
    this.inUse = inUse;
    this.changed = changed;
  }

  /** Whether closing the tab would lose any. */
  get atRisk() {
    return this.#held.size > 0;
  }

  /** @param {File} file @returns {Enclosure} */
  hold(file) {
    const id = randomId();
    const fits = file.size <= mostBytes;
    this.#held.set(id, {
      bytes: file,
      thumbnail: fits && isPicture(file.type) ? URL.createObjectURL(file) : undefined,
    });
    if (fits) this.#copy(id, file);
    return { id, name: file.name, size: file.size };
  }

  /**
   * A file that changes on its disk can no longer be sent, and a retry must send the same bytes.
   * @param {string} id @param {File} file
   */
  async #copy(id, file) {
    try {
      const bytes = new Blob([await file.arrayBuffer()], { type: file.type });
      const held = this.#held.get(id);
      if (held) held.bytes = bytes;
    } catch {
      this.#drop(id);
      toast([isolated(file.name), " cannot be read. If it is a folder, attach its files."], { tone: "bad" });
      this.changed();
    }
  }

  /** @param {Enclosure} file */
  bytesOf = (file) => this.#held.get(file.id)?.bytes;

  /** @param {Enclosure} file */
  thumbnailOf = (file) => this.#held.get(file.id)?.thumbnail;

  /** @param {Enclosure} file */
  lacks = (file) => !this.#held.has(file.id);

  /** Says why one message cannot carry these files, if it cannot. @param {Enclosure[]} files */
  objectionTo(files) {
    if (files.some(this.lacks))
      return "Attach what is missing again, or remove it. A file does not survive a reload or reach another tab.";
    if (files.length > mostFiles)
      return `A message takes ${mostFiles} files. Remove ${count(files.length - mostFiles, "file")} to send it.`;
    const excess = bytesIn(files) - mostBytes;
    if (excess > 0)
      return `A message takes 10 MiB of files, and this is ${size(excess)} over. Remove a file to send it.`;
    return files.some((file) => !file.size) ? "An empty file cannot be sent. Remove it." : undefined;
  }

  /** Lets go of the files that no box and no unsent message has. */
  sweep() {
    const wanted = new Set(this.inUse().map((file) => file.id));
    for (const id of this.#held.keys()) if (!wanted.has(id)) this.#drop(id);
  }

  /** @param {string} id */
  #drop(id) {
    const thumbnail = this.#held.get(id)?.thumbnail;
    if (thumbnail) URL.revokeObjectURL(thumbnail);
    this.#held.delete(id);
  }
}
