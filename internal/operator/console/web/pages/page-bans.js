// The conversations and parties whose messages are refused.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Ban } from "../types" */
import { call } from "../shared/api.js";
import { capitalised } from "../shared/format.js";
import { channelFilter, channelLabel, conversationLink, pageFrame, record } from "../shared/layout.js";
import { ListPage } from "./list-page.js";
import { badge, button, emptyState, isolated, rows, when } from "../shared/parts.js";

/** @extends {ListPage<Ban>} */
export class BansPage extends ListPage {
  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "bans");
  }

  title() {
    return "Bans";
  }

  view() {
    const { shell } = this;
    const lead = "Messages from these are refused. A ban stays even after its conversation is forgotten.";
    const empty = emptyState(
      "ban",
      "Nobody is banned",
      "Ban a conversation or its party from the conversation's details.",
    );
    const list = rows(this.listing, (ban) => this.#row(ban), empty);
    return pageFrame(shell, { lead, tools: channelFilter(shell) }, list);
  }

  /** @param {Ban} ban */
  #row(ban) {
    const { shell } = this;
    const lift = () => shell.perform(() => call("DELETE", `bans/${ban.id}`), "Ban lifted");
    return record(ban.id, {
      title: [isolated(ban.name || ban.subject), badge("neutral", capitalised(ban.scope))],
      meta: [
        channelLabel(shell, ban.channel),
        ban.name && isolated(ban.subject),
        `By ${shell.nameOf(ban.operator)}`,
        when(ban.created_at),
      ],
      actions: [conversationLink(ban.conversation_id), button("Lift", lift, { name: "lift", changes: true })],
    });
  }
}
