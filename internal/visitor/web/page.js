// What every part of the frame shares: the settings, the words and a few helpers.

/** @type {import("./types").Look} */
export const look = JSON.parse(document.documentElement.dataset.look ?? "");

/** @type {(name: string, values?: Record<string, string | number>) => string} */
export const word = (name, values = {}) =>
  (look.strings[name] ?? look.strings.failed).replace(/\{(\w+)\}/g, (whole, key) => `${values[key] ?? whole}`);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @type {<K extends keyof HTMLElementTagNameMap>(tag: K, props: object, ...children: (Node | string)[]) =>
 * HTMLElementTagNameMap[K]}
 */
export const make = (tag, props, ...children) => {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...children);
  return element;
};

/** @type {(label: string, props: object, act: (event: MouseEvent) => void) => HTMLButtonElement} */
export const button = (label, props, act) => {
  const element = make("button", { type: "button", ...props }, label);
  element.addEventListener("click", act);
  return element;
};

/** Returns a copy of one of the page's drawings. @param {string} name */
export function icon(name) {
  const { content } = /** @type {HTMLTemplateElement} */ (byId("icons"));
  return /** @type {Element} */ (content.querySelector(`.${name}`)).cloneNode(true);
}

/**
 * Opens a web address in a new tab, which learns nothing of this one. Any other address leads nowhere.
 * @type {(url: string, props: object, ...children: (Node | string)[]) => HTMLAnchorElement}
 */
export const outsideLink = (url, props, ...children) => {
  const link = make("a", { target: "_blank", rel: "noopener noreferrer", ...props }, ...children);
  if (/^https?:\/\//i.test(url)) link.href = url;
  link.setAttribute("aria-describedby", "new-tab");
  return link;
};

/** Leaves a text that is the same alone, since a screen reader would say it again. */
export function setText(/** @type {string} */ id, /** @type {string} */ text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Returns a refusal in words. @param {string} code @param {string} name of the file that it is about */
export const explain = (code, name = "") => word(code, { limit: look.max_chars, name });

/** Moves the focus into the chat. On a touch screen the keyboard would cover what the visitor came to read. */
export function focusChat() {
  byId(matchMedia("(pointer: coarse)").matches ? "scroller" : "text").focus();
}

// crypto.randomUUID is missing on plain HTTP.
export const newId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("");

/** Has a screen reader say something once. @param {string} text */
export function announce(text) {
  const line = make("p", {}, text);
  byId("spoken").append(line);
  setTimeout(() => line.remove(), 10_000);
}

/**
 * Resolves after ms, or sooner if the network returns or signal aborts.
 * @type {(ms: number, signal?: AbortSignal) => Promise<void>}
 */
export const pause = (ms, signal) =>
  new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      removeEventListener("online", end);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    addEventListener("online", end);
    signal?.addEventListener("abort", end);
  });

/** The jitter keeps a restart from bringing everyone back at once. @param {number} failures */
export const backoff = (failures) => Math.min(15_000, 250 * 2 ** failures) * (0.5 + Math.random());
