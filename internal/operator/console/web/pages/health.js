// What is wrong with a channel or an agent, since when, and what waits.
/** @import { Agent, Channel, HealthProblem } from "../types" */
import { h } from "../shared/dom.js";
import { capitalised, count, moment, number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { badge, facts, isolated } from "../shared/parts.js";
import { linkTo } from "../shared/route.js";

const healths = /** @type {const} */ ({
  ok: ["good", "Healthy"],
  degraded: ["warn", "Needs attention"],
  down: ["bad", "Down"],
  suspended: ["neutral", "Suspended"],
  removed: ["neutral", "Removed"],
});

/** For each cause, the page that lists what waits, and what that is. */
const waitingAt = {
  connection: ["deliveries", "delivery", "deliveries"],
  signature: ["channels", ""],
  sending: ["deliveries", "delivery", "deliveries"],
  agent: ["turns", "turn"],
  undelivered: ["deliveries", "delivery", "deliveries"],
  quarantine: ["quarantine", "event"],
};

/** @param {Channel["health"]} health */
export const healthBadge = (health) => badge(healths[health][0], healths[health][1]);

/** @param {HealthProblem} problem @param {string} [channel] */
export function problemLine({ cause, detail, since, waiting }, channel) {
  const [page, noun, nouns] = waitingAt[cause];
  const label = `${count(waiting, noun, nouns)} ${waiting === 1 ? "waits" : "wait"}`;
  const link = h("a", { href: linkTo(page, "", { channel }) }, label);
  return h(
    "p.failure",
    { key: `${cause}/${since}` },
    isolated(capitalised(detail)),
    `. Since ${moment(since)}. `,
    waiting > 0 && link,
  );
}

/** @param {Agent} agent */
export function agentCard({ id, kind, channels, health, problems, queued, running, stalled, probe_at }) {
  const answering = `${kind}, answers ${channels.join(", ") || "no channel"}`;
  const heading = h("div.heading", {}, h("h3.clip", {}, id), h("p.hint.clip", {}, answering));
  const probing = "One call tries it again at least every half minute. When it answers, the rest follow by themselves.";
  return h(
    "section.card.channel-card",
    { key: id },
    h("header", {}, h("span.channel-mark", {}, icon("agent")), heading, healthBadge(health)),
    facts([
      ["Queued", number(queued)],
      ["Running", number(running)],
      ["Until it is back", number(stalled)],
    ]),
    problems.map((problem) => problemLine(problem)),
    probe_at && h("p.hint", {}, probing),
  );
}
