// A piece of the owner's documents, and where it is from.
/** @import { Child } from "../shared/dom.js" */
/** @import { Passage } from "../types" */
import { h } from "../shared/dom.js";
import { webAddress } from "../shared/format.js";
import { isolated, outsideLink } from "../shared/parts.js";

/** @param {Passage} passage */
export const passageName = ({ title, heading, path }) =>
  [...new Set([title, heading])].filter(Boolean).join(" › ") || path;

/** @param {Passage} passage @param {Child} mark */
export function passageHead(passage, mark) {
  const name = isolated(passageName(passage));
  const address = webAddress(passage.url);
  return h(
    "div.passage-head",
    {},
    address ? outsideLink(address, name) : name,
    mark,
    !passage.taught && h("bdi.hint", {}, passage.path),
  );
}

/** Returns Markdown, or nothing for a passage that is published nowhere. @param {Passage} passage */
export function passageLink(passage) {
  const label = passageName(passage).replace(/[\\[\]<>*`]/g, "\\$&");
  const address = webAddress(passage.url)?.replaceAll("(", "%28").replaceAll(")", "%29");
  return address && `[${label}](${address})`;
}
