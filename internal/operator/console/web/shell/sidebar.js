// The links to queues and pages, and the operator's own switches.
/** @import { IconName } from "../shared/icons.js" */
/** @import { Shell } from "./shell.js" */
/** @import { Channel } from "../types" */
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { call } from "../shared/api.js";
import { avatar, badge, button, iconButton } from "../shared/parts.js";
import { queueOf, queues } from "../shared/queues.js";
import { linkTo } from "../shared/route.js";
import { showShortcuts } from "./shortcuts.js";
import { currentTheme, nextTheme } from "./theme.js";

/** @param {Channel} channel */
const isAiling = ({ health }) => health === "down" || health === "degraded";

/** @param {Shell} shell */
export function sidebar(shell) {
  const { route, channels } = shell;
  const summary = shell.summary.value;
  /**
   * @param {string} page
   * @param {IconName} mark
   * @param {string} label
   * @param {number} [total]
   * @param {string} [tone]
   */
  const pageLink = (page, mark, label, total, tone) =>
    link(linkTo(page), route.page === page, mark, label, total, tone);
  /** @param {"undelivered" | "held" | "quarantined"} name */
  const sum = (name) => channels.reduce((total, channel) => total + channel[name], 0);
  /** @type {Record<string, number | undefined>} */
  const totals = { ...summary?.listedQueues };
  /** @type {Record<string, string | undefined>} */
  const tones = { requested: "urgent", mine: summary?.listedQueues.your_turn ? "urgent" : "" };
  const inConversations = route.page === "conversations";
  const queueLinks = queues.map((queue) => {
    const href = linkTo("conversations", "", { queue: queue.id, channel: inConversations ? route.query.channel : "" });
    const current = inConversations && !route.query.q && !route.query.contact && queueOf(route) === queue;
    return link(href, current, queue.icon, queue.label, totals[queue.id], tones[queue.id]);
  });

  return h(
    "nav.sidebar",
    { "aria-label": "Console" },
    h("div.brand", {}, h("img", { src: "console/assets/icon.svg", alt: "", width: 22, height: 22 }), "Chat Gateway"),
    h(
      "div.sidebar-links",
      { onclick: () => shell.menuOpen && shell.showMenu(false) },
      pageLink("inbox", "inbox", "Inbox", summary?.unread),
      pageLink("contacts", "people", "Contacts"),
      pageLink("overview", "chart", "Overview"),
      h("p.sidebar-heading", {}, "Conversations"),
      queueLinks,
      h("p.sidebar-heading", {}, "Trouble"),
      pageLink("turns", "warning", "Dead turns", summary?.queues.dead_turns, "trouble"),
      pageLink("deliveries", "send", "Undelivered", sum("undelivered"), "trouble"),
      pageLink("held", "mail", "Held", sum("held")),
      pageLink("quarantine", "shield", "Quarantine", sum("quarantined"), "trouble"),
      h("p.sidebar-heading", {}, "Workspace"),
      pageLink("channels", "plug", "Channels", channels.filter(isAiling).length, "trouble"),
      shell.bases.value?.inUse && [pageLink("knowledge", "book", "Knowledge"), pageLink("gaps", "question", "Gaps")],
      pageLink("saved-replies", "bookmark", "Saved replies"),
      pageLink("bans", "ban", "Bans"),
      shell.isOwner && pageLink("team", "person", "Team"),
      pageLink("account", "lock", "Your account"),
    ),
    account(shell),
  );
}

/**
 * @param {string} href
 * @param {boolean} current
 * @param {IconName} mark
 * @param {string} label
 * @param {number} [total]
 * @param {string} [tone]
 */
const link = (href, current, mark, label, total, tone) =>
  h(
    "a",
    { key: label, href, "aria-current": current ? "page" : null },
    icon(mark),
    h("span", {}, label),
    !!total && h("span.total", { class: tone }, total > 999 ? "999+" : total),
  );

/** @param {Shell} shell */
function account(shell) {
  const name = shell.nameOf(shell.me);
  const away = shell.team.isAway(shell.me);
  const switchAway = () => shell.perform(() => call(away ? "DELETE" : "PUT", "away").then(() => shell.team.reload()));
  const awaySwitch = button(away ? "Away" : "Available", switchAway, {
    name: "away",
    class: `small changes ${away ? "warn" : "good"}`,
    title: away ? "You get no share of the requests. Come back" : "Go away, and get no share of the requests",
  });
  function switchTheme() {
    nextTheme();
    shell.draw();
  }
  return h(
    "div.account",
    {},
    h(
      "div.account-name",
      {},
      avatar(name),
      h("span.clip", {}, name),
      shell.readOnly ? badge("neutral", "Read-only") : shell.session.team.length > 1 && awaySwitch,
    ),
    h(
      "div.account-tools",
      {},
      iconButton("bell", "Desktop notifications", () => shell.notifier.toggle().then(shell.draw), {
        name: "notify",
        "aria-pressed": shell.notifier.enabled,
      }),
      iconButton("theme", `Theme: ${currentTheme()}`, switchTheme, { name: "theme" }),
      iconButton("keyboard", "Keyboard shortcuts", () => showShortcuts(shell), { name: "shortcuts" }),
      iconButton("leave", "Sign out", () => shell.signOut(), { name: "sign-out" }),
    ),
  );
}
