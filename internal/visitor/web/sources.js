// Draws where an answer comes from.
import { icon, look, make, outsideLink, word } from "./page.js";
import { offsetOf, showStart } from "./scroll.js";
import { label } from "./text.js";

/** A longer list starts folded, or it would push the answer out of view. */
const MOST_UNFOLDED = 3;

/** @param {import("./types").Source[]} sources */
export function sourceList(sources) {
  const count = make("small", {}, sources.length.toLocaleString(look.language));
  const summary = make("summary", {}, make("bdi", {}, word("sources")), count, icon("fold"));
  const list = make("ol", {}, ...sources.map((source) => make("li", {}, entry(source))));
  const details = make("details", { className: "sources", open: sources.length <= MOST_UNFOLDED }, summary, list);
  // The conversation grows upward, so a long list would unfold with its start out of view.
  summary.addEventListener("click", () => requestAnimationFrame(() => offsetOf(details) < 0 && showStart(details)));
  return details;
}

/** Names the site beside the title, which could say anything. @param {import("./types").Source} source */
function entry({ title, url }) {
  if (!url) return make("span", {}, label(title));
  const link = outsideLink(url, {}, label(title));
  if (title !== url) link.append(make("small", { dir: "ltr" }, link.hostname.replace(/^www\./, "")));
  return link;
}
