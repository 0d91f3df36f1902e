// The steps from an empty gateway to a working one. Each is judged from the gateway's state.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Agent, Base, Channel } from "../types" */
/** @import { Known } from "./progress.js" */
import { invite } from "../accounts/inviting.js";
import { problemLine } from "../pages/health.js";
import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { button, isolated } from "../shared/parts.js";
import { linkTo } from "../shared/route.js";
import { inService } from "./progress.js";
import { channelGuide, snippetView } from "./snippets.js";

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} title
 * @property {boolean} done
 * @property {string} state how it stands, in a line
 * @property {Child} next what to do, while it is not done
 * @property {Child} [result] the way to what came of it, once it is
 */

/** @param {Shell} shell @param {Known} known @returns {Step[]} */
export function stepsOf(shell, { agents, heard }) {
  const channels = inService(shell.channels);
  if (!channels.length) return [firstChannel(), colleague(shell)];
  const attached = agents.filter((one) => one.channels.length);
  return [
    ...channels.map((channel) => firstMessage(channel, heard.has(channel.id), shell.session.public_url)),
    replies(channels),
    agent(attached),
    documents(shell.bases.items, attached),
    alerts(channels),
    colleague(shell),
  ];
}

/** @param {{id: string}[]} things */
const named = (things) => new Intl.ListFormat("en").format(things.map(({ id }) => id));

/** @param {string} page its path under docs */
const manual = (page) => h("p.hint", {}, "In the manual: ", h("code", {}, `docs/${page}.md`));

/** @param {string} page @param {string} label */
const pageButton = (page, label) => h("a.button", { href: linkTo(page) }, label);

/** @returns {Step} */
const firstChannel = () => ({
  id: "channel",
  title: "Add a channel",
  done: false,
  state: "There is no place where people can write.",
  next: [
    snippetView(["This adds a chat to try:", "channels:\n  site: {kind: widget, demo: true}"]),
    manual("guides/site-chat"),
  ],
});

/** @type {Record<string, string | undefined>} */
const guides = { github: "guides/repository", widget: "guides/site-chat", email: "guides/mailbox" };

/** @param {Channel} channel @param {boolean} done @param {string} base @returns {Step} */
function firstMessage(channel, done, base) {
  const { id, kind, last_event_at, health, problems } = channel;
  const waiting = last_event_at ? "Events arrive, but none has begun a conversation." : "Nothing has arrived yet.";
  const obstacles = problems.filter(({ cause }) => ["connection", "signature", "quarantine"].includes(cause));
  const guide = guides[kind];
  const listed = linkTo("conversations", "", { queue: "open", channel: id });
  return {
    id: `message-${id}`,
    title: `Get a first message on ${id}`,
    done,
    state: done ? "It has a conversation." : health === "suspended" ? "The channel is suspended." : waiting,
    next: [obstacles.map((problem) => problemLine(problem, id)), channelGuide(channel, base), guide && manual(guide)],
    result: h("a.button.small", { href: listed, "aria-label": `Open conversations on ${id}` }, "Open"),
  };
}

/** What gives a kind of channel somewhere to send. @type {Record<string, string | undefined>} */
const outlets = { webhook: "a reply_url", github: "a token or an app", email: "an smtp server" };

/** @param {Channel[]} channels @returns {Step} */
function replies(channels) {
  const mute = channels.filter(({ sends }) => !sends);
  /** @param {Channel} channel */
  const faultsOf = ({ problems }) => problems.filter(({ cause }) => cause === "sending" || cause === "undelivered");
  const failing = channels.filter((channel) => faultsOf(channel).length);
  const fine = failing.length ? `Sending fails on ${named(failing)}.` : "Every channel has somewhere to send.";
  return {
    id: "replies",
    title: "Let replies go out",
    done: !mute.length && !failing.length,
    state: mute.length ? `Replies on ${named(mute)} are recorded, and reach nobody.` : fine,
    next: [
      mute.map(({ id, kind }) => h("p", {}, `Give the channel ${id} ${outlets[kind] ?? "credentials"}.`)),
      failing.map((channel) => faultsOf(channel).map((problem) => problemLine(problem, channel.id))),
    ],
  };
}

