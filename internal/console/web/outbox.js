// Sends replies and notes in order, each under one id however often it is tried.
/** @import { Shell } from "./shell.js" */
/** @import { Conversation, Unsent } from "./types" */
import { asProblem, conversationPath, get, post } from "./api.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { partyName } from "./format.js";
import { confirmOverColleague, heldByColleague } from "./handoff-actions.js";
import { isolated } from "./parts.js";
import { scratch } from "./storage.js";
import { toast } from "./toasts.js";

const longestPause = 8_000;

export class Outbox {
  /** @type {Unsent[]} */
  #messages;
  #sending = false;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#messages = scratch.read(`outbox/${shell.me}`, []);
    addEventListener("beforeunload", (event) => this.#messages.some((m) => m.retrying) && event.preventDefault(), { signal: shell.ended });
  }

  /** @param {string} conversation */
  of(conversation) {
    return this.#messages.filter((message) => message.conversation === conversation);
  }

  /** @param {Conversation} c @param {{text: string, note: boolean, confirm: boolean}} writing */
  add(c, writing) {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-"); // plain HTTP has no randomUUID
    this.#messages.push({ id, conversation: c.id, version: c.handoff.version, afterSeq: c.last_seq, ...writing });
    this.resume();
  }

  /** @param {Unsent} message */
  retry(message) {
    message.refusal = undefined;
    this.resume();
  }

  /** @param {Unsent} message */
  remove(message) {
    this.#messages = this.#messages.filter((other) => other !== message);
    this.#save();
  }

  #save() {
    if (this.shell.ended.aborted) return;
    scratch.write(`outbox/${this.shell.me}`, this.#messages);
    this.shell.draw();
  }

  async resume() {
    this.#save();
    if (this.#sending) return;
    this.#sending = true;
    for (let message, failures = 0; !this.shell.ended.aborted && (message = this.#messages.find((m) => !m.refusal));) {
      await this.#attempt(message);
      this.#save();
      failures = message.retrying ? failures + 1 : 0;
      if (failures) await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures, longestPause)));
    }
    this.#sending = false;
  }

  /** @param {Unsent} message */
  async #attempt(message) {
    try {
      await this.#send(message);
      message.retrying = false;
    } catch (error) {
      const problem = asProblem(error);
      message.retrying = problem.passing || problem.status === 401; // the next session sends it
      if (message.retrying) return;
      message.refusal = problem.message;
      if (this.shell.route.id !== message.conversation) toast(`A message was not sent: ${problem.message}`, "bad");
    }
  }

  /** @param {Unsent} message */
  async #send(message) {
    const { id, text, note, confirm, version } = message;
    try {
      await post(`${conversationPath(message.conversation)}/messages`, { id, text, note, confirm, expected_version: version });
    } catch (error) {
      if (!["version_conflict", "confirmation_required"].includes(asProblem(error).code)) throw error;
      return this.#reconsider(message);
    }
    await this.shell.refresh();
    this.remove(message);
  }

  /** Catches up with a handoff that the writer had not seen, and asks them if it matters. @param {Unsent} message */
  async #reconsider(message) {
    const { shell } = this;
    /** @type {Conversation} */
    const c = await get(conversationPath(message.conversation));
    await shell.refresh();
    const { state, version, operator } = c.handoff;
    const harmless = operator === shell.me || (state === "requested" && version === message.version + 1);
    const question = ["Your reply to ", isolated(partyName(c)), " was written before that. Send it all the same?"];
    const agreed = harmless || await (heldByColleague(shell, c)
      ? confirmOverColleague(shell, c, question, "Take over and send")
      : ask({ title: "The conversation has moved on", body: h("p", {}, c.closed ? "It was closed. " : "It changed hands. ", question), accept: "Send" }));
    if (!agreed) message.refusal = "The conversation changed while you were writing.";
    else Object.assign(message, { version, confirm: heldByColleague(shell, c) });
  }
}
