// The agent beside people, by channel, tag or operator.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Comparison, Sides, SideRecord } from "../types" */
import { h } from "../shared/dom.js";
import { count, duration, number } from "../shared/format.js";
import { chosen, filterTabs } from "../shared/layout.js";

export const groupings = [
  ["channel", "By channel"],
  ["tag", "By tag"],
  ["operator", "By operator"],
];

/** @param {number | null} ms */
const time = (ms) => (ms === null ? "–" : duration(ms));

/** @param {SideRecord} side */
const score = ({ mean_score, ratings }) =>
  mean_score === null ? "–" : [`★ ${mean_score.toFixed(1)} `, h("span.hint", {}, count(ratings, "rating"))];

/** @param {string} name @param {SideRecord} side @param {number | null} wait */
function row(name, side, wait) {
  const cells = [number(side.conversations), time(wait), score(side)].map((cell) => h("td", {}, cell));
  return h("tr", {}, h("th", { scope: "row" }, h("bdi", {}, name)), cells);
}

/** @param {string} name @param {Sides} sides */
const agentRow = (name, { agent }) => row(name, agent, agent.median_first_reply_ms);

/** @param {string} name @param {Sides} sides */
const peopleRow = (name, { people }) => row(name, people, people.median_time_to_person_ms);

/**
 * Each side has its own, so that a phone can stack them.
 * @param {string} side @param {string} wait @param {Child} rows @param {Child} total
 */
function table(side, wait, rows, total) {
  const titles = ["Conversations", wait, "Rating"].map((title) => h("th", { scope: "col" }, title));
  const head = h("thead", {}, h("tr", {}, h("td"), titles));
  const whole = h("table", {}, h("caption", {}, side), head, h("tbody", {}, rows), h("tfoot", {}, total));
  return h("div.sideways", { tabindex: 0, role: "group", "aria-label": side }, whole);
}

/** @param {Shell} shell @param {Comparison} comparison */
export function comparisonCard(shell, { total, items }) {
  const by = chosen(shell, "by", groupings);
  const ofAgent = by === "operator" ? [] : items.map((sides) => agentRow(sides.key ?? "", sides));
  const ofPeople = items.map((sides) =>
    peopleRow(by === "operator" ? shell.nameOf(sides.key) : (sides.key ?? ""), sides),
  );
  const tables = [
    table("The agent alone", "First reply", ofAgent, agentRow("All", total)),
    table("Needed a person", "Time to a person", ofPeople, peopleRow("All", total)),
  ];
  return h(
    "section.card.comparison",
    {},
    h("header", {}, h("h2", {}, "The agent and people"), filterTabs(shell, "by", groupings, "Grouping")),
    h("div.sides", {}, tables),
    h("p.hint", {}, "Times are medians. A rating counts for the last operator who replied, or else for the agent."),
  );
}