/** @param {Agent[]} attached @returns {Step} */
function agent(attached) {
  const step = { id: "agent", title: "Attach an agent", done: false };
  if (!attached.length) {
    const instruction = "Add one, and write agent: bot in a channel. This one quotes your documents, with no model:";
    const next = [snippetView([instruction, "agents:\n  bot: {kind: faq}"]), manual("guides/own-agent")];
    return { ...step, state: "Without one, every message asks for a person.", next };
  }
  const ailing = attached.filter(({ health }) => health !== "ok");
  /** @param {Agent} one */
  const cure = ({ id, kind, problems }) => [
    problems.map((problem) => problemLine(problem)),
    kind === "pull"
      ? h("p", {}, `See that the program which claims the turns of ${id} is running.`)
      : snippetView(["Send it a trial turn from the server:", `gateway check --agent ${id}`]),
  ];
  const state = ailing.length
    ? `Something is wrong with ${named(ailing)}.`
    : `Nothing is wrong with ${named(attached)}.`;
  return { ...step, done: !ailing.length, state, next: [ailing.map(cure), manual("guides/own-agent")] };
}

/** @param {Base[]} bases @param {Agent[]} attached @returns {Step} */
function documents(bases, attached) {
  const step = { id: "documents", title: "Give it your documents", done: false };
  if (!bases.length) {
    const instruction = "Name their folder, and write knowledge: [docs] in the agent:";
    const next = [snippetView([instruction, "knowledge:\n  docs: {paths: [./docs]}"]), manual("reference/knowledge")];
    return { ...step, state: "Skip this if your agent has knowledge of its own.", next };
  }
  if (attached.length && !attached.some(({ knowledge }) => knowledge)) {
    const line = `knowledge: [${bases.map(({ id }) => id).join(", ")}]`;
    const next = [snippetView(["Write this in the agent:", line]), manual("reference/knowledge")];
    return { ...step, state: `No channel's agent is given ${named(bases)}.`, next };
  }
  const unread = bases.filter((base) => base.state === "failed" || !base.documents);
  const total = bases.reduce((sum, base) => sum + base.documents, 0);
  return {
    ...step,
    done: !unread.length,
    state: unread.length
      ? `The reading of ${named(unread)} has not succeeded yet.`
      : `${count(total, "document")} read.`,
    next: [
      unread.map(({ error }) => error && h("p.failure", {}, isolated(error))),
      pageButton("knowledge", "Open Knowledge"),
    ],
  };
}

/** @param {Channel[]} channels @returns {Step} */
function alerts(channels) {
  const silent = channels.filter(({ notifies }) => !notifies);
  const where = silent.length < channels.length ? ` on ${named(silent)}` : "";
  const target = 'notify:\n  phone: {kind: ntfy, url: "https://ntfy.sh/${TOPIC}"}';
  return {
    id: "alerts",
    title: "Get alerts on your phone",
    done: !silent.length,
    state: silent.length
      ? `A request for a person${where} shows only in the console.`
      : "A notify target or a bridge is configured.",
    next: [
      snippetView(["Subscribe to a topic that nobody can guess in the ntfy app, set TOPIC to it, and add:", target]),
      h("p", {}, "Or add a bridge, to read and answer in your own Telegram, Slack or Discord."),
      manual("guides/site-chat"),
    ],
  };
}

/** @param {Shell} shell @returns {Step} */
function colleague(shell) {
  const { length } = shell.session.team;
  return {
    id: "colleague",
    title: "Invite a colleague",
    done: length > 1,
    state: length > 1 ? `The team has ${count(length, "operator")}.` : "You are the only operator.",
    next: [
      h("p", {}, "You get a link to send them, with which they choose a password."),
      button("Invite", () => invite(shell), { name: "invite", changes: true }),
    ],
  };
}
