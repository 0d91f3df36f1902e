// The operators, and the record of changes to their accounts. It is for owners.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Account, AccountChange } from "./types" */
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { chosen, filterTabs, pageFrame, record } from "../shared/layout.js";
import { button, emptyState, iconButton, isolated, rows, when } from "../shared/parts.js";
import { Listing } from "../shared/resource.js";
import { accountRow } from "./account-row.js";
import { invite, reinvite } from "./inviting.js";
import { operatorFields, profileOf } from "./operator-form.js";

const parts = [
  ["", "Operators"],
  ["changes", "Changes"],
];

/** What the actor did. A space at the end asks for the operator's name. @type {Record<string, string | undefined>} */
const deeds = {
  invited: "invited ",
  reinvited: "issued a new link for ",
  changed: "changed ",
  removed: "removed ",
  password_set: "set a password",
  password_changed: "changed their password",
  identity_linked: "first used single sign-on",
  token_made: "made an API token",
  token_revoked: "revoked an API token",
  away: "went away",
  back: "came back",
};

export class TeamPage {
  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    /** @type {Listing<Account>} */
    this.operators = new Listing("operators", {}, shell.draw);
    /** @type {Listing<AccountChange>} */
    this.changes = new Listing("account-changes", {}, shell.draw);
  }

  title() {
    return "Team";
  }

  navigate() {
    this.refresh();
  }

  get #showsChanges() {
    return chosen(this.shell, "show", parts) === "changes";
  }

  async refresh() {
    if (this.shell.isOwner) await (this.#showsChanges ? this.changes : this.operators).reload();
  }

  /** @param {Account} account */
  #edit(account) {
    /** @param {FormData} fields */
    const submit = (fields) => call("PATCH", `operators/${account.id}`, profileOf(fields));
    const question = { title: `Change ${account.name}`, accept: "Save", body: operatorFields(this.shell, account) };
    return this.shell.perform(() => ask({ ...question, submit }), "Saved");
  }

  /** @param {Account} account */
  #remove({ id, name, hides_stored }) {
    const body = hides_stored
      ? h("p", {}, `A stored operator also has the id ${id}. Only that one goes; the configured one stays.`)
      : h(
          "p",
          {},
          isolated(name),
          " loses all access at once. What they hold asks for a person; what they wrote stays.",
        );
    const submit = () => call("DELETE", `operators/${id}`);
    const question = { title: "Remove the operator?", accept: "Remove", danger: true, body, submit };
    return this.shell.perform(() => ask(question), "Removed");
  }

  view() {
    const { shell } = this;
    const lead = "Who may use the console and the API. A change holds at once.";
    if (!shell.isOwner) {
      return pageFrame(shell, { lead }, emptyState("lock", "This is for owners", "Ask one to change the team."));
    }
    const inviteButton = button([icon("plus"), "Invite"], () => invite(shell), {
      name: "invite",
      class: "primary",
      changes: true,
    });
    const nothing = emptyState("clock", "No changes yet", "Invitations, rights, passwords and tokens are noted here.");
    const list = this.#showsChanges
      ? rows(this.changes, (change) => this.#changeRow(change), nothing)
      : rows(this.operators, (account) => accountRow(account, this.#actions(account)), null);
    return pageFrame(shell, { lead, tools: [filterTabs(shell, "show", parts), inviteButton] }, list);
  }

  /** @param {Account} account */
  #actions(account) {
    const { id, name, configured, hides_stored } = account;
    const remove = () => this.#remove(account);
    if (configured) return hides_stored && button("Remove the stored one", remove, { name: "remove", changes: true });
    const renew = () => reinvite(this.shell, account);
    return [
      id !== this.shell.me &&
        button("New link", renew, { name: "reinvite", "aria-label": `New link for ${name}`, changes: true }),
      iconButton("pencil", `Change ${name}`, () => this.#edit(account), { name: "edit", changes: true }),
      iconButton("trash", `Remove ${name}`, remove, { name: "remove", changes: true }),
    ];
  }

  /** Names people by id, which stays true when a name changes. @param {AccountChange} change */
  #changeRow({ id, at, by, operator, action, detail }) {
    const deed = deeds[action] ?? `${action} `;
    return record(id, {
      title: `${by} ${deed}${deed.endsWith(" ") ? operator : ""}`,
      body: detail && h("p.excerpt", {}, detail),
      meta: [when(at)],
    });
  }
}
