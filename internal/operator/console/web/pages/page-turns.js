// The turns that the agent never finished, while their messages still wait.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Turn } from "../types" */
import { actOnAll, reportOutcomes } from "./bulk.js";
import { h } from "../shared/dom.js";
import { capitalised, count } from "../shared/format.js";
import { channelFilter, channelLabel, conversationLink, excerpt, pageFrame, record } from "../shared/layout.js";
import { ListPage } from "./list-page.js";
import { retryTurn, unknownFields } from "../conversation/event-lines.js";
import { button, emptyState, isolated, rows, when } from "../shared/parts.js";

const lead =
  "The agent gave these no answer, so a person was requested. A retry gives it whatever is still unanswered.";

/** @extends {ListPage<Turn>} */
export class TurnsPage extends ListPage {
  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "turns", () => ({ state: "dead", stranded: "true" }));
  }

  title() {
    return "Dead turns";
  }

  view() {
    const { shell } = this;
    const retryAll = () =>
      shell.perform(async () => reportOutcomes("Retried", "turn", await actOnAll(shell, "turns/retry")));
    const tools = [
      channelFilter(shell),
      this.listing.items.some((turn) => turn.retryable) &&
        button("Retry all", retryAll, { name: "retry-all", changes: true }),
    ];
    const empty = emptyState(
      "done",
      "No dead turns",
      "A turn lands here when the agent fails every attempt, or runs out of time.",
    );
    return pageFrame(
      shell,
      { lead, tools },
      rows(this.listing, (turn) => this.#row(turn), empty),
    );
  }

  /** @param {Turn} turn */
  #row(turn) {
    const { shell } = this;
    return record(turn.id, {
      title: isolated(turn.party_name ?? ""),
      body: [excerpt(turn.preview ?? ""), h("p.failure", {}, isolated(capitalised(turn.last_error ?? "")))],
      meta: [
        channelLabel(shell, turn.channel),
        turn.agent,
        turn.messages > 1 && count(turn.messages, "message"),
        count(turn.attempts, "attempt"),
        when(turn.created_at),
        outlook(turn),
        unknownFields(turn),
      ],
      actions: [
        conversationLink(turn.conversation_id),
        turn.retryable && button("Retry", () => retryTurn(shell, turn), { name: "retry", changes: true }),
      ],
    });
  }
}

/** @param {Turn} turn */
function outlook({ recovers, retryable }) {
  if (!retryable) return "The agent may not answer now; open the conversation";
  return recovers && "Tried again by itself when the agent is back";
}
