// What the set-up steps need to know beside the shell's channels, bases and team.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Agent, Channel, Conversation, List } from "../types" */
import { get } from "../shared/api.js";
import { Resource } from "../shared/resource.js";

/** @typedef {{agents: Agent[], heard: Set<string>}} Known `heard` has the channels with a conversation */

/** A channel's last event would not tell: it may be a ping. @param {string} [channel] */
export async function hasConversations(channel) {
  /** @type {List<Conversation>} */
  const { items } = await get("conversations", { channel, limit: 1 });
  return items.length > 0;
}

/** Those on which parties write. @param {Channel[]} channels */
export const inService = (channels) => channels.filter((one) => one.health !== "removed" && !one.bridge_only);

/** @extends {Resource<Known>} */
export class Progress extends Resource {
  /** @param {Shell} shell */
  constructor(shell) {
    /** @type {Set<string>} */
    const heard = new Set();
    super(() => read(shell, heard), shell.draw);
  }
}

/** @param {Shell} shell @param {Set<string>} heard @returns {Promise<Known>} */
async function read(shell, heard) {
  if (!shell.summary.value) await shell.summary.reload();
  /** @param {Channel} channel */
  const listen = async ({ id }) => heard.has(id) || ((await hasConversations(id)) && heard.add(id));
  const [agents] = await Promise.all([
    /** @type {Promise<List<Agent>>} */ (get("agents")),
    shell.bases.reload(),
    ...inService(shell.channels).map(listen),
  ]);
  return { agents: agents.items, heard };
}
