// The agent's summary, which stands over the transcript for whoever takes over.
/** @import { Conversation, Entry } from "../types" */
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { plainText } from "../shared/message-content.js";
import { replyMarkup } from "./reply-markup.js";

/** @param {Conversation} c */
export const leadingSummary = (c) => (c.closed || c.handoff.state === "agent" ? undefined : c.summary);

/** It folds away once a person has answered. @param {Conversation} c @param {Entry[]} entries */
export function briefing(c, entries) {
  const summary = leadingSummary(c);
  if (!summary) return null;
  const note = entries.find((entry) => entry.seq === summary.seq);
  const answered = entries.some(
    ({ seq, kind, author }) => seq > summary.seq && kind === "message" && author.role === "operator",
  );
  const label = "The agent's summary";
  return h(
    "details.briefing",
    { key: summary.seq, open: c.handoff.state === "requested" || !answered },
    h("summary", {}, icon("agent"), h("strong", {}, label), h("span.hint", {}, "Only your team sees it"), icon("fold")),
    h(
      "div.briefing-text",
      { class: note?.html ? "markup" : "plain", role: "group", "aria-label": label, tabindex: 0 },
      note?.html ? replyMarkup(note, []) : plainText(summary.text),
    ),
  );
}
