// The questions behind assigning, tagging and snoozing, for one conversation or many.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */
import { ask, field } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { moment } from "../shared/format.js";

/** @param {string} name @param {string} value @param {import("../shared/dom.js").Child} label @param {boolean} on */
const option = (name, value, label, on) =>
  h("label.choice", {}, h("input", { type: "radio", name, value, checked: on, autofocus: on }), h("span", {}, label));

/** @param {string} text */
const aside = (text) => h("span.hint", {}, ` ${text}`);

/** @param {Shell} shell @param {Conversation[]} chosen @param {(operator: string | null) => Promise<unknown>} assign */
export async function askWho(shell, chosen, assign) {
  await shell.team.reload();
  const able = shell.team.on(chosen.map((c) => c.channel)).filter((one) => !one.read_only);
  able.sort((a, b) => a.name.localeCompare(b.name));
  const current = chosen.length === 1 ? chosen[0].assignee : null;
  const marked = able.find(({ id }) => id === current)?.id ?? shell.me;
  const options = able.map(({ id, name, away }) => {
    const remarks = [id === shell.me && "you", away && "away"].filter(Boolean).join(", ");
    return option("operator", id, [h("bdi", {}, name), remarks && aside(`(${remarks})`)], id === marked);
  });
  return ask({
    title: "Assign to",
    accept: "Assign",
    body: [
      h("div.options", { role: "radiogroup", "aria-label": "Who" }, options, option("operator", "", "Nobody", false)),
      h("p.hint", {}, "They are told. Who answers now stays the same until they take over."),
    ],
    submit: (fields) => assign(String(fields.get("operator")) || null),
  });
}

/** @param {Shell} shell @param {string} verb @param {(tag: string) => Promise<unknown>} act */
export function askTag(shell, verb, act) {
  const input = h("input", { name: "tag", required: true, maxlength: 50, autocomplete: "off", list: "known-tags" });
  const known = shell.team.tags.map((value) => h("option", { value }));
  return ask({
    title: `${verb} a tag`,
    accept: verb,
    body: [field("Tag", input), h("datalist", { id: "known-tags" }, known)],
    async submit(fields) {
      await act(String(fields.get("tag")).trim());
      await shell.team.reload();
    },
  });
}

/** @param {Date} now @returns {[string, Date][]} */
function usualTimes(now) {
  /** @param {number} days */
  const morning = (days) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, 9);
  return [
    ["In an hour", new Date(now.getTime() + 3_600_000)],
    ["Tomorrow", morning(1)],
    ["On Monday", morning((8 - now.getDay()) % 7 || 7)],
  ];
}

/** @param {(until: string) => Promise<unknown>} snooze */
export function askUntil(snooze) {
  const options = usualTimes(new Date()).map(([label, time], index) =>
    option("until", time.toISOString(), [label, aside(moment(time.getTime()))], index === 1),
  );
  /** @param {Event} event */
  function chooseOwn(event) {
    const form = /** @type {HTMLFormElement} */ (/** @type {HTMLInputElement} */ (event.target).form);
    /** @type {RadioNodeList} */ (form.elements.namedItem("until")).value = "own";
  }
  const ownTime = h("input", { type: "datetime-local", name: "time", "aria-label": "Your time", oninput: chooseOwn });
  return ask({
    title: "Snooze until",
    accept: "Snooze",
    body: [
      h(
        "div.options",
        { role: "radiogroup", "aria-label": "When" },
        options,
        h("div.own-time", {}, option("until", "own", "Another time", false), ownTime),
      ),
      h("p.hint", {}, "It leaves the queues until then, or until the party writes. You are told when it is back."),
    ],
    submit(fields) {
      const until = new Date(String(fields.get(fields.get("until") === "own" ? "time" : "until")));
      if (!(until.getTime() > Date.now())) throw new Error("Choose a day and a time that are still to come.");
      return snooze(until.toISOString());
    },
  });
}
