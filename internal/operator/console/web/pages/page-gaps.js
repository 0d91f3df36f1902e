// The questions that the knowledge had no answer for.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Asking, Gap } from "../types" */
import { dismiss } from "../knowledge/gaps.js";
import { h } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { channelLabel, excerpt, pageFrame, record } from "../shared/layout.js";
import { badge, button, emptyState, isolated, rows, when } from "../shared/parts.js";
import { Listing } from "../shared/resource.js";
import { linkTo } from "../shared/route.js";
import { teach } from "../knowledge/teaching.js";

const lead = "Questions that the agent had no answer for, most asked first. Teach it those that will come again.";

export class GapsPage {
  /** @type {Listing<Gap>} */
  #gaps;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#gaps = new Listing("gaps", {}, shell.draw);
  }

  title() {
    return "Gaps";
  }

  navigate() {
    this.refresh();
  }

  refresh() {
    return this.#gaps.reload();
  }

  view() {
    const empty = emptyState("question", "No gaps", "A question that the knowledge cannot answer shows here.");
    const list = rows(this.#gaps, (gap) => this.#row(gap), empty);
    return pageFrame(this.shell, { lead }, list);
  }

  /** @param {Gap} gap */
  #row(gap) {
    const { shell } = this;
    const { id, question, answer = "", conversations } = gap;
    const answerer = conversations.find((asking) => asking.answer === answer)?.answered_by || "A person";
    const teaching = { origin: id, lesson: { question, answer }, afterwards: () => dismiss(gap) };
    const times = gap.count === 1 ? "once" : count(gap.count, "time");
    const links = conversations.map((asking) => this.#link(asking));
    return record(id, {
      title: [isolated(question), badge(gap.count > 1 ? "accent" : "neutral", `Asked ${times}`)],
      body: [
        answer
          ? h("div.context", {}, h("p.hint", {}, isolated(answerer), " answered"), excerpt(answer))
          : h("p.hint", {}, "Nobody has answered yet."),
        h("ul.askings", { "aria-label": "Latest conversations" }, links),
      ],
      meta: [],
      actions: [
        button("Dismiss", () => shell.perform(() => dismiss(gap), "Dismissed"), { name: "dismiss", changes: true }),
        shell.bases.items.length > 0 && button("Teach", () => teach(shell, teaching), { name: "teach", changes: true }),
      ],
    });
  }

  /** @param {Asking} asking */
  #link({ id, seq, channel, question, at }) {
    const href = linkTo("conversations", id, { queue: "open", at: seq });
    return h("li", {}, h("a", { href, title: question }, channelLabel(this.shell, channel), "·", when(at)));
  }
}
