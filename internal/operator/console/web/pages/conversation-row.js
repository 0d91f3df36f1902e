// One conversation in a queue.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Match } from "../types" */
import { isBlank } from "../conversation/writings.js";
import { h } from "../shared/dom.js";
import { age, count, partyName, soon } from "../shared/format.js";
import { channelLabel } from "../shared/layout.js";
import { prose } from "../shared/message-content.js";
import { avatar, badge, when } from "../shared/parts.js";
import { linkToList } from "../shared/route.js";

const speakers = { agent: "Agent: ", operator: "Team: ", party: "", system: "" };

/** @param {Shell} shell @param {Conversation} c @param {import("../shared/dom.js").Child} tick */
export function conversationRow(shell, c, tick) {
  return h(
    "li",
    { key: c.id },
    tick,
    h(
      "a.row",
      {
        id: c.id,
        href: linkToList(shell.route, c.id, c.match?.seq),
        class: c.waiting && "waits",
        "aria-current": c.id === shell.route.id ? "true" : null,
      },
      avatar(partyName(c)),
      h(
        "span.row-main",
        {},
        h("span.row-head", {}, h("bdi.row-name.clip", {}, partyName(c)), when(c.activity_at, age)),
        c.title && h("bdi.row-title.clip", {}, c.title),
        c.match ? snippet(c.match) : preview(c),
        c.tags.length > 0 && tags(c),
        h(
          "span.row-foot",
          {},
          channelLabel(shell, c.channel),
          unsentMark(shell, c.id),
          c.drafts > 0 && badge("accent", count(c.drafts, "draft")),
          assignee(shell, c),
          standing(shell, c),
        ),
      ),
    ),
  );
}

/** @param {Conversation} c */
const preview = ({ preview: last }) =>
  h(
    "span.row-preview.clip",
    {},
    last && speakers[last.role],
    h("bdi", {}, last ? prose(last.text || last.file || "No text") : "No message yet"),
  );

const tagsShown = 3;

/** @param {Conversation} c */
const tags = (c) =>
  h(
    "span.tags.row-tags",
    {},
    c.tags.slice(0, tagsShown).map((tag) => h("span.tag", {}, h("bdi.clip", {}, tag))),
    c.tags.length > tagsShown && h("span.tag", {}, `+${c.tags.length - tagsShown}`),
  );

/** Whoever has come already is named as the holder. @param {Shell} shell @param {Conversation} c */
function assignee(shell, c) {
  if (!c.assignee || c.closed || c.assignee === c.handoff.operator) return null;
  if (c.assignee === shell.me) return badge("accent", "For you");
  return badge("neutral", h("span.clip", {}, "For ", h("bdi", {}, shell.nameOf(c.assignee))));
}

/** @param {Match} match */
const snippet = (match) =>
  h(
    "span.row-preview.row-match",
    {},
    match.kind === "note" ? "Note: " : match.author && speakers[match.author.role],
    h(
      "bdi",
      {},
      match.snippet.map(({ text, hit }) => (hit ? h("mark", {}, text) : text)),
    ),
  );

/** @param {Shell} shell @param {string} id */
function unsentMark({ outbox, writings }, id) {
  if (outbox.of(id).some((message) => message.refusal || message.retrying)) return badge("bad", "Not sent");
  return !isBlank(writings.of(id)) && badge("neutral", unsentLabel(writings.of(id)));
}

/** @param {import("../types").Writing} writing */
export const unsentLabel = ({ text }) => (text.trim() ? "Unsent text" : "Unsent file");

/** @param {Shell} shell @param {Conversation} c */
function standing(shell, c) {
  const { banned, closed, handoff, releasable, waiting, snoozed_until, score } = c;
  if (banned) return badge("bad", "Banned");
  if (closed) return badge("neutral", score ? `Closed · ★ ${score}` : "Closed");
  if (snoozed_until) return badge("neutral", `Until ${soon(snoozed_until)}`);
  if (handoff.state === "requested")
    return badge("warn", age(handoff.since) === "now" ? "Needs a person" : `Waiting ${age(handoff.since)}`);
  if (handoff.state !== "person") return releasable && badge("neutral", "Held");
  if (handoff.operator !== shell.me) return badge("neutral", h("bdi.clip", {}, shell.holderOf(c)));
  return waiting ? badge("warn", "Your turn") : badge("good", "You");
}
