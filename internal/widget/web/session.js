// Who the visitor is, and calls to the gateway in their name.

/** The gateway's considered no, as opposed to a failure on the way. */
export class Refusal extends Error {
  /** @param {string} code @param {number} retryAfter in milliseconds */
  constructor(code, retryAfter) {
    super(code);
    this.code = code;
    this.retryAfter = retryAfter;
  }
}

/** @param {string} path @param {RequestInit} init */
async function request(path, init) {
  const answer = await fetch(path, { credentials: "omit", cache: "no-store", ...init });
  if (answer.ok) return answer;
  if (answer.status >= 500 || answer.status === 408) throw new Error(`status ${answer.status}`);
  // A proxy refuses in its own words.
  const { code } = await answer.json().catch(() => ({ code: answer.status === 413 ? "too_large" : "failed" }));
  throw new Refusal(answer.status === 401 ? "unauthorized" : code, 1000 * Number(answer.headers.get("Retry-After")) || 0);
}

export class Session {
  identity = "";
  /** The address of the site's page. */
  page = "";
  /** @type {import("./types").Pass | undefined} */
  pass;
  /** @type {Promise<import("./types").Pass> | undefined} */
  #asking;

  /** @param {{ welcomed(pass: import("./types").Pass): void, lost(): void }} events */
  constructor(events) {
    this.events = events;
  }

  /** A pass is asked for only when needed, so an onlooker leaves no trace. */
  async #token() {
    if (this.pass) return this.pass.token;
    const { identity } = this;
    this.#asking ??= request("visitors", { method: "POST", body: JSON.stringify({ identity }), signal: AbortSignal.timeout(15_000) })
      .then((answer) => answer.json())
      .finally(() => (this.#asking = undefined));
    const pass = await this.#asking;
    if (identity !== this.identity) throw new Error("the user changed meanwhile");
    if (!this.pass) this.events.welcomed((this.pass = pass));
    return this.pass.token;
  }

  /** @param {string} path @param {object} fields */
  post(path, fields) {
    return this.call(path, { method: "POST", body: JSON.stringify(fields), signal: AbortSignal.timeout(15_000) });
  }

  /** @param {string} path @param {RequestInit} init */
  async call(path, init) {
    const { identity } = this;
    try {
      return await request(path, { ...init, headers: { Authorization: `Bearer ${await this.#token()}` } });
    } catch (error) {
      if (error instanceof Refusal && error.code === "unauthorized") {
        if (identity !== this.identity) throw new Error("the identity was renewed meanwhile");
        this.events.lost();
      }
      throw error;
    }
  }
}
