// Describes elements and patches the page to match, so that a live update keeps
// focus, selection and scrolling. A string only ever becomes a text node.

/** @typedef {{[name: string]: unknown, key?: string | number, style?: Record<string, string | number>}} Props */
/** @typedef {{selector: string, props: Props, children: Child[]}} Description */
/** @typedef {Description | string | number | false | null | undefined | Child[]} Child */

const svgTags = new Set(["svg", "path"]);
/** Their attributes hold only a default. */
const liveProperties = new Set(["value", "checked", "indeterminate"]);

/** @type {WeakMap<Node, {identity: string, props: Props}>} */
const drawn = new WeakMap();

/**
 * @param {string} selector a tag and its classes: "a.button.primary"
 * @param {Props} [props] attributes, on… handlers, more classes as `class`, and a `key` for a member of a list
 * @param {Child[]} children
 * @returns {Description}
 */
export const h = (selector, props = {}, ...children) => ({ selector, props, children });

/** @param {Element} parent @param {Child} content */
export function render(parent, content) {
  const before = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.identity, node]));
  /** @type {Map<string, number>} */
  const seen = new Map();
  const nodes = flatten(content).map((child) => {
    const kind = typeof child === "string" ? "" : `${child.selector}/${child.props.key ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    const identity = `${kind}/${seen.get(kind)}`;
    const node = before.get(identity) ?? create(child);
    update(node, child);
    drawn.set(node, { identity, props: typeof child === "string" ? {} : child.props });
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

/** @param {ChildNode} node @param {Description | string} child */
function update(node, child) {
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  const element = /** @type {HTMLElement} */ (node);
  const before = drawn.get(node)?.props ?? {};
  render(element, child.children); // first, since a select's value needs its options
  const classes = [...child.selector.split(".").slice(1), child.props.class].filter(Boolean).join(" ");
  if ((element.getAttribute("class") ?? "") !== classes) element.setAttribute("class", classes);
  for (const name of Object.keys({ ...before, ...child.props })) {
    const value = child.props[name];
    if (name === "key" || name === "class") continue;
    if (name === "style") for (const [property, given] of Object.entries(child.props.style ?? {})) element.style.setProperty(property, String(given));
    else if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
    else if (liveProperties.has(name)) Reflect.get(element, name) === value || Reflect.set(element, name, value);
    else if (value !== before[name]) setAttribute(element, name, value);
  }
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

/** @param {string} id */
export const focus = (id) => document.getElementById(id)?.focus();
