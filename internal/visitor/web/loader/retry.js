// Waiting between attempts to reach the gateway.

/** Doubles up to a minute. The jitter keeps a restart from bringing everyone back at once. @param {number} failures */
export const delayAfter = (failures) => Math.min(60_000, 500 * 2 ** failures) * (0.5 + Math.random() / 2);

/** Has one more attempt made after a delay, or sooner if the network or the visitor returns. */
export class Retry {
  #timer = 0;
  /** @type {(() => void) | undefined} */
  #attempt;

  constructor() {
    addEventListener("online", () => this.now());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) this.now();
    });
  }

  /** @param {number} delay @param {() => void} attempt */
  after(delay, attempt) {
    this.cancel();
    this.#attempt = attempt;
    this.#timer = setTimeout(() => this.now(), delay);
  }

  /** Resolves with the first attempt that succeeds. @template T @param {(failures: number) => Promise<T>} attempt */
  async until(attempt) {
    for (let failures = 0; ; failures++) {
      try {
        return await attempt(failures);
      } catch {
        await new Promise((resolve) => this.after(delayAfter(failures), () => resolve(0)));
      }
    }
  }

  now() {
    const attempt = this.#attempt;
    this.cancel();
    attempt?.();
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#attempt = undefined;
  }
}
