// Messages that got no answer because they seem automatic.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Held } from "../types" */
import { asSeen, conversationPath, get, post } from "../shared/api.js";
import { capitalised } from "../shared/format.js";
import { releaseHeld } from "../conversation/handoff-actions.js";
import { channelFilter, channelLabel, conversationLink, excerpt, pageFrame, record } from "../shared/layout.js";
import { ListPage } from "./list-page.js";
import { button, emptyState, isolated, rows, when } from "../shared/parts.js";

const lead =
  "These seem to come from a list or a program, so nobody has answered them. Release any that a person wrote.";

/** @extends {ListPage<Held>} */
export class HeldPage extends ListPage {
  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "held");
  }

  title() {
    return "Held";
  }

  view() {
    const empty = emptyState("mail", "Nothing is held", "Mail from a list, a form or a no-reply address waits here.");
    return pageFrame(
      this.shell,
      { lead, tools: channelFilter(this.shell) },
      rows(this.listing, (held) => this.#row(held), empty),
    );
  }

  /** @param {Held} held */
  #row({ conversation_id: id, seq, title, author, channel, reason, at, excerpt: text }) {
    const { shell } = this;
    const sender = author.name || author.id;
    // The address says more than the name about whether a person wrote.
    const address = sender !== author.id && isolated(author.id);
    return record(`${id}/${seq}`, {
      title: isolated(title || sender),
      body: excerpt(text),
      meta: [channelLabel(shell, channel), title && isolated(sender), address, isolated(capitalised(reason)), when(at)],
      actions: [
        conversationLink(id),
        button("Close", () => this.#close(id), { name: "close", changes: true }),
        button("Release", () => releaseHeld(shell, id), { name: "release", changes: true }),
      ],
    });
  }

  /** A conversation with more in it than these messages is closed from its own page. @param {string} id */
  #close(id) {
    const seen = Math.max(...this.listing.items.filter((held) => held.conversation_id === id).map(({ seq }) => seq));
    return this.shell.perform(async () => {
      /** @type {Conversation} */
      const c = await get(conversationPath(id));
      if (c.unanswered || c.drafts || c.handoff.state !== "agent") {
        throw new Error("More than this waits in the conversation. Open it to close it.");
      }
      return post(`${conversationPath(id)}/close`, asSeen(c, seen));
    }, "Closed");
  }
}
