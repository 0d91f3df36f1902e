// Decides what stays in view as the end of the conversation changes.
import { byId } from "./page.js";

/** The scroller is reversed, so 0 is its end. */
export const isAtEnd = () => byId("scroller").scrollTop > -2;

/** How far an element starts below the top of the view. @param {Element} element */
export const offsetOf = (element) => element.getBoundingClientRect().top - byId("scroller").getBoundingClientRect().top;

/** Scrolls back from the end as far as it takes to show a row's start. @param {Element} row */
export function showStart(row) {
  byId("scroller").scrollTop = Math.min(0, byId("scroller").scrollTop + offsetOf(row));
}

/** Leaves a visitor who has scrolled back where they are, which not every browser does. @param {() => void} change */
export function keepingPlace(change) {
  if (isAtEnd()) return change();
  const before = offsetOf(byId("log"));
  change();
  const shift = offsetOf(byId("log")) - before;
  if (Math.abs(shift) >= 1) byId("scroller").scrollTop += shift;
}
