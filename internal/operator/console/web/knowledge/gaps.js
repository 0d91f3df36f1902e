// Taking a gap off the list.
/** @import { Gap, List } from "../types" */
import { asProblem, post } from "../shared/api.js";
import { readList } from "../shared/resource.js";

/** One that a colleague has dismissed meanwhile is as good as done. @param {Gap} gap */
export async function dismiss({ id }) {
  try {
    await post(`gaps/${id}/dismiss`);
  } catch (error) {
    if (asProblem(error).status !== 404) throw error;
  }
}

/** Dismisses the gap that lists a party's message, if one does. @param {string} conversation @param {number} seq */
export async function dismissGapAt(conversation, seq) {
  /** @type {List<Gap>} */
  const { items } = await readList("gaps", {}, Infinity);
  const gap = items.find((g) => g.conversations.some((asking) => asking.id === conversation && asking.seq === seq));
  if (gap) await dismiss(gap);
}
