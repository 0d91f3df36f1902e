// What is left to set up. It is for owners.
/** @import { Shell } from "../shell/shell.js" */
import { pageFrame } from "../shared/layout.js";
import { emptyState } from "../shared/parts.js";
import { checklist, checklistLead } from "./checklist.js";
import { Progress } from "./progress.js";

export class SetUpPage {
  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.progress = new Progress(shell);
  }

  title() {
    return "Set-up";
  }

  navigate() {
    this.refresh();
  }

  async refresh() {
    if (this.shell.isOwner) await this.progress.reload();
  }

  view() {
    const { shell } = this;
    if (shell.isOwner) return pageFrame(shell, { lead: checklistLead }, checklist(shell, this.progress));
    const refusal = emptyState("lock", "This is for owners", "Ask one to change the set-up.");
    return pageFrame(shell, { lead: "What is left to set up." }, refusal);
  }
}
