// Makes one attempt to get a letter to the gateway.
import { Outage, Refusal } from "./request.js";

/** @typedef {import("./types").Outgoing} Outgoing */
/** @typedef {import("./types").Upload} Upload */

/** A file is given up after breaking off this often while small requests got through. */
const MAX_BREAKS = 5;
/** An upload may stand still for this long, and as long again for each earlier break. */
const STANDSTILL = 45_000;

/** One file keeps its message from arriving. */
export class FileFault extends Error {
  /** @param {Upload} file @param {string} code the name of the string that says why */
  constructor(file, code) {
    super(code);
    this.file = file;
    this.code = code;
  }
}

/** @param {Upload[]} files */
const largest = (files) => files.reduce((a, b) => (b.size > a.size ? b : a));

export class Courier {
  /** @type {Map<string, number>} by the key of the file that gets the blame */
  #breaks = new Map();

  /** @param {import("./session.js").Session} session @param {import("./bytes.js").Bytes} bytes */
  constructor(session, bytes) {
    this.session = session;
    this.bytes = bytes;
  }

  /** @param {Outgoing} letter @param {AbortSignal} signal @param {(part: number) => void} progress */
  async deliver(letter, signal, progress) {
    const { id, route, text, choice, files, missing } = letter;
    const { page } = this.session;
    if (files.length) await this.#upload(letter, signal, progress);
    else if (route === "email") await this.session.post(route, { address: text });
    else await this.session.post(route, { id, text, page, choice, missing: missing.length ? missing : undefined });
  }

  /** @param {Outgoing} letter @param {AbortSignal} signal @param {(part: number) => void} progress */
  async #upload(letter, signal, progress) {
    const form = await this.#form(letter);
    const suspect = largest(letter.files);
    const breaks = this.#breaks.get(suspect.key) ?? 0;
    try {
      await this.session.upload("messages?whole=true", form, { signal, progress, patience: STANDSTILL * (breaks + 1) });
    } catch (error) {
      if (error instanceof Refusal && ["file_refused", "too_large"].includes(error.code)) {
        throw new FileFault(suspect, "file_refused");
      }
      // A line or a gateway that is down is no fault of the file's, however long it lasts.
      if (error instanceof Refusal || error instanceof Outage || signal.aborted) throw error;
      if (!(await this.session.reachable())) throw error;
      this.#breaks.set(suspect.key, (breaks + 1) % MAX_BREAKS);
      throw breaks + 1 < MAX_BREAKS ? error : new FileFault(suspect, "failed");
    }
  }

  /** @param {Outgoing} letter */
  async #form({ id, text, files, missing }) {
    const form = new FormData();
    for (const [name, value] of Object.entries({ id, text, page: this.session.page })) form.append(name, value);
    for (const name of missing) form.append("missing", name);
    for (const file of files) {
      const bytes = await this.bytes.get(file.key);
      if (!bytes) throw new FileFault(file, "attach_again");
      form.append("file", new Blob([bytes], { type: file.type }), file.name);
    }
    return form;
  }
}
