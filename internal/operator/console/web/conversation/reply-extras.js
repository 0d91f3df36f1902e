// What a message carries beside its text: files, choices and sources.
/** @import { Choice, Entry, Source } from "../types" */
import { h } from "../shared/dom.js";
import { webAddress } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { attachment, prose } from "../shared/message-content.js";
import { outsideLink } from "../shared/parts.js";

/** @param {Entry} entry */
export const hasExtras = ({ attachments, choices, sources }) => Boolean(attachments || choices || sources);

/** @param {Entry} entry @param {Entry[]} [entries] those in which a party may have chosen */
export function extras({ seq, attachments, choices, sources }, entries = []) {
  /** @param {Choice} choice */
  const isChosen = ({ id }) => entries.some((entry) => entry.choice?.seq === seq && entry.choice.id === id);
  return [
    attachments?.map(attachment),
    choices &&
      h(
        "ul.choices",
        { "aria-label": "Choices" },
        choices.map((offered) => choice(offered, isChosen(offered))),
      ),
    sources && h("div.sources", {}, h("span", {}, "Sources"), h("ul", {}, sources.map(source))),
  ];
}

/** The party's button, which is none here. @param {Choice} offered @param {boolean} chosen */
function choice({ label, url }, chosen) {
  const words = h("bdi", {}, prose(label));
  const address = webAddress(url);
  if (address) return h("li", { title: address }, outsideLink(address, words, icon("outside")));
  const mark = chosen && [icon("check"), h("span.unseen", {}, "Chosen: ")];
  return h("li", { class: chosen && "chosen" }, h("span", {}, mark, words));
}

/** @param {Source} cited */
function source({ title, url }) {
  const words = h("bdi", {}, prose(title));
  const address = webAddress(url);
  return h("li", { title: address }, address ? outsideLink(address, words) : words);
}
