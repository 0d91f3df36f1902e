// Single keys, outside any field, and the sheet that lists them.
/** @import { Shell } from "./shell.js" */
import { ask } from "./dialogs.js";
import { focus, h, isComposing } from "./dom.js";
import { queues } from "./queues.js";
import { go, linkTo } from "./route.js";
import { preferences } from "./storage.js";

const destinations = [
  ...queues.map(({ key, label, id }) => ({ key, label, link: linkTo("conversations", "", { queue: id }) })),
  { key: "i", label: "Inbox", link: linkTo("inbox") },
  { key: "o", label: "Overview", link: linkTo("overview") },
];

const sheet = {
  Conversation: [
    ["r", "Reply"], ["n", "Write a note"], ["t", "Take over"], ["h", "Hand back"], ["d", "Dismiss the request"],
    ["a", "Review the draft"], ["e", "Close"], ["i", "Show or hide details"],
  ],
  "Go to": destinations.map(({ key, label }) => [`g ${key}`, label]),
  Writing: [["Enter", "Send"], ["Shift Enter", "New line"], ["/", "Saved replies"], ["Esc", "Leave the field"]],
  Lists: [["j", "Next conversation"], ["k", "Previous conversation"], ["/", "Search"], ["?", "This sheet"]],
};

const secondKeyWithin = 1500;

/** @param {Shell} shell */
export function listenForShortcuts(shell) {
  let goingUntil = 0;
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isComposing(event) || document.querySelector("dialog")) return;
    const field = /** @type {HTMLElement} */ (event.target);
    if (field.matches("textarea, select, input:not([type=checkbox])")) return void (event.key === "Escape" && field.blur());
    if (event.key === "Escape" && shell.menuOpen) return shell.showMenu(false);
    if (!preferences.read("shortcuts", true) || (event.repeat && !"jk".includes(event.key))) return;

    const going = Date.now() < goingUntil;
    goingUntil = event.key === "g" ? Date.now() + secondKeyWithin : 0;
    const destination = destinations.find(({ key }) => key === event.key);
    /** @type {Record<string, (() => unknown) | undefined>} */
    const keys = { "?": showShortcuts, "/": () => search(shell), ...shell.page.keys?.() };
    const act = going ? destination && (() => go(destination.link)) : keys[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }, { signal: shell.ended });
}

/** @param {Shell} shell */
function search(shell) {
  if (shell.route.page === "conversations") return focus("search");
  addEventListener("hashchange", () => focus("search"), { once: true });
  go(linkTo("conversations"));
}

export function showShortcuts() {
  /** @param {Event} event */
  const onchange = (event) => preferences.write("shortcuts", /** @type {HTMLInputElement} */ (event.target).checked);
  return ask({
    title: "Keyboard shortcuts",
    body: [
      h("div.shortcuts", {}, Object.entries(sheet).map(([heading, lines]) => h("section", {}, h("h3", {}, heading),
        h("dl", {}, lines.map(([keys, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, keys.split(" ").map((key) => h("kbd", {}, key))))))))),
      h("label.choice", {}, h("input", { type: "checkbox", checked: preferences.read("shortcuts", true), onchange }), "Use single-key shortcuts"),
    ],
  });
}
