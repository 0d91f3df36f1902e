// A message that was edited or deleted on its platform.
/** @import { Entry } from "../types" */
import { h } from "../shared/dom.js";
import { clock, count } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { plainText } from "../shared/message-content.js";
import { when } from "../shared/parts.js";

/** @param {Entry} entry */
export const isRevision = ({ kind }) => kind === "edit" || kind === "deletion";

/**
 * @typedef {object} History
 * @property {Entry} latest the entry that has the message's last text
 * @property {Entry[]} earlier those with the texts that no longer stand, oldest first
 * @property {boolean} deleted
 */

/** @param {Entry} message @param {Entry[]} entries @returns {History} */
export function historyOf(message, entries) {
  const revisions = entries.filter((entry) => entry.of === message.seq && isRevision(entry));
  const versions = [message, ...revisions.filter((entry) => entry.kind === "edit")];
  const deleted = revisions.some((entry) => entry.kind === "deletion");
  const earlier = (deleted ? versions : versions.slice(0, -1)).filter((version) => version.text);
  return { latest: versions[versions.length - 1], earlier, deleted };
}

/** @param {History} history @param {string[]} hits the words that a search matched, which it opens to show */
export function earlierVersions({ earlier, deleted }, hits) {
  if (!earlier.length) return null;
  const label = deleted ? "What it said" : `Edited · ${count(earlier.length, "earlier version")}`;
  /** @param {Entry} version */
  const item = ({ at, text }) => h("li.context", {}, when(at, clock), h("div.plain", {}, plainText(text, hits)));
  return h(
    "details.versions",
    { open: hits.length > 0 },
    h("summary", {}, label, icon("fold")),
    h("ul", {}, earlier.map(item)),
  );
}
