// The agent beside people, by channel, tag or operator.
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

/** @param {string} name @param {Sides} sides @param {boolean} withAgent */
function row(name, { agent, people }, withAgent) {
  const ofAgent = withAgent
    ? [number(agent.conversations), time(agent.median_first_reply_ms), score(agent)]
    : ["", "", ""];
  const cells = [...ofAgent, number(people.conversations), time(people.median_time_to_person_ms), score(people)];
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, h("bdi", {}, name)),
    cells.map((cell) => h("td", {}, cell)),
  );
}

/** @param {Shell} shell @param {Comparison} comparison */
export function comparisonCard(shell, { total, items }) {
  const by = chosen(shell, "by", groupings);
  const titles = ["Conversations", "First reply", "Rating", "Conversations", "Time to a person", "Rating"];
  const head = [
    h(
      "tr",
      {},
      h("td"),
      ["The agent alone", "Needed a person"].map((side) => h("th", { scope: "colgroup", colspan: 3 }, side)),
    ),
    h(
      "tr",
      {},
      h("td"),
      titles.map((title) => h("th", { scope: "col" }, title)),
    ),
  ];
  const rows = items.map((sides) =>
    row(by === "operator" ? shell.nameOf(sides.key) : (sides.key ?? ""), sides, by !== "operator"),
  );
  const table = h("table", {}, h("thead", {}, head), h("tbody", {}, rows), h("tfoot", {}, row("All", total, true)));
  return h(
    "section.card.comparison",
    {},
    h("header", {}, h("h2", {}, "The agent and people"), filterTabs(shell, "by", groupings, "Grouping")),
    h("div.sideways", { tabindex: 0, role: "group", "aria-label": "The comparison" }, table),
    h("p.hint", {}, "Times are medians. A rating counts for the last operator who replied, or else for the agent."),
  );
}
