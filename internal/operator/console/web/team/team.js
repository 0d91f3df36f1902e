// The colleagues with whom work is shared, and the tags in use. They change seldom, so they are read seldom.
/** @import { Colleague, List } from "../types" */
import { get } from "../shared/api.js";
import { Resource } from "../shared/resource.js";

/** @typedef {{colleagues: Colleague[], tags: string[]}} Known */

/** @returns {Promise<Known>} */
async function read() {
  const [team, tags] = await Promise.all([
    /** @type {Promise<List<Colleague>>} */ (get("team")),
    /** @type {Promise<List<{name: string}>>} */ (get("tags")),
  ]);
  return { colleagues: team.items, tags: tags.items.map(({ name }) => name) };
}

/** @extends {Resource<Known>} */
export class Team extends Resource {
  /** @param {() => void} changed */
  constructor(changed) {
    super(read, changed);
  }

  get tags() {
    return this.value?.tags ?? [];
  }

  /** Those who may see all of the channels. @param {string[]} channels */
  on(channels) {
    return (this.value?.colleagues ?? []).filter((one) => channels.every((id) => one.channels.includes(id)));
  }

  /** @param {string} id */
  isAway(id) {
    return this.value?.colleagues.find((one) => one.id === id)?.away ?? false;
  }
}
