// How much comes in, who answers it, and how fast.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Comparison, Figures, Stats } from "../types" */
import { get } from "../shared/api.js";
import { barChart } from "./chart.js";
import { h } from "../shared/dom.js";
import { duration, number, utcDay } from "../shared/format.js";
import { channelFilter, chosen, filterTabs, pageFrame } from "../shared/layout.js";
import { emptyState, placeholder, staleNotice } from "../shared/parts.js";
import { Resource } from "../shared/resource.js";
import { comparisonCard, groupings } from "../team/comparison.js";

const periods = [
  ["14", "14 days"],
  ["30", "30 days"],
  ["90", "90 days"],
];

/** @param {Figures} figures */
const share = ({ conversations, agent_alone }) => (conversations ? (100 * agent_alone) / conversations : null);
/** @param {number} value */
const percent = (value) => `${Math.round(value)}%`;

export class OverviewPage {
  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.stats = this.#newStats();
  }

  /** Each choice has its own, so that no figures stay under another's name. @returns {Resource<[Stats, Comparison]>} */
  #newStats() {
    const { shell } = this;
    const query = { days: chosen(shell, "days", periods), channel: shell.route.query.channel };
    const by = chosen(shell, "by", groupings);
    return new Resource(
      () => Promise.all([get("stats", query), get("stats/comparison", { ...query, by })]),
      shell.draw,
    );
  }

  title() {
    return "Overview";
  }

  navigate() {
    this.stats = this.#newStats();
    this.refresh();
  }

  /** The medians cost more than a list, and need not follow every message. */
  refresh() {
    return this.stats.freshen();
  }

  view() {
    const { shell, stats } = this;
    return pageFrame(
      shell,
      {
        lead: "Conversations by the day on which they began, in UTC.",
        tools: [filterTabs(shell, "days", periods), channelFilter(shell)],
      },
      stats.value
        ? [
            staleNotice(stats),
            charts(stats.value[0]),
            stats.value[0].conversations > 0 && comparisonCard(shell, stats.value[1]),
          ]
        : placeholder(stats),
    );
  }
}

/** @param {Stats} stats */
function charts(stats) {
  if (!stats.conversations)
    return emptyState("chart", "No conversations in this period", "The charts fill as people write.");
  const labels = stats.days.map((day) => utcDay(day.date));
  /**
   * @param {string} title
   * @param {string} hint
   * @param {(figures: Figures) => number | null} measure
   * @param {(value: number) => string} format
   */
  const single = (title, hint, measure, format) => {
    const whole = measure(stats);
    return panel(
      title,
      whole === null ? "–" : format(whole),
      hint,
      barChart({
        labels,
        format,
        scale: format === percent ? "percent" : "time",
        series: [{ name: title, values: stats.days.map(measure) }],
      }),
    );
  };
  return h(
    "div.charts",
    {},
    panel(
      "Conversations",
      number(stats.conversations),
      `in all, ${number(stats.agent_alone)} by the agent alone`,
      barChart({
        labels,
        format: number,
        scale: "count",
        series: [
          { name: "Agent alone", values: stats.days.map((day) => day.agent_alone) },
          { name: "All others", values: stats.days.map((day) => day.conversations - day.agent_alone) },
        ],
      }),
    ),
    single("Answered by the agent alone", "with no person asked for or stepping in", share, percent),
    single("Time to first reply", "median, until one arrived", (figures) => figures.median_first_reply_ms, duration),
    single(
      "Time to a person",
      "median, from request to takeover",
      (figures) => figures.median_time_to_person_ms,
      duration,
    ),
  );
}

/** @param {string} title @param {string} figure @param {string} hint @param {import("../shared/dom.js").Child} chart */
const panel = (title, figure, hint, chart) =>
  h(
    "section.card",
    {},
    h("h2", {}, title),
    h("p.figure", {}, h("strong", {}, figure), h("span.hint", {}, hint)),
    chart,
  );
