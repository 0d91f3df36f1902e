// Calls to the gateway, under the session's cookie.
/** @import { Query } from "../types" */

export const usualTimeout = 20_000;

/** The gateway words these for programs. */
const forOperators = new Map(
  Object.entries({
    version_conflict: "The conversation changed just now, so nothing was done. Look again first.",
    new_messages: "There is a message that you have not seen, so nothing was done. Read it first.",
  }),
);

/** A refusal, or with status 0 a call that got no answer. */
export class Problem extends Error {
  /** @param {number} status @param {string} code @param {string} detail */
  constructor(status, code, detail) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1));
    this.status = status;
    this.code = code;
  }

  /** Whether the same call may succeed later. */
  get passing() {
    return this.status === 0 || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/** @param {unknown} error */
export function asProblem(error) {
  return error instanceof Problem
    ? error
    : new Problem(400, "console", error instanceof Error ? error.message : String(error));
}

/**
 * What the operator saw, so that the gateway can refuse an action on a conversation that has moved on since.
 * @param {import("../types").Conversation} c
 * @param {number} seq the last entry that they saw
 */
export const asSeen = (c, seq) => ({ expected_version: c.handoff.version, expected_seq: seq });

/** @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/**
 * @template T
 * @param {string} method
 * @param {string} path under /v1, which is reached relatively so that a proxy may add a prefix
 * @param {object} [body] a form, or what is sent as JSON
 * @param {{signal?: AbortSignal, timeout?: number}} [limits]
 * @returns {Promise<T>}
 */
export async function call(method, path, body, { signal, timeout = usualTimeout } = {}) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const late = AbortSignal.timeout(timeout);
  let response, answer;
  try {
    response = await fetch(`v1/${path}`, {
      method,
      ...(body instanceof FormData ? { body } : body && json),
      signal: signal ? AbortSignal.any([signal, late]) : late,
    });
    answer = response.headers.get("Content-Type")?.includes("json") ? await response.json() : undefined;
  } catch {
    throw new Problem(0, "unreachable", "The gateway cannot be reached. Check your connection.");
  }
  if (response.ok && (answer || response.status === 204)) return answer;
  if (answer?.code) throw new Problem(response.status, answer.code, forOperators.get(answer.code) ?? answer.detail);
  throw new Problem(
    response.ok ? 0 : response.status,
    "proxy",
    `Something in front of the gateway answered ${response.status}.`,
  );
}

/** @template T @param {string} path @param {Query} [query] @returns {Promise<T>} */
export const get = (path, query = {}) => call("GET", path + queryString(query));

/** @template T @param {string} path @param {object} [body] @returns {Promise<T>} */
export const post = (path, body) => call("POST", path, body);

/** @param {string} id */
export const conversationPath = (id) => `conversations/${encodeURIComponent(id)}`;
