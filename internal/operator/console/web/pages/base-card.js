// How the reading of a knowledge base went.
/** @import { Base } from "../types" */
import { h } from "../shared/dom.js";
import { count, number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { badge, facts, isolated, when } from "../shared/parts.js";

const states = /** @type {const} */ ({
  reading: ["accent", "Reading"],
  ready: ["good", "Ready"],
  failed: ["bad", "Failed"],
});

/** @param {Base} base */
export function baseCard(base) {
  const { id, state, error, embeddings, read_at } = base;
  const [tone, label] = states[state];
  const method = embeddings ? ["Searched by words, and by meaning with ", embeddings.model] : "Searched by words";
  const heading = h("div.heading", {}, h("h2.clip", {}, id), h("p.hint", {}, method));
  return h(
    "section.card.channel-card.base-card",
    { key: id },
    h("header", {}, h("span.channel-mark", {}, icon("book")), heading, badge(tone, label)),
    facts([
      ["Documents", number(base.documents)],
      ["Passages", number(base.passages)],
      ["Embedded", embeddings && number(embeddings.passages)],
      ["Left out", number(base.skipped_count)],
    ]),
    error && h("p.failure", {}, isolated(error)),
    error && read_at && h("p.hint", {}, "The last good reading is still in use."),
    embeddings?.error && h("p.failure", {}, "Searches go by words until embeddings work: ", isolated(embeddings.error)),
    leftOut(base),
    h("footer", {}, h("span.hint", {}, read_at ? ["Read ", when(read_at)] : "Not read yet")),
  );
}

/** @param {Base} base */
function leftOut({ skipped, skipped_count }) {
  if (!skipped_count) return null;
  const unlisted = skipped_count - skipped.length;
  const lines = skipped.map(({ path, reason }) => h("li", {}, h("code", {}, isolated(path)), " ", isolated(reason)));
  return h(
    "details.versions.left-out",
    {},
    h("summary", {}, "What was left out, and why", icon("fold")),
    h("ul", { tabindex: 0, "aria-label": "Left out" }, lines),
    unlisted > 0 && h("p.hint", {}, `And ${count(unlisted, "other")}.`),
  );
}
