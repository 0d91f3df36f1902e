// The knowledge bases, which decide how much of all this the console shows. The stream says nothing of them.
/** @import { Base, Gap, List } from "../types" */
import { get } from "../shared/api.js";
import { Resource } from "../shared/resource.js";

/** @typedef {{bases: Base[], inUse: boolean}} Known */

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
  freshFor = 25_000;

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
}

/** @param {string} id */
export const basePath = (id) => `knowledge/${encodeURIComponent(id)}`;
