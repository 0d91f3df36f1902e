// The operator's alerts.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Alert } from "../types" */
import { post } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { capitalised, count, webAddress } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { channelLabel, chosen, excerpt, filterTabs, pageFrame, record } from "../shared/layout.js";
import { ListPage } from "./list-page.js";
import { badge, button, emptyState, iconButton, isolated, outsideLink, rows, when } from "../shared/parts.js";
import { linkTo, linkToConversation } from "../shared/route.js";

const views = [
  ["all", "All"],
  ["unread", "Unread"],
  ["urgent", "Urgent"],
  ["archived", "Archived"],
];
/** @type {Record<string, object>} */
const filters = { all: {}, unread: { unread: true }, urgent: { severity_min: "urgent" }, archived: { archived: true } };
const tones = /** @type {const} */ ({ info: "neutral", warning: "warn", urgent: "bad", critical: "bad" });
const pagesOfKinds = new Map(
  Object.entries({
    turn_dead: "turns",
    delivery_failed: "deliveries",
    quarantine: "quarantine",
    channel_down: "channels",
    knowledge_gaps: "gaps",
    knowledge_failed: "knowledge",
    message_held: "held",
    handoff_requested: "conversations",
    assigned: "conversations",
    snooze_ended: "conversations",
    party_waiting: "conversations",
    draft_waiting: "conversations",
  }),
);
const largestBatch = 500;

/** Where the trouble that an alert tells of is dealt with. @param {Alert} alert */
export function linkToSubject({ kind, payload }) {
  if (typeof payload.conversation_id === "string" && /^\w+$/.test(payload.conversation_id))
    return linkToConversation(payload.conversation_id);
  const page = pagesOfKinds.get(kind);
  return (
    page &&
    linkTo(page, "", {
      channel: typeof payload.channel === "string" ? payload.channel : "",
      queue: { draft_waiting: "drafts", assigned: "assigned" }[kind],
    })
  );
}

/** @extends {ListPage<Alert>} */
export class InboxPage extends ListPage {
  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "inbox", () => ({ ...filters[chosen(shell, "show", views)] }));
  }

  title() {
    return "Inbox";
  }

  view() {
    const { shell, listing } = this;
    const ids = listing.items
      .filter((alert) => !alert.archived_at)
      .map((alert) => alert.id)
      .slice(0, largestBatch);
    const archiveAll = () =>
      shell.perform(() => post("inbox/archive", { ids }), `Archived ${count(ids.length, "alert")}`);
    return pageFrame(
      shell,
      {
        lead: "Alerts for you. What you read or archive stays as it was for your colleagues.",
        tools: [
          filterTabs(shell, "show", views),
          button([icon("archive"), "Archive these"], archiveAll, { name: "archive-all", disabled: !ids.length }),
        ],
      },
      rows(
        listing,
        (alert) => this.#row(alert),
        emptyState(
          "inbox",
          "No alerts here",
          "You are told when someone needs a person, or when something goes wrong.",
        ),
      ),
    );
  }

  /** @param {Alert} alert */
  #row(alert) {
    const { shell } = this;
    /** @param {string} action */
    const mark = (action) => () => shell.perform(() => post(`inbox/${alert.id}/${action}`));
    const [link, { channel }] = [linkToSubject(alert), alert.payload];
    const unread = !alert.read_at && !alert.archived_at;
    const thread = webAddress(alert.thread_url);
    return record(alert.id, {
      classes: unread ? "unread" : "read",
      mark: h("span.dot", unread ? { role: "img", "aria-label": "Unread" } : {}),
      title: [
        link
          ? h("a", { href: link, onclick: unread ? mark("read") : null }, isolated(alert.subject))
          : isolated(alert.subject),
        alert.ended_at ? badge("good", "Over") : badge(tones[alert.severity], capitalised(alert.severity)),
      ],
      body: [
        excerpt(alert.raised_by ? alert.body : capitalised(alert.body)),
        alert.words && h("p.excerpt", { dir: "auto" }, h("q", {}, alert.words)),
        alert.raised_by &&
          Object.keys(alert.payload).length > 0 &&
          h("details", {}, h("summary", {}, "Payload"), h("pre", {}, JSON.stringify(alert.payload, null, 2))),
      ],
      meta: [
        typeof channel === "string" && channelLabel(shell, channel),
        alert.raised_by && `From ${shell.nameOf(alert.raised_by)}`,
        alert.count > 1 && count(alert.count, "time"),
        when(alert.updated_at),
        thread && outsideLink(thread, `Open on ${thread.split(/[/?#]/)[2]} `, icon("outside")),
      ],
      actions: [
        unread
          ? iconButton("check", "Mark as read", mark("read"), { name: "read" })
          : iconButton("mail", "Mark as unread", mark("unread"), { name: "unread" }),
        !alert.archived_at && iconButton("archive", "Archive", mark("archive"), { name: "archive" }),
      ],
    });
  }
}
