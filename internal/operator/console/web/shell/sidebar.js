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
import { preferences } from "../shared/storage.js";
import { showShortcuts } from "./shortcuts.js";
import { currentTheme, nextTheme } from "./theme.js";

/** @param {Channel} channel */
const isAiling = ({ health }) => health === "down" || health === "degraded";

/**
 * @typedef {object} Place
 * @property {string} href
 * @property {boolean} current
 * @property {IconName} mark
 * @property {string} label
 * @property {number} [total]
 * @property {string} [tone]
 */

/** @param {Shell} shell */
export function sidebar(shell) {
  const { route, channels, isOwner } = shell;
  const summary = shell.summary.value;
  /** @type {(page: string, mark: IconName, label: string, total?: number, tone?: string) => Place} */
  const place = (page, mark, label, total, tone) => {
    return { href: linkTo(page), current: route.page === page, mark, label, total, tone };
  };
  /** @param {"undelivered" | "held" | "quarantined"} name */
  const sum = (name) => channels.reduce((total, channel) => total + channel[name], 0);
  const knows = shell.bases.value?.inUse;
  const daily = [
    place("inbox", "inbox", "Inbox", summary?.unread),
    place("contacts", "people", "Contacts"),
    place("overview", "chart", "Overview"),
  ];
  const answers = [
    place("saved-replies", "bookmark", "Saved replies"),
    knows && place("knowledge", "book", "Knowledge"),
    knows && place("gaps", "question", "Gaps"),
  ];
  const trouble = [
    place("turns", "warning", "Dead turns", summary?.queues.dead_turns, "trouble"),
    place("deliveries", "send", "Undelivered", sum("undelivered"), "trouble"),
    place("held", "mail", "Held", sum("held")),
    place("quarantine", "shield", "Quarantine", sum("quarantined"), "trouble"),
  ];
  const settings = [
    isOwner && place("set-up", "ticks", "Set-up"),
    place("channels", "plug", "Channels", channels.filter(isAiling).length, "trouble"),
    isOwner && place("team", "person", "Team"),
    place("bans", "ban", "Bans"),
    place("account", "lock", "Your account"),
  ];
  /** @param {MouseEvent} event */
  const onclick = (event) =>
    shell.menuOpen && /** @type {Element} */ (event.target).closest("a") && shell.showMenu(false);
  return h(
    "nav.sidebar",
    { "aria-label": "Console" },
    h("div.brand", {}, h("img", { src: "console/assets/icon.svg", alt: "", width: 22, height: 22 }), "Chat Gateway"),
    h(
      "div.sidebar-links",
      { onclick },
      [queuePlaces(shell), daily].map((places) =>
        h(
          "div.sidebar-group",
          {},
          places.map((one) => link(one, true)),
        ),
      ),
      group(shell, "Trouble", trouble),
      group(shell, "Answers", answers),
      group(shell, "Settings", settings),
    ),
    account(shell),
  );
}

/** @param {Shell} shell @returns {Place[]} */
function queuePlaces({ route, summary }) {
  /** @type {Record<string, number | undefined>} */
  const totals = { ...summary.value?.listedQueues };
  /** @type {Record<string, string | undefined>} */
  const tones = { requested: "urgent", mine: totals.your_turn ? "urgent" : "" };
  const listing = route.page === "conversations";
  return queues.map((queue) => ({
    href: linkTo("conversations", "", { queue: queue.id, channel: listing ? route.query.channel : "" }),
    current: listing && !route.query.q && !route.query.contact && queueOf(route) === queue,
    mark: queue.icon,
    label: queue.label,
    total: totals[queue.id],
    tone: tones[queue.id],
  }));
}

/** @param {Shell} shell @param {string} label @param {(Place | false | undefined)[]} places */
function group(shell, label, places) {
  const name = label.toLowerCase();
  const open = shell.unfolded[name] ?? false;
  /** @param {MouseEvent} event */
  function onclick(event) {
    const element = /** @type {Element} */ (event.target).closest(".folding");
    shell.unfolded[name] = !open;
    preferences.write("unfolded", shell.unfolded);
    shell.draw();
    element?.scrollIntoView({ block: "nearest" });
  }
  const fold = { type: "button", name: `fold-${name}`, "aria-expanded": open, onclick };
  return h(
    "div.sidebar-group.folding",
    { role: "group", "aria-label": label },
    h("button.sidebar-heading", fold, label, icon("fold")),
    places.map((place) => place && link(place, open)),
  );
}

/**
 * A folded group still shows where the operator is, and where something waits.
 * @param {Place} place @param {boolean} open
 */
const link = ({ href, current, mark, label, total, tone }, open) =>
  h(
    "a",
    { key: label, href, "aria-current": current ? "page" : null, hidden: !open && !current && !total },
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
