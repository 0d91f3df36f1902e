// Changes of who answers. Each sends the version that the operator saw.
/** @import { Child } from "./dom.js" */
/** @import { Shell } from "./shell.js" */
/** @import { Conversation } from "./types" */
import { conversationPath, post } from "./api.js";
import { ask, checkbox } from "./dialogs.js";
import { focus, h } from "./dom.js";
import { count } from "./format.js";
import { isolated } from "./parts.js";

/** @param {Shell} shell @param {Conversation} c */
export const heldByColleague = (shell, { handoff }) => handoff.state === "person" && handoff.operator !== shell.me;

/** @param {Shell} shell @param {Conversation} c @param {Child} consequence @param {string} accept */
export const confirmOverColleague = (shell, c, consequence, accept) => ask({
  title: "A colleague has this conversation",
  body: h("p", {}, h("strong", {}, isolated(shell.nameOf(c.handoff.operator))), " is answering it. ", consequence),
  accept,
});

/** The actions that the conversation's state allows. @param {Shell} shell @param {Conversation} c */
export function handoffActions(shell, c) {
  const confirm = heldByColleague(shell, c);
  const { state, version } = c.handoff;
  /** @param {string} action @param {boolean} [resume] */
  const change = (action, resume) => post(`${conversationPath(c.id)}/${action}`, { expected_version: version, confirm, resume });
  const unanswered = count(c.unanswered, "unanswered message");

  async function takeOver() {
    if (confirm && !await confirmOverColleague(shell, c, "Take it from them?", "Take over")) return;
    await change("takeover");
    focus("composer");
  }

  /** @param {"handback" | "dismiss"} action @param {string} label */
  async function giveToAgent(action, label) {
    if (confirm && !await confirmOverColleague(shell, c, "Hand it back to the agent all the same?", label)) return false;
    if (!c.unanswered) return change(action);
    const answer = await ask({
      title: label, accept: label,
      body: shell.channel(c.channel)?.agent === null
        ? h("p", {}, `This channel has no agent, so the record will say that you passed over ${unanswered}.`)
        : [checkbox("resume", `Let the agent answer the ${unanswered}`, true), h("p.hint", {}, "Otherwise the record will say that you passed over them.")],
    });
    return answer && change(action, answer.has("resume"));
  }

  async function close() {
    if (confirm && !await confirmOverColleague(shell, c, "Close it all the same?", "Close")) return false;
    const losses = [c.unanswered && `passes over ${unanswered}`, c.drafts && `withdraws ${count(c.drafts, "draft")}`].filter(Boolean);
    const agreed = !losses.length || await ask({ title: "Close the conversation?", body: h("p", {}, `Closing ${losses.join(" and ")}, on record.`), accept: "Close" });
    return agreed && change("close");
  }

  return {
    takeOver: state !== "person" || confirm ? () => shell.perform(takeOver) : undefined,
    handBack: state === "person" ? () => shell.perform(() => giveToAgent("handback", "Hand back")) : undefined,
    dismiss: state === "requested" ? () => shell.perform(() => giveToAgent("dismiss", "Dismiss the request")) : undefined,
    close: c.closed ? undefined : () => shell.perform(close),
  };
}
