// What the console shows on every page: counts, unread alerts and channels.
/** @import { Alert, Channel, Conversation, List, Queues } from "./types" */
import { get } from "./api.js";

/**
 * @typedef {object} Summary
 * @property {Queues} queues
 * @property {Channel[]} channels
 * @property {Alert[]} alerts the newest unread ones
 * @property {number} unread
 * @property {Conversation[]} awaitingMe those that the operator holds and owes an answer
 */

/** @param {string} operator @returns {Promise<Summary>} */
export async function readSummary(operator) {
  const [queues, channels, alerts] = await Promise.all([
    /** @type {Promise<Queues>} */ (get("queues")),
    /** @type {Promise<List<Channel>>} */ (get("channels")),
    /** @type {Promise<List<Alert>>} */ (get("inbox", { unread: true })),
  ]);
  /** @type {{unread: number}} */
  const { unread } = alerts.next_cursor ? await get("inbox/count") : { unread: alerts.items.length };
  /** @type {{items: Conversation[]}} */
  const mine = queues.mine ? await get("conversations", { operator }) : { items: [] };
  return { queues, channels: channels.items, alerts: alerts.items, unread, awaitingMe: mine.items.filter((c) => c.unanswered) };
}

/** How many things wait for the operator, for the title's badge. @param {Summary} summary */
export const waitingCount = ({ queues, awaitingMe }) => queues.requested + queues.drafts + awaitingMe.length;
