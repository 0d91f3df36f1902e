// A message's text, context and files.
/** @import { Child } from "./dom.js" */
/** @import { Attachment, Excerpt } from "../types" */
import { hasRightToLeft, splitRuns } from "../direction.js";
import { h } from "./dom.js";
import { size, webAddress } from "./format.js";
import { icon } from "./icons.js";
import { isolated, outsideLink } from "./parts.js";

const setApart = /(```[^`]*```|`[^`\n]+`|https?:\/\/[!#-&(-;=?-Z^_a-~]*[\w/=#-])/;
const pictures = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** @param {string} text @param {string[]} hits the words that a search matched @returns {Child} */
export function marked(text, hits) {
  if (!hits.length) return text;
  const patterns = hits.map((hit) => hit.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"));
  const anyHit = new RegExp(`(${patterns.sort((a, b) => b.length - a.length).join("|")})`);
  return text.split(anyHit).map((part, index) => (index % 2 ? h("mark", {}, part) : part));
}

/** Even isolated, groups of Arabic digits run right to left. @param {string} text @param {string[]} hits */
const leftToRight = (text, hits) => h(hasRightToLeft(text) ? "bdi" : "bdo", { dir: "ltr" }, marked(text, hits));

/**
 * Words in which numbers, paths and addresses keep their own direction.
 * @param {string} text
 * @param {string[]} [hits]
 */
export const prose = (text, hits = []) =>
  splitRuns(text).map((run) => (run.ltr ? leftToRight(run.text, hits) : marked(run.text, hits)));

/**
 * Text as it was written. Only code and bare addresses are set apart, so a link always shows where it leads.
 * @param {string} text @param {string[]} [hits] @returns {Child}
 */
export function plainText(text, hits = []) {
  return text.split(setApart).map((part, index) => {
    if (index % 2 === 0) return prose(part, hits);
    if (part.startsWith("```")) return h("code.block", {}, marked(part.slice(3, -3).replace(/^\n|\n$/g, ""), hits));
    if (part.startsWith("`")) return h("code", {}, marked(part.slice(1, -1), hits));
    return outsideLink(part, leftToRight(part, hits));
  });
}

const excerptLabels = {
  quote: ["In reply to", "In reply to"],
  forward: ["Forwarded", "Forwarded from"],
  embed: ["Embedded", "Embedded from"],
  signature: ["Signature", "Signature of"],
};

/** Something that a message quotes, forwards or embeds. @param {Excerpt} excerpt @param {string[]} hits */
export function contextExcerpt({ kind, author, title, url, text = "" }, hits) {
  const [alone, beforeAuthor] = excerptLabels[kind] ?? excerptLabels.embed;
  const isLong = text.length > 400 || text.split("\n").length > 6;
  const scrolls = isLong ? { class: "long", tabindex: 0, role: "group", "aria-label": alone } : {};
  return h(
    "div.context",
    {},
    h("p.hint", {}, author ? [beforeAuthor, " ", isolated(author)] : alone),
    title && h("p.plain", {}, h("strong", {}, prose(title, hits))),
    url && h("p.plain", {}, plainText(url, hits)),
    text && h("div.plain", scrolls, plainText(text, hits)),
  );
}

/** @param {string} [type] */
export const isPicture = (type = "") => pictures.includes(type);

/** @param {string} [type] */
const isSound = (type = "") => type.startsWith("audio/");

/** Leaves out the characters that could disguise its ending. @param {{name: string}} file */
export const fileName = ({ name }) => name.replace(/\p{Bidi_Control}/gu, "");

/** @param {Attachment} file */
export function attachment(file) {
  const address = file.id ? ownAddress(file) : webAddress(file.url);
  const name = fileName(file);
  const label = [
    icon(file.error ? "warning" : "file"),
    h("bdi.clip", {}, prose(name)),
    h("span.hint", {}, file.error ?? (file.size ? size(file.size) : "")),
  ];
  if (!address || file.error) return h("div.attachment", {}, h("span", {}, label));
  // Only the gateway's own files are shown: fetching a picture from elsewhere would tell its sender who looked.
  const shown = file.id && isPicture(file.content_type);
  return h(
    "div.attachment",
    { class: shown && "picture" },
    outsideLink(address, shown ? h("img", { src: address, alt: name }) : label),
    file.id &&
      isSound(file.content_type) &&
      h("audio", { src: address, controls: true, preload: "none", "aria-label": name }),
  );
}

/** The console may be reached under another name than public_url. @param {Attachment} file */
const ownAddress = ({ url = "" }) => url.match(/\/(files\/[^/]+)$/)?.[1];
