// What stands beside the list of a console that has no conversations yet.
/** @import { Shell } from "../shell/shell.js" */
import { h } from "../shared/dom.js";
import { emptyState } from "../shared/parts.js";
import { Resource } from "../shared/resource.js";
import { checklist, checklistLead } from "./checklist.js";
import { hasConversations, Progress } from "./progress.js";

export class Welcome {
  #begun;
  /** An owner's steps outlast the first message, so that its tick is seen. @type {Progress | undefined} */
  #progress;
  #ended = false;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#begun = new Resource(() => hasConversations(), shell.draw);
  }

  get showsSteps() {
    return !this.#ended && this.shell.isOwner && !!this.#progress;
  }

  async refresh() {
    if (this.#ended) return;
    if (!this.#begun.value) await this.#begun.reload();
    if (this.#begun.value === false && this.shell.isOwner) this.#progress ??= new Progress(this.shell);
    await this.#progress?.reload();
  }

  end() {
    this.#ended = true;
  }

  /** Returns nothing once there is work to show instead. */
  view() {
    if (this.showsSteps && this.#progress) return this.#steps(this.#progress);
    if (this.#ended || this.#begun.value !== false || this.shell.isOwner) return null;
    return h("div.conversation", {}, emptyState("bubble", "No conversations yet", "They appear as people write."));
  }

  /** @param {Progress} progress */
  #steps(progress) {
    const title = "Set up your gateway";
    const lead = h("p.welcome-lead", {}, checklistLead, " This list stays under Settings.");
    const body = h("div.page-body", {}, h("h2", {}, title), lead, checklist(this.shell, progress));
    return h("div.page.welcome", {}, h("div.page-scroll", { tabindex: 0, role: "region", "aria-label": title }, body));
  }
}
