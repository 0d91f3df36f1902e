// Draws the conversation. Only HTML that the gateway rendered from Markdown is ever parsed.
import { Offer } from "./offer.js";
import { byId, explain, icon, look, make, word } from "./page.js";
import { sourceList } from "./sources.js";
import { directMarkup, directed, isolated, label } from "./text.js";

/** @typedef {import("./types").Item} Item */

/** Messages of one speaker within this time share a heading. */
const SAME_BREATH = 5 * 60_000;
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

/** @param {Item["author"]} author */
const nameOf = ({ role, name }) => (role === "party" ? word("you") : name || word(role));

/** @param {string} text @param {string} [html] */
export function bubble(text, html) {
  if (!html) return make("div", { className: "bubble plain", dir: "auto" }, ...directed(text));
  const element = make("div", { className: "bubble", innerHTML: html });
  directMarkup(element);
  for (const code of element.querySelectorAll("code")) code.dir = "ltr";
  for (const block of /** @type {Iterable<HTMLElement>} */ (element.children)) block.dir = "auto";
  for (const wide of element.querySelectorAll("pre, table")) wide.setAttribute("tabindex", "0");
  return element;
}

/** @param {number} bytes */
function size(bytes) {
  const [unit, amount] = bytes < 1e6 ? ["kilobyte", Math.ceil(bytes / 1e3)] : ["megabyte", bytes / 1e6];
  return amount.toLocaleString(look.language, { style: "unit", unit, maximumFractionDigits: 1 });
}

/** The gateway may be reached under another name than its public one. @param {string} url a file's */
const addressOf = (url) => `../../files/${url.split("/").pop()}`;

/** @param {import("./types").Attachment} file */
export function attachment({ name, url, error, content_type = "", size: bytes = 0 }) {
  if (error) return make("p", { className: "file broken", dir: "auto" }, explain("file_broken", isolated(name)));
  const caption = [label(name), make("small", {}, size(bytes))];
  if (!url) return make("p", { className: "file" }, ...caption);
  const link = { href: addressOf(url), target: "_blank", rel: "noopener" };
  if (!PICTURE.test(content_type)) return make("a", { ...link, className: "file" }, icon("save"), ...caption);
  return make("a", { ...link, className: "picture" }, make("img", { src: link.href, alt: name }));
}

/** @param {Item["author"]} author @param {string} [at] */
function heading(author, at) {
  const line = make(
    "p",
    { className: "who" },
    make("bdi", { className: author.role === "party" ? "unseen" : "" }, nameOf(author)),
  );
  if (author.role === "agent" && word("agent_mark"))
    line.append(make("span", { className: "mark" }, word("agent_mark")));
  if (author.role === "operator")
    line.prepend(make("span", { className: "initial", ariaHidden: "true" }, [...nameOf(author)][0] ?? ""));
  if (at) {
    const when = new Date(at);
    const day = when.toDateString() === new Date().toDateString() ? undefined : "medium";
    line.append(
      make("time", { dateTime: at }, when.toLocaleString(look.language, { dateStyle: day, timeStyle: "short" })),
    );
  }
  return line;
}

/** Gives a row's files their new links. A picture that has loaded stays, or the page would jump. */
function renewLinks(/** @type {HTMLElement} */ row, /** @type {Item} */ { attachments = [] }) {
  const links = attachments.flatMap(({ url, error }) => (url && !error ? addressOf(url) : []));
  row.querySelectorAll(":scope > a").forEach((link, i) => {
    link.setAttribute("href", links[i]);
    const picture = link.querySelector("img");
    if (picture && !picture.naturalWidth) picture.src = links[i];
  });
}

/** Returns what an item shows, but for its heading and its choices. @param {Item} item */
function content({ author, text, html, erased, attachments = [], sources }) {
  if (author.role === "system") return [make("p", { className: "notice", dir: "auto" }, ...directed(text))];
  if (erased) return [make("p", { className: "bubble erased", dir: "auto" }, word("erased"))];
  const words = text.trim() ? [bubble(text, html)] : [];
  return [...words, ...attachments.map(attachment), ...(sources ? [sourceList(sources)] : [])];
}

export class Transcript {
  /** @type {Item[]} */
  items = [];
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  /** @type {Map<number, Offer>} */
  #offers = new Map();

  /** @param {(item: Item, choice: import("./types").Choice) => void} press */
  constructor(press) {
    this.press = press;
    if (!look.greeting_html) return;
    byId("greeting").append(make("div", { className: "row agent" }, bubble("", look.greeting_html)));
  }

  /** @param {number} seq */
  has(seq) {
    return this.#rows.has(seq);
  }

  /** Returns an item's row as it would follow the last, without adding it. @param {Item} item */
  nextRow(item) {
    const { author, at } = item;
    const last = this.items.at(-1);
    const goesOn =
      last?.author.role === author.role &&
      nameOf(last.author) === nameOf(author) &&
      Date.parse(at) - Date.parse(last.at) < SAME_BREATH;
    const head = goesOn || author.role === "system" ? [] : [heading(author, at)];
    return make("div", { className: `row ${author.role}` }, ...head, ...content(item));
  }

  /** Returns the new item's row. @param {Item} item */
  add(item) {
    const row = this.nextRow(item);
    if (item.choices) {
      const offer = new Offer(item.choices, (choice) => this.press(item, choice));
      this.#offers.set(item.seq, offer);
      row.append(offer.element);
    }
    this.items.push(item);
    this.#rows.set(item.seq, row);
    byId("log").append(row);
    return row;
  }

  /** Takes an item that was read again. Only its links change, unless it has been erased. @param {Item} item */
  renew(item) {
    const row = this.rowOf(item.seq);
    if (!item.erased) return renewLinks(row, item);
    row.replaceChildren(...row.querySelectorAll(".who"), ...content(item));
    this.items = this.items.map((other) => (other.seq === item.seq ? item : other));
    this.#offers.delete(item.seq);
  }

  /** An offer is spent once the visitor has answered, in any way. @param {import("./types").Outgoing[]} letters */
  drawOffers(letters) {
    const answering = letters.some(({ route, state }) => route === "messages" && state !== "refused");
    const answered = this.items.findLast(({ author }) => author.role === "party")?.seq ?? 0;
    const presses = [...this.items, ...letters].flatMap(({ choice }) => choice ?? []);
    for (const [seq, offer] of this.#offers) {
      const chosen = presses.filter((press) => press.seq === seq).map(({ id }) => id);
      offer.draw(answering || seq < answered || chosen.length > 0, chosen);
    }
  }

  /** Returns an item as a screen reader should say it. @param {Item} item one that was added */
  spoken({ seq, author, text, attachments = [], choices }) {
    if (author.role === "system") return text;
    const words = this.rowOf(seq).querySelector(".bubble")?.textContent?.trim() ?? [];
    const offered = choices ? `${word("choices")}: ${choices.map((choice) => choice.label).join(", ")}` : [];
    return `${nameOf(author)}: ${[words, attachments.map(({ name }) => name), offered].flat().join("\n")}`;
  }

  clear() {
    this.items = [];
    this.#rows.clear();
    this.#offers.clear();
    byId("log").replaceChildren();
  }

  /** @param {number} seq of an item that was added */
  rowOf(seq) {
    return /** @type {HTMLElement} */ (this.#rows.get(seq));
  }
}
