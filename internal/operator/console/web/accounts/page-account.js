// The operator's own password and API tokens.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Account, ApiToken } from "./types" */
import { call, get, post } from "../shared/api.js";
import { ask, field } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { pageFrame, record } from "../shared/layout.js";
import { button, emptyState, isolated, placeholder, rows, when } from "../shared/parts.js";
import { Listing, Resource } from "../shared/resource.js";
import { entry } from "../shell/sign-in.js";
import { accountRow } from "./account-row.js";
import { chosenPassword, newPasswordFields } from "./new-password.js";
import { showOnce } from "./shown-once.js";

export class AccountPage {
  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    /** @type {Resource<Account>} */
    this.account = new Resource(() => get("account"), shell.draw);
    /** @type {Listing<ApiToken>} */
    this.tokens = new Listing("account/tokens", {}, shell.draw);
  }

  title() {
    return "Your account";
  }

  navigate() {
    this.refresh();
  }

  refresh() {
    return Promise.all([this.account.reload(), this.tokens.reload()]);
  }

  #changePassword() {
    const body = [
      h("input", { hidden: true, autocomplete: "username", value: this.shell.me }), // for password managers
      entry("current", "Current password", { type: "password", autocomplete: "current-password" }),
      newPasswordFields(),
    ];
    /** @param {FormData} fields */
    const submit = (fields) =>
      call("PUT", "account/password", { current: fields.get("current"), password: chosenPassword(fields) });
    const question = { title: "Change your password", accept: "Change", body, submit };
    return this.shell.perform(() => ask(question), "Changed. You are signed out everywhere else.");
  }

  async #makeToken() {
    /** @type {ApiToken[]} */
    const made = [];
    await ask({
      title: "New API token",
      accept: "Make the token",
      body: field("What it is for", h("input", { name: "name", required: true, maxlength: 80, autocomplete: "off" })),
      submit: async (fields) => made.push(await post("account/tokens", Object.fromEntries(fields))),
    });
    for (const { token = "" } of made) {
      this.refresh();
      await showOnce("Your new token", "Send it as Authorization: Bearer. It can do all that you can.", token);
    }
  }

  /** @param {ApiToken} token */
  #revoke({ id, name }) {
    const body = h("p", {}, "Whatever uses “", isolated(name), "” stops working at once.");
    const submit = () => call("DELETE", `account/tokens/${id}`);
    const question = { title: "Revoke the token?", accept: "Revoke", danger: true, body, submit };
    return this.shell.perform(() => ask(question), "Revoked");
  }

  view() {
    const account = this.account.value;
    const lead = account?.configured
      ? "Your name and rights are set in the configuration."
      : "An owner can change your name and rights.";
    if (!account) return pageFrame(this.shell, { lead }, placeholder(this.account));
    const change = button("Change password", () => this.#changePassword(), { name: "change-password" });
    const make = button([icon("plus"), "New token"], () => this.#makeToken(), { name: "new-token" });
    const none = emptyState("code", "No API tokens", "A token lets a script or the command line act as you.");
    return pageFrame(
      this.shell,
      { lead },
      h("ul.rows", {}, accountRow(account, account.has_password && change)),
      h("div.section-head", {}, h("h2", {}, "API tokens"), make),
      rows(this.tokens, (token) => this.#tokenRow(token), none),
    );
  }

  /** @param {ApiToken} token */
  #tokenRow(token) {
    return record(token.id, {
      title: isolated(token.name),
      meta: [["Made ", when(token.created_at)], token.used_at ? ["Last used ", when(token.used_at)] : "Never used"].map(
        (words) => h("span", {}, words),
      ),
      actions: button("Revoke", () => this.#revoke(token), { name: "revoke" }),
    });
  }
}
