// What the team does to a contact.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Contact, ContactParty } from "../types" */
import { call, post } from "../shared/api.js";
import { ask, field } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { isolated } from "../shared/parts.js";
import { linkTo } from "../shared/route.js";

/** @param {string} id */
export const contactPath = (id) => `contacts/${encodeURIComponent(id)}`;

/** @param {unknown} value */
export const shownValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {ContactParty} party */
export const partyLine = ({ channel, party_id, address }) => [isolated(address || party_id), ` on ${channel}`];

const typed = { dir: "auto", autocomplete: "off" };

/** @param {Contact} contact */
export const rename = (contact) =>
  ask({
    title: "Name this contact",
    accept: "Save",
    body: [
      field("Name", h("input", { name: "name", ...typed, maxlength: 200, value: contact.named ? contact.name : "" })),
      h("p.hint", {}, "Leave it empty for the name that they gave themselves."),
    ],
    submit: (fields) => call("PATCH", contactPath(contact.id), { name: fields.get("name") }),
  });

/** @param {Contact} contact @param {string} [name] without one, it adds */
export function editAttribute(contact, name) {
  const before = name === undefined ? "" : shownValue(contact.attributes[name]);
  /** @param {FormData} fields */
  async function submit(fields) {
    const key = String(fields.get("name")).trim();
    const text = String(fields.get("value")).trim();
    // A number that a program has set stays one until its text is changed.
    const value = name !== undefined && text === before ? contact.attributes[name] : text;
    await call("PATCH", contactPath(contact.id), { attributes: { ...(name && { [name]: null }), [key]: value } });
  }
  return ask({
    title: name ? "Edit the attribute" : "Add an attribute",
    accept: "Save",
    body: [
      field("Name", h("input", { name: "name", ...typed, required: true, maxlength: 64, value: name ?? "" })),
      field("Value", h("input", { name: "value", ...typed, required: true, maxlength: 1000, value: before })),
      h("p.hint", {}, "The agent is given attributes when a verified party writes, and may repeat them."),
    ],
    submit,
  });
}

/** @param {Contact} contact @param {string} name */
export const removeAttribute = (contact, name) =>
  call("PATCH", contactPath(contact.id), { attributes: { [name]: null } });

/** @param {Contact} contact */
const description = ({ name, parties }) =>
  h(
    "blockquote",
    {},
    h("strong", {}, isolated(name)),
    parties.map((party) => h("p", {}, partyLine(party), party.verified ? ", verified" : ", not verified")),
  );

/** @param {Contact} contact @param {Contact} other */
export const merge = (contact, other) =>
  ask({
    title: "Are these one person?",
    accept: "Merge",
    body: [
      description(contact),
      description(other),
      h("p.hint", {}, "Anyone can claim an address. They will share their attributes. A split undoes this."),
    ],
    submit: () => post(`${contactPath(contact.id)}/merge`, { with: other.id }),
  });

/** @param {Contact} contact @param {ContactParty} party */
export const split = (contact, party) =>
  ask({
    title: "Is this someone else?",
    accept: "Split off",
    body: h("p", {}, partyLine(party), " becomes a separate contact, with its conversations and its own attributes."),
    submit: () => post(`${contactPath(contact.id)}/split`, { channel: party.channel, party_id: party.party_id }),
  });

/** @param {Shell} shell @param {Contact} contact */
export const forget = (shell, contact) =>
  ask({
    title: "Forget this person?",
    accept: "Forget for ever",
    danger: true,
    body: [
      description(contact),
      h("p", {}, "Every conversation that they opened is deleted, with what others wrote in it, answered or not."),
      h("p", {}, "What they wrote in others' conversations is erased. This cannot be undone."),
      h("p.hint", {}, "Bans stay, as do the platforms' own copies and what is in backups."),
    ],
    async submit() {
      await call("DELETE", contactPath(contact.id), undefined, { timeout: 600_000 });
      shell.go(linkTo("contacts"));
    },
  });
