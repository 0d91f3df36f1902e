// The knowledge bases, which decide how much of all this the console shows. The stream says nothing of them.
/** @import { Base, Gap, List } from "../types" */
import { get } from "../shared/api.js";
import { Resource } from "../shared/resource.js";

/** @typedef {{bases: Base[], inUse: boolean}} Known */

const freshFor = 25_000;

/** @returns {Promise<Known>} */
async function readBases() {
  /** @type {List<Base>} */
  const { items: bases } = await get("knowledge");
  if (bases.length) return { bases, inUse: true };
  // An agent with knowledge of its own may report gaps too.
  /** @type {List<Gap>} */
  const gaps = await get("gaps", { limit: 1 });
  return { bases, inUse: gaps.items.length > 0 };
}

/** @extends {Resource<Known>} */
export class Bases extends Resource {
  #askedAt = 0;

  /** @param {() => void} changed */
  constructor(changed) {
    super(readBases, changed);
  }

  get items() {
    return this.value?.bases ?? [];
  }

  get ids() {
    return this.items.map((base) => base.id);
  }

  /** Reads them again only if that was some time ago, or failed. */
  async freshen() {
    if (Date.now() - this.#askedAt < freshFor && !this.problem) return;
    this.#askedAt = Date.now();
    await this.reload();
  }
}

/** @param {string} id */
export const basePath = (id) => `knowledge/${encodeURIComponent(id)}`;
