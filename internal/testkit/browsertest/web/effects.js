// Tells what one press did from what the page does anyway. Only the work of the press's own handlers counts, and
// of the timers that they set, so that a clock or a poll cannot speak for a dead control.
import { allElements, lineage } from "./elements.js";
import { destinationOf } from "./survey.js";

const watchKey = Symbol.for("browsertest.watch");
/** How long a chain of awaits may be, behind a timer, and still count as that timer's work. */
const longestAwaitChain = 1000;
const inputEvents = [
  "pointerdown", "touchstart", "mousedown", "pointerup", "touchend", "mouseup", "click", "keydown", "keyup",
  "input", "change", "submit", "reset",
];

/** Starts to watch for the effect of operating a control. @param {() => Element | undefined} find */
export function watch(find) {
  Reflect.get(window, watchKey)?.end();
  Reflect.set(window, watchKey, new Watch(find));
  return true;
}

/** Waits for an effect, and ends the watch. @param {number} limit in milliseconds */
export async function outcome(limit) {
  /** @type {Watch | undefined} */
  const current = Reflect.get(window, watchKey);
  if (!current) return { replaced: true };
  const deadline = performance.now() + limit;
  while (!current.isDecided() && performance.now() < deadline) await current.pause();
  current.end();
  const { effect, arrived, leaving, withheld } = current;
  return { effect, arrived, leaving, withheld, address: location.href };
}

class Watch {
  /** Whether anything came of the press. */
  effect = false;
  /** Whether the link's own address was reached. */
  arrived = false;
  /** Whether another document is on its way. */
  leaving = false;
  /** Whether the link would have opened another origin, another tab or a download. */
  withheld = false;

  #off = new AbortController();
  #setTimeout = setTimeout.bind(window);
  /** @type {Event[]} */
  #events = [];
  #timersAtWork = 0;
  #find;
  #control;
  #destination;
  #stateBefore;

  /** @param {() => Element | undefined} find */
  constructor(find) {
    this.#find = find;
    this.#control = find();
    this.#destination = this.#control ? destinationOf(this.#control) : "";
    this.#stateBefore = builtInState(this.#control);
    for (const type of inputEvents) this.#listen(window, type, (event) => this.#followEvent(event));
    this.#listen(window, "click", (event) => this.#holdBack(event));
    this.#listen(window, "invalid", () => (this.effect = true));
    this.#listen(window, "blur", (event) => (this.effect ||= event.target === window && this.#events.length > 0));
    this.#listen(Reflect.get(window, "navigation"), "navigate", (event) => this.#followNavigation(event));
    this.#followTimers();
    this.#followCalls();
  }

  end() {
    this.#off.abort();
  }

