// The frame of a page, and the filters in its head.
/** @import { Child } from "./dom.js" */
/** @import { Shell } from "../shell/shell.js" */
import { h, valueOf } from "./dom.js";
import { capitalised } from "./format.js";
import { channelIcon } from "./icons.js";
import { prose } from "./message-content.js";
import { iconButton, tabs } from "./parts.js";
import { go, linkToConversation, linkWith } from "./route.js";

/** @param {Shell} shell */
export const menuButton = (shell) =>
  iconButton("menu", "Menu", () => shell.showMenu(true), { class: "menu-button", "aria-expanded": shell.menuOpen });

/** @param {Shell} shell @param {{lead: Child, tools?: Child}} head @param {Child[]} content */
export const pageFrame = (shell, { lead, tools }, ...content) =>
  h(
    "div.page",
    { key: shell.route.page },
    h("header.bar", {}, menuButton(shell), h("h1", {}, shell.page.title())),
    h(
      "div.page-scroll",
      { tabindex: 0, role: "region", "aria-label": shell.page.title() },
      h("div.page-body", {}, h("div.page-intro", {}, h("p", {}, lead), h("div.tools", {}, tools)), content),
    ),
  );

/** @param {Shell} shell */
export const channelFilter = (shell) =>
  routeFilter(
    shell,
    "channel",
    shell.channels.filter(({ bridge_only }) => !bridge_only).map(({ id }) => id),
  );

/** @param {Shell} shell @param {string} parameter the route's @param {string[]} values */
export function routeFilter({ route }, parameter, values) {
  const chosen = route.query[parameter] ?? "";
  const names = new Set([...values, chosen].filter(Boolean));
  return h(
    "select",
    {
      name: parameter,
      "aria-label": capitalised(parameter),
      value: chosen,
      onchange: (/** @type {Event} */ event) => go(linkWith(route, { [parameter]: valueOf(event) })),
    },
    h("option", { value: "" }, `All ${parameter}s`),
    [...names].map((name) => h("option", { key: name, value: name }, name)),
  );
}

/**
 * The route's value of a parameter if it is one of the choices, or else the first.
 * @param {Shell} shell
 * @param {string} name
 * @param {string[][]} choices
 */
export const chosen = ({ route }, name, choices) =>
  (choices.find(([value]) => value === route.query[name]) ?? choices[0])[0];

/** @param {Shell} shell @param {string} name @param {string[][]} choices values and their labels */
export const filterTabs = (shell, name, choices, purpose = "Filter") =>
  tabs(
    purpose,
    choices.map(([value, label]) => ({
      label,
      link: linkWith(shell.route, { [name]: value }),
      current: value === chosen(shell, name, choices),
    })),
  );

/** @param {Shell} shell @param {string} id */
export const channelLabel = (shell, id) =>
  h("span.channel", {}, channelIcon(shell.channel(id)?.kind), h("span.clip", {}, id));

/** @param {string | undefined} id */
export const conversationLink = (id) => id && h("a.button", { href: linkToConversation(id) }, "Open conversation");

/**
 * @param {string} key
 * @param {{mark?: Child, title: Child, body?: Child, meta: Child[], actions?: Child, classes?: string | false}} parts
 */
export const record = (key, { mark, title, body, meta, actions, classes }) =>
  h(
    "li.record",
    { key, class: classes },
    mark,
    h(
      "div.record-main",
      {},
      h("div.record-title", {}, title),
      body,
      h(
        "div.meta",
        {},
        meta.map((item) => item && h("span", {}, item)),
      ),
    ),
    h("div.record-actions", {}, actions),
  );

/** @param {string | null} text from outside */
export const excerpt = (text) => text && h("p.excerpt", { dir: "auto" }, prose(text));
