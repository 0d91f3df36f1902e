// Lists the controls that a page offers, one of each kind.
import { nextFrame, spotOf } from "./aim.js";
import { allElements, describe, isEnabled, isVisible, labelsOf, lineage, wordsOf } from "./elements.js";

const operable = `a[href], button, summary, select, [role=option], [role=button],
  input:is([type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=file])`;
const harmless = `summary, select, [type=checkbox], [type=radio], [role=option],
  [aria-expanded], [aria-haspopup], [aria-pressed]`;
const lastControlKey = Symbol.for("browsertest.lastControl");
const choiceStates = ["aria-pressed", "aria-selected"];

/** Controls are operated in this order, since the later ones tend to take others away. */
const ranks = { link: 0, harmless: 1, button: 2, answer: 3, last: 4 };

/** @typedef {{leave: string[] | null, last: string[] | null}} Options */

/** @param {Options} options */
export async function survey(options) {
  await new Promise((resolve) => setTimeout(resolve)); // a frame can come before the hashchange of a new address
  await nextFrame();
  /** @type {Map<string, ReturnType<typeof portray>>} */
  const found = new Map();
  for (const element of offered(options)) {
    const { key } = identify(element);
    if (found.get(key)?.obstacle === "") continue;
    const control = portray(element, options);
    if (!control.obstacle || !isPutAway(element)) found.set(key, control);
  }
  const loading = document.readyState !== "complete";
  return { address: location.href, loading, modal: Boolean(topModal()), controls: [...found.values()] };
}

/** One press asks many times, so the last answer stands while it is right.
 * @param {string} key @param {Options} options */
export function controlFor(key, options) {
  /** @type {Element | undefined} */
  const last = Reflect.get(window, lastControlKey);
  if (last && isOffered(last, options) && identify(last).key === key && !spotOf(last).obstacle) return last;
  const alike = offered(options).filter((element) => identify(element).key === key);
  const control = alike.find((element) => !obstacleTo(element)) ?? alike[0];
  Reflect.set(window, lastControlKey, control);
  return control;
}

/** The address that a link promises, or "" if it is a button in all but name. @param {Element} element */
export function destinationOf(element) {
  if (!(element instanceof HTMLAnchorElement)) return "";
  return element.getAttribute("href") === "#" || element.protocol === "javascript:" ? "" : element.href;
}

const topModal = () => allElements().findLast((element) => element.matches("dialog:modal"));

/** @param {Options} options */
function offered(options) {
  const modal = topModal();
  return allElements().filter((element) => isOffered(element, options) && (!modal || lineage(element).includes(modal)));
}

/** @param {Element} element @param {Options} options */
function isOffered(element, { leave }) {
  if (!element.matches(operable) || !isVisible(element) || !isEnabled(element)) return false;
  return !element.closest("[inert]") && !isNamed(element, leave) && !hasNothingToChange(element);
}

/** Takes CSS that may end in :text(Some words). @param {Element} element @param {string[] | null} selectors */
function isNamed(element, selectors) {
  return (selectors ?? []).some((selector) => {
    const [, css = selector, words = ""] = selector.match(/^(.*?):text\((.*)\)$/) ?? [];
    return element.matches(css) && (element.textContent ?? "").replace(/\s+/g, " ").includes(words);
  });
}

/** A link to this page, or a choice that is made already. It gets its turn where that is not so.
 * @param {Element} element */
function hasNothingToChange(element) {
  if (element instanceof HTMLSelectElement) return element.querySelectorAll("option:enabled").length < 2;
  if (element.matches("[type=radio]:checked") || destinationOf(element) === location.href) return true;
  return choiceStates.some((state) =>
    element.getAttribute(state) === "true" && element.parentElement?.querySelector(`:scope > [${state}=false]`));
}

/** Beside the page or shrunk to a dot, as a closed drawer or a skip link is. @param {Element} element */
function isPutAway(element) {
  const { left, right, bottom, width, height } = element.getBoundingClientRect();
  const isDot = width <= 1 && height <= 1 && !labelsOf(element).length;
  const isAside = right <= 0 || left >= innerWidth || bottom <= 0;
  return isDot || (isAside && obstacleTo(element) === "it is out of view");
}

/** @param {Element} element @param {Options} options */
function portray(element, options) {
  return {
    ...identify(element),
    name: describe(element),
    destination: destinationOf(element),
    rank: rankOf(element, options),
    inRow: isInRow(element),
    isSelect: element instanceof HTMLSelectElement,
    obstacle: obstacleTo(element),
  };
}

/** @param {Element} element @param {Options} options */
function rankOf(element, { last }) {
  if (isNamed(element, last)) return ranks.last;
  if (destinationOf(element)) return ranks.link;
  if (element.matches(harmless)) return ranks.harmless;
  const { type, form } = /** @type {HTMLButtonElement} */ (element);
  return type === "submit" && form ? ranks.answer : ranks.button;
}

/** Scrolls to the element to see, and back again. @param {Element} element */
function obstacleTo(element) {
  if (!spotOf(element).obstacle) return "";
  const scrolled = lineage(element).map((around) => ({ around, left: around.scrollLeft, top: around.scrollTop }));
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const { obstacle = "" } = spotOf(element);
  for (const { around, left, top } of scrolled) around.scrollTo({ left, top, behavior: "instant" });
  return obstacle;
}

/** @param {Element} element */
const isInRow = (element) => Boolean(element.closest("li, tr, [role=row], [role=listitem]")) && !element.closest("nav");

/**
 * Controls with one key are the same control. Those of one family differ only in their data, as rows do.
 * @param {Element} element
 */
function identify(element) {
  const destination = withoutQuery(destinationOf(element));
  const name = element.getAttribute("name");
  const label = name ? `${name}=${element.getAttribute("value") ?? ""}` : withoutCounts(wordsOf(element));
  const holdsData = isInRow(element) && (destination || !name);
  const where = withoutIds(`${destination || pageOf(element)}|${placeOf(element)}`);
  const family = `${where}|${holdsData ? "" : withoutCounts(label)}`;
  return { family, key: `${family}|${destination || label}` };
}

/** What is outside the main part is the same on every page, though a menu's contents may not be.
 * @param {Element} element */
function pageOf(element) {
  const dialog = element.closest("dialog");
  if (dialog) return dialog.ariaLabel ?? dialog.querySelector("h1, h2, h3")?.textContent ?? "";
  const isShared = document.querySelector("main") && !element.closest("main, [aria-expanded]");
  return isShared ? "" : withoutQuery(location.href);
}

/** Leaves out the classes that tend to be states: its own, and all but the first of others.
 * @param {Element} element */
function placeOf(element) {
  const around = lineage(element).slice(1).filter((outer) => !outer.matches("html, body"));
  const steps = around.map((outer) => `${outer.localName}.${outer.classList[0] ?? ""}#${outer.id}`);
  return [`${element.localName}#${element.id}`, ...steps].join(" ");
}

/** @param {string} address */
const withoutQuery = (address) => address.replace(/\?[^#]*/g, "");

/** @param {string} text */
const withoutIds = (text) => text.replace(/\w*\d\w*/g, "");

/** @param {string} text */
const withoutCounts = (text) => text.replace(/\d+\+?/g, "").trim();