  pause() {
    return new Promise((resolve) => this.#setTimeout(resolve, 10));
  }

  isDecided() {
    const control = this.#control?.isConnected ? this.#control : this.#find();
    this.effect ||= builtInState(control) !== this.#stateBefore;
    this.arrived ||= location.href === this.#destination;
    return this.leaving || (this.#destination ? this.arrived || this.withheld : this.effect);
  }

  /** @param {EventTarget | undefined} target @param {string} type @param {(event: Event) => void} listener */
  #listen(target, type, listener) {
    target?.addEventListener(type, listener, { capture: true, passive: false, signal: this.#off.signal });
  }

  /** An event keeps its phase through the microtasks of its handlers, so this covers an await of nothing slow. */
  #isCaused() {
    return this.#timersAtWork > 0 || this.#events.some((event) => event.eventPhase !== Event.NONE);
  }

  /** Returns a function that notes whether the page has changed since now. */
  #comparison() {
    const before = snapshot();
    const focused = document.activeElement;
    return () => {
      const moved = document.activeElement !== focused && !this.#isOnControl(document.activeElement);
      this.effect ||= moved || snapshot() !== before;
    };
  }

  /** @param {Element | null} focused */
  #isOnControl(focused) {
    return !focused || [this.#control, this.#find()].some((control) => lineage(control ?? null).includes(focused));
  }

  /** @param {Event} event */
  #followEvent(event) {
    if (!event.isTrusted) return;
    this.#events.push(event);
    if (!this.effect) afterHandlers(event, this.#comparison());
  }

  #followTimers() {
    for (const name of ["setTimeout", "requestAnimationFrame"]) {
      this.#replace(window, name, (original, callback, ...rest) => {
        const isOurs = this.#isCaused() && callback instanceof Function;
        return original(isOurs ? this.#asCaused(callback) : callback, ...rest);
      });
    }
  }

  /** @param {Function} callback */
  #asCaused(callback) {
    return (/** @type {unknown[]} */ ...given) => {
      const compare = this.#comparison();
      this.#timersAtWork++;
      afterMicrotasks(() => {
        this.#timersAtWork--;
        compare();
      });
      callback(...given);
    };
  }

  #followCalls() {
    /** @type {[object | undefined, string][]} */
    const requests = [
      [window, "fetch"], [XMLHttpRequest.prototype, "send"], [WebSocket.prototype, "send"], [navigator, "sendBeacon"],
      [globalThis.Notification, "requestPermission"], [navigator.clipboard, "writeText"],
      [navigator.clipboard, "write"], [history, "back"], [history, "forward"], [history, "go"],
    ];
    for (const [owner, name] of requests) {
      this.#replace(owner, name, (original, ...given) => {
        this.effect ||= this.#isCaused();
        return original(...given);
      });
    }
    // Each of these would open something that the sweep cannot close.
    const opens = () => void (this.effect = true);
    this.#replace(window, "open", opens);
    this.#replace(window, "print", opens);
    this.#replace(HTMLInputElement.prototype, "showPicker", opens);
    this.#replace(HTMLElement.prototype, "click", function (original) {
      return opensOutside(this) ? opens() : original();
    });
  }

  /**
   * @param {object | undefined} owner @param {string} name
   * @param {(this: unknown, original: Function, ...given: unknown[]) => unknown} substitute
   */
  #replace(owner, name, substitute) {
    if (!owner) return;
    const original = Reflect.get(owner, name);
    Reflect.set(owner, name, /** @this {unknown} @param {unknown[]} given */ function (...given) {
      return substitute.call(this, original.bind(this), ...given);
    });
    this.#off.signal.addEventListener("abort", () => Reflect.set(owner, name, original));
  }

  /** Lets the page have its say, and only then keeps the click from leading outside. @param {Event} event */
  #holdBack(event) {
    if (!event.composedPath().some(opensOutside)) return;
    afterHandlers(event, () => {
      this.withheld ||= !event.defaultPrevented;
      this.effect ||= this.withheld;
      event.preventDefault();
    });
  }

  /** @param {Event} event a NavigateEvent */
  #followNavigation(event) {
    /** @type {{url: string, sameDocument: boolean}} */
    const { url, sameDocument } = Reflect.get(event, "destination");
    this.arrived ||= url === this.#destination && sameDocument;
    if (new URL(url).origin !== location.origin || typeof Reflect.get(event, "downloadRequest") === "string") {
      event.preventDefault();
    } else {
      this.leaving ||= !sameDocument;
    }
    this.effect ||= !sameDocument || (url !== location.href && !url.endsWith("#"));
  }
}

/** Whether a click on it leads to a file chooser, a download, another tab or another origin. @param {unknown} node */
function opensOutside(node) {
  if (node instanceof HTMLInputElement) return node.type === "file";
  if (!(node instanceof HTMLAnchorElement) || !destinationOf(node)) return false;
  return node.origin !== location.origin || node.hasAttribute("download") || !["", "_self"].includes(node.target);
}

/** Calls back after the last handler of an event that has just set out.
 * @param {Event} event @param {() => void} then */
function afterHandlers(event, then) {
  const done = new AbortController();
  const finish = () => {
    done.abort();
    then();
  };
  const stop = event.stopImmediatePropagation.bind(event);
  event.stopImmediatePropagation = () => {
    stop();
    finish();
  };
  for (const node of event.composedPath()) {
    node.addEventListener(event.type, (heard) => {
      if (heard === event && (event.cancelBubble || node === window)) finish();
    }, { passive: false, signal: done.signal });
  }
}

/** Calls back once what this task resumes has run. A timer would not do, as a poll's task could come before it.
 * @param {() => void} then */
async function afterMicrotasks(then) {
  for (let turn = 0; turn < longestAwaitChain; turn++) await Promise.resolve();
  then();
}

/** What a person could see of the page. A redraw to the same effect gives the same text. */
function snapshot() {
  const states = allElements().map((element) => {
    const isField = element.matches("input, textarea");
    const value = isField ? `${Reflect.get(element, "value")}${Reflect.get(element, "checked")}` : "";
    return `${element.shadowRoot?.innerHTML ?? ""}${value}${element.scrollTop || ""}${element.scrollLeft || ""}`;
  });
  return `${document.documentElement.outerHTML}${states.join("")}`.replace(/ aria-busy="\w*"/g, "");
}

/** What the browser itself changes for a control, after its handlers. @param {Element | undefined} control */
function builtInState(control) {
  if (!control) return "gone";
  const shown = allElements().filter((element) => element.matches("dialog[open], :popover-open")).length;
  // A select changes whether or not anything listens, which is enough only where a form will read it.
  const isRead = control instanceof HTMLSelectElement && control.form;
  const state = [Reflect.get(control, "checked"), isRead && control.value, control.closest("details")?.open, shown];
  return JSON.stringify(state);
}
