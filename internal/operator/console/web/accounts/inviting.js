// The dialogs that end in an invitation's link.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Account } from "./types" */
import { post } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { isolated } from "../shared/parts.js";
import { operatorFields, profileOf } from "./operator-form.js";
import { showOnce } from "./shown-once.js";

/**
 * Asks a question whose answer issues an invitation, and shows that.
 * @param {Shell} shell
 * @param {import("../shared/dialogs.js").Question} question
 * @param {(fields: FormData) => Promise<Account>} issue
 */
async function withInvitation(shell, question, issue) {
  /** @type {Account[]} */
  const issued = [];
  await ask({ ...question, submit: async (fields) => issued.push(await issue(fields)) });
  for (const { name, invitation = "" } of issued) {
    shell.refresh();
    const instruction = "Send them this link. It works once, within 7 days, for whoever has it.";
    await showOnce(`The invitation for ${name}`, instruction, invitation);
  }
}

/** @param {Shell} shell */
export function invite(shell) {
  const question = { title: "Invite an operator", accept: "Make the invitation", body: operatorFields(shell) };
  return withInvitation(shell, question, (fields) => post("operators", { id: fields.get("id"), ...profileOf(fields) }));
}

/** @param {Shell} shell @param {Account} account */
export function reinvite(shell, { id, name }) {
  const ends = " is signed out, and their password, single sign-on and earlier link stop working.";
  const body = h("p", {}, isolated(name), ends, " Their API tokens stay.");
  const question = { title: "Issue a new link?", accept: "Issue the link", body };
  return withInvitation(shell, question, () => post(`operators/${id}/invitation`));
}
