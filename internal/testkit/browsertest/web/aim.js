// Finds the point at which a person would press an element, and sees that the press lands on it.
import { allElements, describe, elementAt, isEnabled, isVisible, labelsOf, lineage } from "./elements.js";

/** @typedef {() => Element | null | undefined} Finder asked anew each time, since a redraw replaces elements */
/** @typedef {{x: number, y: number, obstacle?: undefined} | {obstacle: string}} Spot */
/** @typedef {{off: AbortController, miss: string, clicked?: Promise<unknown>}} Guard */

const guardKey = Symbol.for("browsertest.guard");
const pressEvents = ["pointerdown", "touchstart", "mousedown", "pointerup", "touchend", "mouseup", "click", "dblclick"];

/** Gives the spot of an enabled element, and guards the next press. @param {Finder} find @returns {Promise<Spot>} */
export async function aim(find) {
  const spot = await locate(find);
  if (spot.obstacle) return spot;
  const element = find();
  if (!element || !isEnabled(element)) return { obstacle: "it is disabled or busy" };
  guard(find);
  return spot;
}

/** Scrolls to an element if need be, and gives its spot once at rest. @param {Finder} find @returns {Promise<Spot>} */
export async function locate(find) {
  const first = find();
  if (!first) return { obstacle: "nothing matches" };
  if (!isVisible(first)) return { obstacle: "it is not visible" };
  if (spotOf(first).obstacle) first.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  if (!(await isAtRest(find))) return { obstacle: "it keeps moving" };
  return spotOf(find() ?? first);
}

/** Turns a point in the first frame into one in this page. @param {number} x @param {number} y */
export async function throughFrame(x, y) {
  const frame = allElements().find((element) => element.localName === "iframe");
  if (!frame || !isVisible(frame)) return { obstacle: "its frame is not visible" };
  const inPage = () => {
    const { left, top } = frame.getBoundingClientRect();
    return spotAt(frame, left + frame.clientLeft + x, top + frame.clientTop + y);
  };
  if (inPage().obstacle) frame.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return (await isAtRest(() => frame)) ? inPage() : { obstacle: "its frame keeps moving" };
}

/** Ends the guard, and says what was pressed in the element's place, if anything. */
export async function missed() {
  /** @type {Guard | undefined} */
  const current = Reflect.get(window, guardKey);
  Reflect.deleteProperty(window, guardKey);
  await current?.clicked;
  current?.off.abort();
  return current?.miss ?? "";
}

/** The page can shift between aim and press. It then never hears of the press, which is made again.
 * @param {Finder} find */
function guard(find) {
  Reflect.get(window, guardKey)?.off.abort();
  /** @type {Guard} */
  const current = { off: new AbortController(), miss: "" };
  Reflect.set(window, guardKey, current);
  const options = { capture: true, passive: false, signal: current.off.signal };
  addEventListener("pointerdown", (event) => {
    const pressed = /** @type {Element} */ (event.composedPath()[0]);
    const element = find();
    if (!element || !reaches(pressed, element)) current.miss = `${describe(pressed)} took its place`;
    else if (!isEnabled(element)) current.miss = "it became disabled or busy";
    if (event.pointerType === "touch") current.clicked = nextClick();
    else if (element && !current.miss) guardRelease(element, current, options);
    if (event.pointerType === "touch" && element && !current.miss) guardTap(element, current, options);
  }, { ...options, once: true });
  for (const type of pressEvents) {
    addEventListener(type, (event) => {
      if (!current.miss) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, options);
  }
}

/** A press is no click either if the page shifts before its release.
 * @param {Element} element @param {Guard} current @param {AddEventListenerOptions} options */
function guardRelease(element, current, options) {
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const before = place();
  addEventListener("pointerup", (event) => {
    if (!element.isConnected || !isVisible(element)) return; // the press itself has had an effect
    const released = /** @type {Element} */ (event.composedPath()[0]);
    if (place() !== before && !reaches(released, element)) current.miss = "it moved away during the press";
    else if (element.ariaDisabled === "true") current.miss = "it became disabled during the press";
  }, { ...options, once: true });
}

/** A tap is lost too if its element is disabled before the click.
 * @param {Element} element @param {Guard} current @param {AddEventListenerOptions} options */
function guardTap(element, current, options) {
  addEventListener("click", (event) => {
    if (element.ariaDisabled !== "true") return;
    current.miss = "it became disabled during the tap";
    event.preventDefault();
    event.stopImmediatePropagation();
  }, { ...options, once: true });
}

/** A tap's click follows the touch by a moment, unless the page prevents it. */
function nextClick() {
  return new Promise((resolve) => {
    addEventListener("click", resolve, { capture: true, once: true });
    setTimeout(resolve, 1000);
  });
}

/** @param {Finder} find */
async function isAtRest(find) {
  const place = () => JSON.stringify(find()?.getBoundingClientRect());
  // Animations move on only from one frame to the next.
  await nextFrame();
  const before = place();
  await nextFrame();
  return place() === before;
}

/** A hidden page draws no frames. */
export function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 250);
  });
}

/** The middle of an element, or of its first line if it wraps. @param {Element} element @returns {Spot} */
export function spotOf(element) {
  const box = [...element.getClientRects()].find(({ width, height }) => width > 0 && height > 0);
  if (!box) return { obstacle: "it is not visible" };
  return spotAt(element, box.left + box.width / 2, box.top + box.height / 2);
}

/** @param {Element} element @param {number} x @param {number} y @returns {Spot} */
function spotAt(element, x, y) {
  const found = elementAt(x, y);
  if (!found) return { obstacle: "it is out of view" };
  if (!reaches(found, element)) return { obstacle: `it is covered by ${describe(found)}` };
  return { x: x - (visualViewport?.offsetLeft ?? 0), y: y - (visualViewport?.offsetTop ?? 0) };
}

/** @param {Element} pressed @param {Element} element */
function reaches(pressed, element) {
  const targets = [element, ...labelsOf(element)];
  return lineage(pressed).some((around) => targets.includes(around));
}
