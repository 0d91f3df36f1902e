// Who has a conversation, in words for an operator who is about to write into it.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */

/** @param {Shell} shell @param {Conversation} c */
export const heldByColleague = (shell, { handoff }) => handoff.state === "person" && handoff.operator !== shell.me;

/** What sending a reply of one's own would do. @param {Shell} shell @param {Conversation} c */
export function standing(shell, c) {
  if (c.opted_out_at) return "They have opted out.";
  if (c.replies_refused) return "The conversation is banned.";
  if (c.closed) return "The conversation was closed. Sending reopens it, with you answering.";
  if (heldByColleague(shell, c)) return `${shell.holderOf(c)} is answering. Sending takes it from them.`;
  if (c.handoff.state === "person") return "You are answering.";
  if (c.handoff.state === "requested") return "The conversation needs a person. Sending takes it over.";
  return "The agent is answering. Sending takes over and silences it.";
}
