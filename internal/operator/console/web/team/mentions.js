// Offers colleagues' ids while one is being typed after an @ in a note.
/** @import { Shell } from "../shell/shell.js" */
import { h } from "../shared/dom.js";
import { folded } from "../shared/format.js";
import { button } from "../shared/parts.js";

const begun = /(?<=^|\s)@([\p{L}\p{N}_-]*)$/u;
const mostOffered = 5;

/**
 * Each colleague whom the end of a note may mean, with the note as choosing them leaves it.
 * @param {Shell} shell @param {string} channel @param {string} note
 */
export function completions(shell, channel, note) {
  const typed = note.match(begun)?.[1];
  if (typed === undefined) return [];
  /** @param {string} words */
  const fits = (words) => ` ${folded(words)}`.includes(` ${folded(typed)}`);
  return shell.team
    .on([channel])
    .filter(({ id, name }) => id !== shell.me && fits(`${id} ${name}`))
    .slice(0, mostOffered)
    .map(({ id, name }) => ({ id, name, note: note.replace(begun, `@${id} `) }));
}

/** @param {ReturnType<typeof completions>} offered @param {(note: string) => void} write */
export const mentionOffers = (offered, write) =>
  offered.length > 0 &&
  h(
    "div.mentions",
    { role: "group", "aria-label": "Colleagues to mention" },
    offered.map(({ id, name, note }, index) =>
      button([h("bdi", {}, name), index === 0 && h("kbd", { "aria-hidden": true }, "Tab")], () => write(note), {
        name: `mention-${id}`,
        class: "small",
      }),
    ),
  );
