// Data that is read again whenever the gateway says that something changed.
/** @import { List, Query } from "../types" */
/** @import { Problem } from "./api.js" */
import { asProblem, get } from "./api.js";

const retryAfter = 1_000;

/** @template T */
export class Resource {
  /** The last value read. It outlives a passing failure. @type {T | undefined} */
  value;
  /** @type {Problem | undefined} */
  problem;
  /** @type {Promise<void> | undefined} */
  #reading;
  #stale = false;
  #askedAt = 0;
  freshFor = 10_000;

  /** @param {() => Promise<T>} read @param {() => void} changed */
  constructor(read, changed) {
    this.read = read;
    this.changed = changed;
  }

  /**
   * Resolves after a read that began after this call. Reads never overlap, so an old answer cannot replace a new one.
   */
  reload() {
    this.#askedAt = Date.now();
    this.#stale = true;
    return (this.#reading ??= this.#readUntilFresh());
  }

  /** Reads again what changes seldom or costs much, unless that was done just now. */
  async freshen() {
    if (Date.now() - this.#askedAt >= (this.problem ? retryAfter : this.freshFor)) await this.reload();
  }

  async #readUntilFresh() {
    try {
      while (this.#stale) {
        this.#stale = false;
        await this.#readOnce();
        this.changed();
      }
    } finally {
      this.#reading = undefined;
    }
  }

  async #readOnce() {
    try {
      this.value = await this.read();
      this.problem = undefined;
    } catch (error) {
      this.problem = asProblem(error);
      if (!this.problem.passing) this.value = undefined;
    }
  }
}

const pageSize = 50;
const largestPage = 500;

/** The start of one of the API's lists, which grows on demand. @template T @extends {Resource<List<T>>} */
export class Listing extends Resource {
  #wanted = pageSize;

  /** @param {string} path @param {Query} query @param {() => void} changed */
  constructor(path, query, changed) {
    super(() => readList(path, query, this.#wanted), changed);
  }

  get items() {
    return this.value?.items ?? [];
  }

  extend() {
    this.#wanted += pageSize;
    return this.reload();
  }
}

/** @template T @param {string} path @param {Query} query @param {number} wanted @returns {Promise<List<T>>} */
export async function readList(path, query, wanted) {
  /** @type {List<T>} */
  const list = { items: [], next_cursor: null };
  do {
    /** @type {List<T>} */
    const page = await get(path, {
      ...query,
      limit: Math.min(wanted - list.items.length, largestPage),
      cursor: list.next_cursor,
    });
    list.items.push(...page.items);
    list.next_cursor = page.next_cursor;
  } while (list.next_cursor && list.items.length < wanted);
  return list;
}
