// What single keys do, and the sheet that lists them.
/** @import { Shell } from "./shell.js" */
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { focus } from "../shared/focus.js";
import { queues } from "../shared/queues.js";
import { linkTo } from "../shared/route.js";
import { preferences } from "../shared/storage.js";

const destinations = [
  ...queues.map(({ key, label, id }) => ({ key, label, link: linkTo("conversations", "", { queue: id }) })),
  { key: "i", label: "Inbox", link: linkTo("inbox") },
  { key: "p", label: "Contacts", link: linkTo("contacts") },
  { key: "o", label: "Overview", link: linkTo("overview") },
];

const keysThatOnlyLook = ["?", "/", "i", "j", "k"];

/** @param {Shell} shell */
const sheet = (shell) => ({
  Conversation: [
    ["r", "Reply"],
    ["n", "Write a note"],
    ["t", "Take over"],
    ["h", "Hand back"],
    ["d", "Dismiss the request"],
    ["a", "Review the draft"],
    ["w", "Assign"],
    ["l", "Add a tag"],
    ["s", "Snooze"],
    ["e", "Close"],
    ["i", "Show or hide details"],
  ],
  "Go to": destinations.map(({ key, label }) => [`g ${key}`, label]),
  Writing: [
    ["Enter", "Send"],
    ["Shift Enter", "New line"],
    ["/", "Saved replies"],
    ...(shell.bases.items.length ? [["Ctrl K", "Search the knowledge"]] : []),
    ["Esc", "Leave the field"],
  ],
  Lists: [
    ["j", "Next conversation"],
    ["k", "Previous conversation"],
    ["x", "Choose it, among several"],
    ["/", "Search"],
    ["?", "This sheet"],
  ],
});

/** @param {Shell} shell @param {string} key */
export function wayTo(shell, key) {
  const destination = destinations.find((candidate) => candidate.key === key);
  return destination && (() => shell.go(destination.link));
}

/** @param {Shell} shell @param {string} key */
export function actionOf(shell, key) {
  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys = { "?": () => showShortcuts(shell), "/": () => search(shell), ...shell.page.keys?.() };
  return shell.readOnly && !keysThatOnlyLook.includes(key) ? undefined : keys[key];
}

/** @param {Shell} shell */
function search(shell) {
  if (!document.getElementById("search")?.checkVisibility()) shell.go(linkTo("conversations"));
  focus("search");
}

/** @param {Shell} shell */
export function showShortcuts(shell) {
  /** @param {Event} event */
  const onchange = (event) => preferences.write("shortcuts", /** @type {HTMLInputElement} */ (event.target).checked);
  return ask({
    title: "Keyboard shortcuts",
    body: [
      h("div.shortcuts", {}, Object.entries(sheet(shell)).map(sheetSection)),
      h(
        "label.choice",
        {},
        h("input", { type: "checkbox", checked: preferences.read("shortcuts", true), onchange }),
        "Use single-key shortcuts",
      ),
    ],
  });
}

/** @param {[string, string[][]]} section */
const sheetSection = ([heading, lines]) => h("section", {}, h("h3", {}, heading), h("dl", {}, lines.map(sheetLine)));

/** @param {string[]} line */
function sheetLine([keys, label]) {
  const caps = keys.split(" ").map((key) => h("kbd", {}, key));
  return h("div", {}, h("dt", {}, label), h("dd", {}, caps));
}
