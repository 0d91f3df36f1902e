// Describes elements and patches the page to match, so that a live update keeps
// focus, selection and scrolling. A string only ever becomes a text node.
import { holdFocus } from "./focus.js";

/**
 * @typedef {{
 *   [name: string]: unknown, key?: string | number, style?: Record<string, string | number>,
 *   afterDraw?: (element: HTMLElement) => void,
 * }} Props
 */
/** @typedef {{selector: string, props: Props, children: Child[]}} Description */
/** @typedef {Description | string | number | false | null | undefined | Child[]} Child */

const svgTags = new Set(["svg", "path"]);
/** Their attributes hold only a default. */
const liveProperties = new Set(["value", "checked", "indeterminate"]);
const notAttributes = new Set(["key", "class", "changes", "style", "afterDraw"]);

/** @type {WeakMap<EventTarget, {identity: string, child: Description | string}>} */
const drawn = new WeakMap();

/**
 * @param {string} selector a tag and its classes: "a.button.primary"
 * @param {Props} [props] attributes, on… handlers, more classes as `class`, a `key` for a member of a list,
 *   and `changes: true` for a control that changes something, which read-only operators are not shown
 * @param {Child[]} children
 * @returns {Description}
 */
export const h = (selector, props = {}, ...children) => ({ selector, props, children });

/** Gives the same description until one of its inputs changes, which spares building and patching it. */
export class Memo {
  /** @type {unknown[]} */
  #inputs = [];
  /** @type {Child} */
  #description;

  /** @param {unknown[]} inputs @param {() => Child} describe */
  of(inputs, describe) {
    if (!this.#description || inputs.some((input, index) => input !== this.#inputs[index])) {
      this.#inputs = inputs;
      this.#description = describe();
    }
    return this.#description;
  }
}

/** @param {Element} parent @param {Child} content */
export function render(parent, content) {
  const restoreFocus = holdFocus(parent);
  /** @type {(() => void)[]} */
  const afterwards = [];
  patch(parent, content, afterwards);
  for (const call of afterwards) call();
  restoreFocus();
}

/** @param {Element} parent @param {Child} content @param {(() => void)[]} afterwards */
function patch(parent, content, afterwards) {
  const before = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.identity, node]));
  /** @type {Map<string, number>} */
  const seen = new Map();
  const nodes = flatten(content).map((child) => {
    const kind = typeof child === "string" ? "" : `${child.selector}/${child.props.key ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    const identity = `${kind}/${seen.get(kind)}`;
    const node = before.get(identity) ?? create(child);
    if (drawn.get(node)?.child !== child) update(node, child, afterwards);
    drawn.set(node, { identity, child });
    return node;
  });
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Child} child @returns {(Description | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (typeof child === "number") return [String(child)];
  return child ? [child] : [];
}

/** @param {Description | string} child @returns {ChildNode} */
function create(child) {
  if (typeof child === "string") return document.createTextNode(child);
  const [tag] = child.selector.split(".");
  return svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

/** @param {EventTarget} node @returns {Props} */
function propsOf(node) {
  const child = drawn.get(node)?.child;
  return typeof child === "object" ? child.props : {};
}

/** @param {ChildNode} node @param {Description | string} child @param {(() => void)[]} afterwards */
function update(node, child, afterwards) {
  if (typeof child === "string") {
    node.nodeValue = child;
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const { props } = child;
  const before = propsOf(node);
  patch(element, child.children, afterwards); // first, since a select's value needs its options
  const classes = [...child.selector.split(".").slice(1), props.class, props.changes && "changes"]
    .filter(Boolean)
    .join(" ");
  if ((element.getAttribute("class") ?? "") !== classes) element.setAttribute("class", classes);
  for (const [property, value] of Object.entries(props.style ?? {})) element.style.setProperty(property, String(value));
  for (const name of Object.keys({ ...before, ...props })) {
    if (!notAttributes.has(name)) setProp(element, name, props[name], before[name]);
  }
  if (props.afterDraw) afterwards.push(() => props.afterDraw?.(element));
}

/** @param {Element} element @param {string} name @param {unknown} value @param {unknown} before */
function setProp(element, name, value, before) {
  if (name.startsWith("on")) {
    if (!before) element.addEventListener(name.slice(2), dispatch);
  } else if (liveProperties.has(name)) {
    if (Reflect.get(element, name) !== value) Reflect.set(element, name, value);
  } else if (value !== before) {
    setAttribute(element, name, value);
  }
}

/**
 * Calls an element's latest handler. As a listener, unlike a property, it cancels nothing by what that returns.
 * @param {Event} event
 */
function dispatch(event) {
  const handler = event.currentTarget && propsOf(event.currentTarget)[`on${event.type}`];
  if (typeof handler === "function") handler(event);
}

/** @param {Element} element @param {string} name @param {unknown} value */
function setAttribute(element, name, value) {
  if (value === undefined || value === null) element.removeAttribute(name);
  else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
  else element.setAttribute(name, String(value));
}

/** @param {Event} event */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** Safari ends a composition before its last key arrives, and only the key code tells. @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
