// The strip that says who answers, with the ways to change that.
/** @import { Child } from "../shared/dom.js" */
/** @import { IconName } from "../shared/icons.js" */
/** @import { Tone } from "../shared/parts.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */
import { h } from "../shared/dom.js";
import { capitalised } from "../shared/format.js";
import { handoffActions, releaseHeld } from "./handoff-actions.js";
import { icon } from "../shared/icons.js";
import { button, isolated } from "../shared/parts.js";
import { heldByColleague } from "./standing.js";

/** @param {Shell} shell @param {Conversation} c @param {import("./transcript.js").Transcript} transcript */
export function handoffBar(shell, c, transcript) {
  const [tone, mark, headline, detail] = describe(shell, c);
  const { takeOver, handBack, dismiss, reopen } = handoffActions(shell, c, transcript);
  return h(
    "div.handoff",
    { class: tone },
    icon(mark),
    h("p", { role: "status" }, h("strong", {}, headline), " ", h("span", {}, detail)),
    h(
      "div.handoff-actions",
      { changes: true },
      c.releasable && button("Release", () => releaseHeld(shell, c.id), { name: "release", title: "Have it answered" }),
      dismiss && button("Dismiss", dismiss, { name: "dismiss", title: "Dismiss the request (d)" }),
      reopen && button("Reopen", reopen, { name: "reopen" }),
      handBack && button("Hand back", handBack, { name: "handback", title: "Stop holding the conversation (h)" }),
      takeOver &&
        button("Take over", takeOver, {
          name: "takeover",
          title: "Take over (t)",
          class: c.handoff.state === "requested" && "primary",
        }),
    ),
  );
}

/** @param {Shell} shell @param {Conversation} c @returns {[Tone, IconName, Child, Child]} */
function describe(shell, c) {
  const channel = shell.channel(c.channel);
  const silence = channel?.agent === null ? "" : "The agent is silent.";
  if (c.banned) return ["bad", "ban", "Banned.", "New messages are refused."];
  if (c.opted_out_at) return ["bad", "ban", "Opted out.", "Nothing is sent, and the agent is silent."];
  if (c.closed) return ["neutral", "done", "Closed.", "The next message reopens it."];
  if (c.handoff.state === "requested")
    return ["warn", "hand", "Needs a person.", isolated(capitalised(c.handoff.reason ?? ""))];
  if (heldByColleague(shell, c)) return ["accent", "person", [isolated(shell.holderOf(c)), " is answering."], silence];
  if (c.handoff.state === "person" && c.waiting) return ["warn", "person", "Your turn.", silence];
  if (c.handoff.state === "person") return ["good", "person", "You are answering.", silence];
  if (c.releasable) return ["warn", "mail", "Held.", "It seems automatic, so nobody has answered it."];
  if (channel?.health === "suspended")
    return ["warn", "clock", "The channel is suspended.", "Turns and deliveries wait."];
  if (channel?.agent === null)
    return ["neutral", "agent", "The channel has no agent.", "The next message asks for a person."];
  return [
    "neutral",
    "agent",
    "The agent is answering.",
    channel?.mode === "approve" ? "Its replies wait for approval." : "",
  ];
}
