// The panel beside a conversation: its party, its turns, and the gravest actions.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Transcript } from "./transcript.js" */
/** @import { Conversation, Turn } from "../types" */
import { call, conversationPath, post } from "../shared/api.js";
import { ask, checkbox } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { capitalised, clock, count, duration, partyName, webAddress } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { channelLabel } from "../shared/layout.js";
import { badge, button, facts, iconButton, isolated, outsideLink, when } from "../shared/parts.js";
import { linkToList } from "../shared/route.js";
import { toast } from "../shared/toasts.js";
import { shownValue } from "../contacts/contact-actions.js";
import { blank } from "./writings.js";

const turnsShown = 5;

/**
 * @param {Shell} shell @param {Conversation} c @param {Transcript} transcript
 * @param {{hide: () => void, erase: () => void, triage: Child, contact: [string, Child][]}} pane
 */
export function details(shell, c, transcript, { hide, erase, triage, contact }) {
  const turns = transcript.thread.value?.recentTurns ?? [];
  const metadata = Object.entries(c.metadata ?? {}).map(metadataFact);
  const vouched = c.party.verified && shell.channel(c.channel)?.kind === "widget";
  const body = [
    triage,
    contact.map(([heading, content]) => content && section(heading, content)),
    section("Party", partyFacts(c)),
    section("Conversation", conversationFacts(shell, c)),
    metadata.length > 0 && section(vouched ? "Vouched for by your site" : "Metadata", facts(metadata)),
    turns.length > 0 && section("The agent's turns", h("ul.turns", {}, turns.slice(0, turnsShown).map(turnRow))),
    graveActions(shell, c, transcript, erase),
  ];
  return h(
    "aside.details",
    { "aria-label": "Details" },
    h("header.bar", {}, h("h2", {}, "Details"), iconButton("cross", "Hide details", hide, { name: "hide-details" })),
    h("div.details-scroll", {}, ...body),
  );
}

/** @param {string} heading @param {Child} content */
const section = (heading, content) => h("section", { key: heading }, h("h3", {}, heading), content);

/** @param {Conversation} c */
const partyFacts = ({ party }) =>
  facts([
    ["Name", party.name && isolated(party.name)],
    ["Id", isolated(party.id)],
    ["Kind", isolated(capitalised(party.kind))],
    ["Identity", party.verified ? badge("good", "Verified") : badge("neutral", "Not verified")],
  ]);

/** @param {Shell} shell @param {Conversation} c */
function conversationFacts(shell, c) {
  const address = webAddress(c.url);
  return facts([
    ["Channel", channelLabel(shell, c.channel)],
    ["Key", c.key !== c.party.id && isolated(c.key)],
    ["Began", when(c.created_at)],
    ["Unanswered", c.unanswered],
    ["Source", address && outsideLink(address, "Open ", icon("outside"))],
  ]);
}

/** @param {[string, unknown]} field @returns {[string, Child]} */
const metadataFact = ([name, value]) => [name, isolated(shownValue(value))];

/** @param {Shell} shell @param {Conversation} c @param {Transcript} transcript @param {() => void} erase */
function graveActions(shell, c, transcript, erase) {
  const banOrLift = c.banned
    ? button([icon("ban"), "Lift the ban"], () => lift(shell, c), { name: "unban", class: "quiet" })
    : button([icon("ban"), "Ban…"], () => ban(shell, c), { name: "ban", class: "quiet" });
  const forgetAsSeen = () => forget(shell, c, transcript.seenSeq);
  const forgetButton = button([icon("trash"), "Forget…"], forgetAsSeen, { name: "forget", class: "quiet" });
  const eraseButton = button([icon("eraser"), "Erase a message…"], erase, { name: "choose-to-erase", class: "quiet" });
  return h("section.grave", { changes: true }, banOrLift, shell.isOwner && [eraseButton, forgetButton]);
}

/** @param {Turn} turn */
function turnRow(turn) {
  const outcome = {
    queued: "Waiting",
    running: "Working",
    cancelled: "Stopped",
    dead: "No answer",
    done: turn.replies ? count(turn.replies, "reply", "replies") : "No reply",
  }[turn.state];
  const took = turn.ended_at && ` in ${duration(Date.parse(turn.ended_at) - Date.parse(turn.created_at))}`;
  return h(
    "li",
    { key: turn.id, class: turn.state },
    h("span", {}, outcome, turn.state === "done" && took),
    when(turn.created_at, clock),
  );
}

/** @param {Shell} shell @param {Conversation} c */
function ban(shell, c) {
  const body = [
    h("p", {}, "Its new messages are refused, and its open work is cancelled. You can lift the ban later."),
    checkbox("party", ["Ban ", isolated(partyName(c)), ` on all of ${c.channel}`]),
  ];
  /** @param {FormData} fields */
  const submit = (fields) => post(`${conversationPath(c.id)}/ban`, { party: fields.has("party") });
  const question = { title: "Ban this conversation?", accept: "Ban", danger: true, body, submit };
  return shell.perform(() => ask(question), "Banned");
}

/** @param {Shell} shell @param {Conversation} c */
const lift = (shell, c) =>
  shell.perform(async () => {
    /** @type {Conversation} */
    const after = await call("DELETE", `${conversationPath(c.id)}/ban`);
    if (after.banned) toast("The conversation's ban is lifted. Its party is still banned.", { tone: "warn" });
    return !after.banned;
  }, "Ban lifted");

/** @param {Shell} shell @param {Conversation} c @param {number} seenSeq */
function forget(shell, c, seenSeq) {
  const what = ["Every message, note and file of the conversation with ", isolated(partyName(c))];
  const body = h("p", {}, ...what, " is deleted. This cannot be undone.");
  async function submit() {
    await call("DELETE", `${conversationPath(c.id)}?expected_seq=${seenSeq}`);
    shell.writings.change(c.id, blank);
    shell.go(linkToList(shell.route));
  }
  const question = { title: "Forget this conversation?", accept: "Forget for ever", danger: true, body, submit };
  return shell.perform(() => ask(question), "Forgotten");
}
