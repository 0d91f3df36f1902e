// Changes of who answers. Each sends the version and the last entry that the operator saw.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Transcript } from "./transcript.js" */
/** @import { Conversation } from "../types" */
import { asProblem, asSeen, conversationPath, get, post } from "../shared/api.js";
import { ask, checkbox } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { focus } from "../shared/focus.js";
import { count, partyName } from "../shared/format.js";
import { isolated } from "../shared/parts.js";
import { heldByColleague } from "./standing.js";
import { toast } from "../shared/toasts.js";

/**
 * The actions that the conversation's state allows. A key may be a stray one, so what it would end is asked first.
 * @param {Shell} shell @param {Conversation} c @param {Transcript} transcript
 * @returns {Record<"takeOver" | "handBack" | "dismiss" | "close" | "reopen", (() => Promise<void>) | undefined>}
 */
export function handoffActions(shell, c, transcript, { byKey = false } = {}) {
  const confirm = heldByColleague(shell, c);
  const { state, version } = c.handoff;
  const path = conversationPath(c.id);
  const unanswered = count(c.unanswered, "unanswered message");
  const colleague = confirm && h("p", {}, h("strong", {}, isolated(shell.holderOf(c))), " is answering it.");

  /**
   * @param {"handback" | "dismiss" | "close"} action
   * @param {{title: string, accept: string, warnings: Child[], plainly: string}} question
   *   plainly is said without warnings
   */
  async function end(action, { title, accept, warnings, plainly }) {
    const seen = asSeen(c, transcript.seenSeq); // before the question, during which more may arrive
    const body = [colleague, ...warnings].filter(Boolean);
    const answer =
      body.length || byKey
        ? await ask({ title, accept, body: body.length ? body : h("p", {}, plainly), enterAccepts: byKey })
        : new FormData();
    if (!answer) return false;
    const resume = !c.unanswered || answer.has("resume");
    try {
      return await post(`${path}/${action}`, { ...seen, confirm, resume });
    } catch (error) {
      if (asProblem(error).code === "new_messages") transcript.showEnd();
      throw error;
    }
  }

  async function takeOver() {
    if (confirm && !(await ask({ title: "Take it from a colleague?", body: colleague, accept: "Take over" }))) return;
    focus("composer"); // at once, or the next keys would be shortcuts
    await post(`${path}/takeover`, { expected_version: version, confirm });
  }

  /** @param {"handback" | "dismiss"} action @param {string} accept */
  function giveToAgent(action, accept) {
    const noAgent = shell.channel(c.channel)?.agent === null;
    const choice = noAgent
      ? h("p", {}, `This channel has no agent, so the record will say that you passed over ${unanswered}.`)
      : [
          checkbox("resume", `Let the agent answer the ${unanswered}`, true),
          h("p.hint", {}, "Otherwise the record will say that you passed over them."),
        ];
    return end(action, {
      title: `${accept}?`,
      accept,
      warnings: [c.unanswered > 0 && choice],
      plainly: noAgent ? "The next message asks for a person." : "The agent answers from here on.",
    });
  }

  const reopen = () =>
    shell.perform(async () => {
      /** @type {Conversation} */
      const now = await get(path);
      if (!now.closed)
        throw new Error("It has been reopened meanwhile, so the close was not undone. Take it over if it needs you.");
      return post(`${path}/reopen`);
    });

  async function close() {
    const losses = [
      state === "requested" && "ends the request for a person",
      c.unanswered > 0 && `passes over ${unanswered}`,
      c.drafts > 0 && `withdraws ${count(c.drafts, "draft")}`,
    ].filter((loss) => loss !== false);
    const warnings = [
      losses.length > 0 && h("p", {}, `Closing ${new Intl.ListFormat("en-GB").format(losses)}, on record.`),
    ];
    if (
      await end("close", {
        title: "Close the conversation?",
        accept: "Close",
        warnings,
        plainly: "The next message reopens it.",
      })
    ) {
      toast(["Closed: ", isolated(partyName(c))], { action: { label: "Undo", act: reopen } });
    }
  }

  /** @param {boolean} allowed @param {() => Promise<unknown>} action */
  const offered = (allowed, action) => (allowed ? () => shell.perform(action) : undefined);

  /**
   * Lets the operator's own replies go first, and then acts on the conversation as they left it.
   * @param {"handBack" | "dismiss" | "close"} name @param {boolean} allowed @param {() => Promise<unknown>} action
   */
  const ending = (name, allowed, action) =>
    offered(allowed && transcript.thread.value !== undefined, async () => {
      if (!shell.outbox.of(c.id).length) return action();
      if (!(await shell.outbox.drained(c.id)))
        throw new Error("A message of yours has not been sent, so nothing was done.");
      await transcript.thread.reload();
      const now = transcript.thread.value?.conversation;
      return now && handoffActions(shell, now, transcript, { byKey })[name]?.();
    });
  return {
    takeOver: offered(!c.replies_refused && (state !== "person" || confirm), takeOver),
    handBack: ending("handBack", state === "person", () => giveToAgent("handback", "Hand back")),
    dismiss: ending("dismiss", state === "requested", () => giveToAgent("dismiss", "Dismiss the request")),
    close: ending("close", !c.closed, close),
    reopen: c.closed && !c.banned ? reopen : undefined,
  };
}

/** @param {Shell} shell @param {string} id the conversation's */
export const releaseHeld = (shell, id) => shell.perform(() => post(`${conversationPath(id)}/release`), "Released");
