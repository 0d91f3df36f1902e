// What every part of the frame shares: the settings, the words and a few helpers.

/** @type {import("./types").Look} */
export const look = JSON.parse(document.documentElement.dataset.look ?? "");

/** @type {(name: string, values?: Record<string, string | number>) => string} */
export const word = (name, values = {}) =>
  (look.strings[name] ?? look.strings.failed).replace(/\{(\w+)\}/g, (whole, key) => `${values[key] ?? whole}`);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, props: object, ...children: (Node | string)[]) => HTMLElementTagNameMap[K]} */
export const make = (tag, props, ...children) => {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...children);
  return element;
};

/** Shows why something was refused, or with no code clears that. */
export function complain(code = "") {
  byId("problem").textContent = code && word(code, { limit: look.max_chars });
}

/** Has a screen reader say something once. @param {string} text */
export function announce(text) {
  const line = make("p", {}, text);
  byId("spoken").append(line);
  setTimeout(() => line.remove(), 10_000);
}

/** Resolves after ms, or sooner if the network returns or signal aborts. @type {(ms: number, signal?: AbortSignal) => Promise<void>} */
export const pause = (ms, signal) => new Promise((resolve) => {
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

// The tab's storage carries unsent words over a reload, where the browser allows it.

/** @param {string} name */
export function recall(name) {
  try { return sessionStorage.getItem(location.pathname + name) ?? ""; } catch { return ""; }
}

/** @type {(name: string, value: string) => void} */
export function keep(name, value) {
  try { sessionStorage.setItem(location.pathname + name, value); } catch {}
}
