// The queues of conversations.
/** @import { IconName } from "./icons.js" */
/** @import { Query, Route } from "../types" */

/**
 * @typedef {object} Queue
 * @property {string} id
 * @property {string} label
 * @property {IconName} icon
 * @property {string} key follows "g" in its shortcut
 * @property {(me: string) => Query} filter
 * @property {[string, string]} empty
 */

/** @type {Queue[]} */
export const queues = [
  {
    id: "requested",
    label: "Needs a person",
    icon: "hand",
    key: "n",
    filter: () => ({ state: "requested" }),
    empty: ["Nobody is waiting", "When the agent or a party asks for a person, the conversation appears here."],
  },
  {
    id: "mine",
    label: "Mine",
    icon: "person",
    key: "m",
    filter: (me) => ({ operator: me }),
    empty: [
      "You hold no conversation",
      "Take one over, or simply reply, and it stays here until you hand it back or close it.",
    ],
  },
  {
    id: "assigned",
    label: "Assigned to me",
    icon: "assign",
    key: "y",
    filter: (me) => ({ assignee: me, closed: false }),
    empty: ["Nothing is assigned to you", "What a colleague passes to you, or is shared out to you, appears here."],
  },
  {
    id: "drafts",
    label: "Drafts",
    icon: "pencil",
    key: "d",
    filter: () => ({ drafts: true }),
    empty: ["No drafts to approve", "On a channel with mode: approve, the agent's replies wait here."],
  },
  {
    id: "agent",
    label: "With the agent",
    icon: "agent",
    key: "a",
    filter: () => ({ state: "agent", closed: false }),
    empty: ["The agent has no open conversation", "New conversations appear here as they arrive."],
  },
  {
    id: "open",
    label: "All open",
    icon: "bubble",
    key: "l",
    filter: () => ({ closed: false }),
    empty: ["No open conversations", "The Channels page shows how to connect a place where people write."],
  },
  {
    id: "snoozed",
    label: "Snoozed",
    icon: "clock",
    key: "s",
    filter: () => ({ snoozed: true }),
    empty: ["Nothing is snoozed", "A snoozed conversation waits here until its time, or until the party writes."],
  },
  {
    id: "closed",
    label: "Closed",
    icon: "done",
    key: "c",
    filter: () => ({ closed: true }),
    empty: ["Nothing is closed yet", "A closed conversation rests here until its next message."],
  },
];

/** @param {Route} route */
export const queueOf = (route) => queues.find((queue) => queue.id === route.query.queue) ?? queues[0];
