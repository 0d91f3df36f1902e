// A message's text and files. Only code and bare addresses are set apart, so a link always shows where it leads.
/** @import { Child } from "./dom.js" */
/** @import { Attachment } from "./types" */
import { h } from "./dom.js";
import { size, webAddress } from "./format.js";
import { icon } from "./icons.js";
import { outsideLink } from "./parts.js";

const marked = /(```[^`]*```|`[^`\n]+`|https?:\/\/[!#-&(-;=?-Z^_a-~]*[\w/=#-])/;
const pictures = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** @param {string} text @returns {Child} */
export function richText(text) {
  return text.split(marked).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("```")) return h("code.block", {}, part.slice(3, -3).replace(/^\n|\n$/g, ""));
    return part.startsWith("`") ? h("code", {}, part.slice(1, -1)) : outsideLink(part, part);
  });
}

/** @param {Attachment} file */
export function attachment(file) {
  const address = file.id ? ownAddress(file) : webAddress(file.url);
  const label = [icon(file.error ? "warning" : "file"), h("bdi.clip", {}, file.name), h("span.hint", {}, file.error ?? (file.size ? size(file.size) : ""))];
  if (!address || file.error) return h("div.attachment", {}, h("span", {}, label));
  // Only the gateway's own files are shown: fetching a picture from elsewhere would tell its sender who looked.
  const shown = file.id && pictures.includes(file.content_type ?? "");
  return h("div.attachment", { class: shown && "picture" }, outsideLink(address, shown ? h("img", { src: address, alt: file.name }) : label));
}

/** The console may be reached under another name than public_url. @param {Attachment} file */
const ownAddress = ({ url = "" }) => url.match(/\/(files\/[^/]+)$/)?.[1];
