// One contact in full.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { ContactDetails, ContactMove, ContactParty, Conversation, List } from "../types" */
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { channelLabel, record } from "../shared/layout.js";
import { avatar, badge, button, iconButton, isolated, when } from "../shared/parts.js";
import { linkTo } from "../shared/route.js";
import { writeFirst } from "../team/write-first.js";
import { contactPath, editAttribute, forget, removeAttribute, rename, shownValue, split } from "./contact-actions.js";
import { conversationLinks, suggestions } from "./contact-parts.js";

/** @param {string} title @param {Child[]} content */
const card = (title, ...content) => h("section.card", {}, h("h3", {}, title), content);

/** @param {Shell} shell @param {ContactDetails} contact @param {List<Conversation>} conversations */
export function contactView(shell, contact, conversations) {
  const add = () => shell.perform(() => editAttribute(contact));
  const all = linkTo("conversations", "", { contact: contact.id });
  return [
    heading(shell, contact),
    h(
      "div.contact",
      {},
      h(
        "div",
        {},
        card(
          "Writes as",
          h(
            "ul",
            {},
            contact.parties.map((party) => partyRow(shell, contact, party)),
          ),
        ),
        contact.suggestions.length > 0 &&
          card(
            "Gives the same address",
            suggestions(shell, contact, () => {}),
          ),
        card(
          "Attributes",
          h(
            "ul",
            {},
            Object.keys(contact.attributes).map((name) => attributeRow(shell, contact, name)),
          ),
          button([icon("plus"), "Add an attribute"], add, {
            name: "add-attribute",
            changes: true,
            class: "quiet small",
          }),
        ),
        contact.history.length > 0 &&
          card(
            "Merges and splits",
            contact.history.map((move) => moveLine(shell, move)),
          ),
      ),
      card(
        "Conversations",
        conversationLinks(shell, conversations.items),
        conversations.next_cursor && h("a.button.small", { href: all }, "Show all"),
      ),
    ),
  ];
}

/** @param {Shell} shell @param {ContactDetails} contact */
function heading(shell, contact) {
  const download = { href: `v1/${contactPath(contact.id)}/export`, download: `${contact.id}.json` };
  return h(
    "header.contact-heading",
    {},
    avatar(contact.name),
    h("h2", {}, isolated(contact.name)),
    iconButton("pencil", "Rename", () => shell.perform(() => rename(contact)), { name: "rename", changes: true }),
    h(
      "div.tools",
      {},
      h("a.button", { changes: true, href: linkTo("contacts", "", { into: contact.id }) }, "Merge with…"),
      shell.isOwner && [
        h("a.button", download, "Export"),
        button("Forget…", () => shell.perform(() => forget(shell, contact), "Forgotten"), {
          name: "forget",
          changes: true,
        }),
      ],
    ),
  );
}

/** @param {Shell} shell @param {ContactDetails} contact @param {ContactParty} party */
function partyRow(shell, contact, party) {
  const { channel, party_id, name, address, verified, kind } = party;
  const look = { changes: true, class: "small" };
  const place = shell.channel(channel);
  // A webhook addresses a conversation, and one with this party's id as its key may be someone else's.
  const reachable = place?.addressing && place.kind !== "webhook" && kind !== "visitor";
  return record(`${channel}/${party_id}`, {
    title: [isolated(name || party_id), verified && badge("good", "Verified")],
    meta: [
      channelLabel(shell, channel),
      name && name !== party_id && isolated(party_id),
      address !== party_id && address && isolated(address),
    ],
    actions: [
      reachable && button("Write", () => writeFirst(shell, { channel, to: party_id }), { name: "write", ...look }),
      contact.parties.length > 1 &&
        button("Split off…", () => shell.perform(() => split(contact, party), "Split off"), { name: "split", ...look }),
    ],
  });
}

/** @param {Shell} shell @param {ContactDetails} contact @param {string} name */
const attributeRow = (shell, contact, name) =>
  record(name, {
    title: [h("bdi.hint", {}, name), isolated(shownValue(contact.attributes[name]))],
    meta: [],
    classes: "brief",
    actions: [
      iconButton("pencil", `Edit ${name}`, () => shell.perform(() => editAttribute(contact, name)), {
        name: "edit",
        changes: true,
      }),
      iconButton("trash", `Remove ${name}`, () => shell.perform(() => removeAttribute(contact, name)), {
        name: "remove",
        changes: true,
      }),
    ],
  });

/** @param {Shell} shell @param {ContactMove} move */
const moveLine = (shell, { operator, action, party_id, channel, at }) =>
  h(
    "p.move",
    {},
    isolated(shell.nameOf(operator)),
    action === "merge" ? " merged in " : " split off ",
    isolated(party_id),
    ` of ${channel}, `,
    when(at),
  );
