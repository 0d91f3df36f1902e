// Sends replies and notes in order, each under one id however often it is tried.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Entry, List, Unsent, Writing } from "../types" */
import { asProblem, call, conversationPath, get, post, usualTimeout } from "../shared/api.js";
import { bytesIn } from "./file-store.js";
import { partyName, randomId } from "../shared/format.js";
import { heldByColleague, standing } from "./standing.js";
import { scratch } from "../shared/storage.js";

const longestPause = 8_000;
/** In bytes a millisecond. An upload is given the time that it would take at this rate. */
const slowestUpload = 20;

/**
 * Whether the entry is that message, as far as the log shows.
 * @param {Entry} entry @param {Unsent} unsent @param {string} me
 */
export const isEntryOf = ({ seq, author, text, attachments = [] }, unsent, me) =>
  seq > unsent.afterSeq &&
  author.id === me &&
  text === unsent.text &&
  attachments.map((file) => file.size).join() === unsent.files.map((file) => file.size).join();

export class Outbox {
  /** @type {Unsent[]} */
  messages;
  /** The conversations whose messages are going out. An upload holds up only its own. @type {Set<string>} */
  #sending = new Set();
  /** Each hears of every change, until it reports that it has heard enough. @type {(() => boolean)[]} */
  #watchers = [];

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    /** @type {Unsent[]} */
    const kept = scratch.read(`outbox/${shell.me}`, []);
    this.messages = kept.map((message) => ({ ...message, files: message.files ?? [] }));
  }

  /** @param {string} conversation */
  of(conversation) {
    return this.messages.filter((message) => message.conversation === conversation);
  }

  /** Whether an earlier message of its conversation waits for the operator. @param {Unsent} message */
  isBehind(message) {
    const line = this.of(message.conversation);
    return line.slice(0, line.indexOf(message)).some((earlier) => earlier.refusal);
  }

  /** @param {Conversation} c @param {Writing & {seenSeq: number, confirm?: boolean}} writing */
  add(c, writing) {
    this.messages.push({
      id: randomId(),
      conversation: c.id,
      party: partyName(c),
      version: c.handoff.version,
      afterSeq: c.last_seq,
      ...writing,
    });
    this.resume();
  }

  /** Sends a refused message on the terms that the operator was shown. @param {Unsent} message */
  retry(message) {
    Object.assign(message, message.offer, { refusal: undefined, offer: undefined });
    this.resume();
  }

  /** @param {Unsent} message */
  remove(message) {
    this.messages = this.messages.filter((other) => other !== message);
    this.resume();
  }

  /**
   * Resolves to true once a conversation's messages have all gone, or to false once one is stuck.
   * @param {string} conversation
   */
  drained(conversation) {
    return new Promise((resolve) => {
      const look = () => {
        const line = this.of(conversation);
        const ended = !line.length || line.some((message) => message.refusal || message.retrying);
        if (ended) resolve(!line.length);
        return ended;
      };
      if (!look()) this.#watchers.push(look);
    });
  }

  clear() {
    this.messages = [];
    this.#save();
  }

  #save() {
    if (this.shell.ended.aborted) return;
    scratch.write(`outbox/${this.shell.me}`, this.messages.length ? this.messages : undefined);
    this.#watchers = this.#watchers.filter((look) => !look());
    this.shell.files.sweep();
    this.shell.draw();
  }

  /** @param {string} conversation */
  #next(conversation) {
    const [first] = this.of(conversation);
    return this.shell.ended.aborted || first?.refusal ? undefined : first;
  }

  resume() {
    this.#save();
    for (const { conversation } of this.messages) this.#drain(conversation);
  }

  /** @param {string} conversation */
  async #drain(conversation) {
    if (this.#sending.has(conversation)) return;
    this.#sending.add(conversation);
    let failures = 0;
    for (let message = this.#next(conversation); message; message = this.#next(conversation)) {
      await this.#attempt(message);
      this.#save();
      failures = message.retrying ? failures + 1 : 0;
      if (failures) await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, longestPause)));
    }
    this.#sending.delete(conversation);
  }

  /** @param {Unsent} message */
  async #attempt(message) {
    try {
      await this.#send(message);
      message.retrying = false;
    } catch (error) {
      const problem = asProblem(error);
      message.retrying = problem.passing || problem.status === 401; // the next session sends it
      if (!message.retrying) message.refusal = problem.message;
    }
  }

  /** @param {Unsent} message */
  async #send(message) {
    if (message.files.some(this.shell.files.lacks)) return this.#settleWithoutFiles(message);
    try {
      await this.#post(message);
    } catch (error) {
      if (!["version_conflict", "confirmation_required"].includes(asProblem(error).code)) throw error;
      return this.#reconsider(message);
    }
    await this.shell.refresh();
    this.remove(message);
  }

  /** @param {Unsent} message */
  #post({ conversation, id, text, files, note, confirm, version, seenSeq }) {
    const path = `${conversationPath(conversation)}/messages`;
    const terms = { note, confirm, expected_version: version, seen_seq: seenSeq };
    if (!files.length) return post(path, { id, text, ...terms });
    const form = new FormData();
    form.set("id", id);
    form.set("text", text);
    for (const [name, value] of Object.entries(terms)) if (value !== undefined) form.set(name, JSON.stringify(value));
    for (const file of files) form.append("file", /** @type {Blob} */ (this.shell.files.bytesOf(file)), file.name);
    return call("POST", path, form, { timeout: usualTimeout + Math.ceil(bytesIn(files) / slowestUpload) });
  }

  /** After a reload it cannot go again, but it may have arrived before. @param {Unsent} message */
  async #settleWithoutFiles(message) {
    /** @type {List<Entry>} */
    const since = await get(`${conversationPath(message.conversation)}/entries`, {
      after: message.afterSeq,
      limit: 500,
    });
    if (since.items.some((entry) => isEntryOf(entry, message, this.shell.me))) return this.remove(message);
    message.refusal = "Its files did not survive the reload. Edit it, and attach them again.";
  }

  /**
   * Catches up with a change of hands. If that matters, the message waits under the transcript for its writer's word.
   * @param {Unsent} message
   */
  async #reconsider(message) {
    const { shell } = this;
    /** @type {Conversation} */
    const c = await get(conversationPath(message.conversation));
    const { state, version, operator } = c.handoff;
    const harmless = operator === shell.me || (state === "requested" && version === message.version + 1);
    if (harmless) {
      message.version = version;
      return;
    }
    message.refusal = standing(shell, c);
    message.offer = { version, confirm: heldByColleague(shell, c) };
  }
}
