// One conversation's assignee, tags and snooze.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Transcript } from "../conversation/transcript.js" */
/** @import { Conversation } from "../types" */
import { call, conversationPath, post } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { moment } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { button, iconButton } from "../shared/parts.js";
import { askTag, askUntil, askWho } from "./triage-questions.js";

/** @param {Shell} shell @param {Conversation} c @param {Transcript} transcript */
export function triageActions(shell, c, transcript) {
  const path = conversationPath(c.id);
  /** @param {string} method @param {string} tag */
  const changeTag = (method, tag) => call(method, `${path}/tags/${encodeURIComponent(tag)}`);
  function snooze() {
    const expected_seq = transcript.seenSeq; // before the question, during which more may arrive
    return shell.perform(() => askUntil((until) => post(`${path}/snooze`, { until, expected_seq })), "Snoozed");
  }
  return {
    assign: () => shell.perform(() => askWho(shell, [c], (operator) => post(`${path}/assign`, { operator }))),
    tag: () => shell.perform(() => askTag(shell, "Add", (tag) => changeTag("PUT", tag))),
    untag: (/** @type {string} */ tag) => shell.perform(() => changeTag("DELETE", tag).then(() => shell.team.reload())),
    snooze: c.closed ? undefined : snooze,
    wake: () => shell.perform(() => post(`${path}/snooze`, { until: null })),
  };
}

/** @param {Shell} shell @param {Conversation} c @param {Transcript} transcript */
export function triageBar(shell, c, transcript) {
  const { assign, tag, untag, snooze, wake } = triageActions(shell, c, transcript);
  const look = { changes: true, class: "quiet small" };
  const assignee = c.assignee && (c.assignee === shell.me ? "you" : shell.nameOf(c.assignee));
  /** @param {string} name */
  const chip = (name) =>
    h(
      "li.tag",
      { key: name },
      h("bdi.clip", {}, name),
      iconButton("cross", `Remove the tag ${name}`, () => untag(name), {
        name: "untag",
        changes: true,
        class: "small",
      }),
    );
  return h(
    "div.triage",
    { role: "group", "aria-label": "Assignee, tags and snooze" },
    shell.readOnly && assignee && h("span.badge", {}, h("bdi.clip", {}, `Assigned to ${assignee}`)),
    button([icon("assign"), h("bdi.clip", {}, assignee ? `Assigned to ${assignee}` : "Assign")], assign, {
      name: "assign",
      title: "Assign (w)",
      ...look,
    }),
    c.snoozed_until
      ? [
          h("span.badge.accent.snoozed", {}, `Snoozed until ${moment(c.snoozed_until)}`),
          button("Bring back", wake, { name: "unsnooze", ...look }),
        ]
      : snooze && button([icon("clock"), "Snooze"], snooze, { name: "snooze", title: "Snooze (s)", ...look }),
    button([icon("tag"), "Tag"], tag, { name: "tag", title: "Add a tag (l)", ...look }),
    c.tags.length > 0 && h("ul.tags", {}, c.tags.map(chip)),
  );
}
