// The pieces of a contact that its page and a conversation's details both show.
/** @import { Shell } from "../shell/shell.js" */
/** @import { ContactDetails, Conversation, List } from "../types" */
import { get } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { channelLabel } from "../shared/layout.js";
import { button, isolated, when } from "../shared/parts.js";
import { linkTo, linkToConversation } from "../shared/route.js";
import { contactPath, merge, partyLine } from "./contact-actions.js";

/** @param {string} id @param {number} limit how many of its conversations */
export async function readContact(id, limit) {
  const [contact, conversations] = await Promise.all([
    /** @type {Promise<ContactDetails>} */ (get(contactPath(id))),
    /** @type {Promise<List<Conversation>>} */ (get("conversations", { contact: id, limit })),
  ]);
  return { contact, conversations };
}

/** @param {Shell} shell @param {Conversation[]} conversations */
export const conversationLinks = (shell, conversations) =>
  h(
    "ul.earlier",
    {},
    conversations.map((c) =>
      h(
        "li",
        { key: c.id },
        h(
          "a",
          { href: linkToConversation(c.id) },
          h("bdi.clip", {}, c.title || c.preview?.text || "No message"),
          h(
            "span.meta",
            {},
            channelLabel(shell, c.channel),
            h("span", {}, when(c.activity_at)),
            c.closed && h("span", {}, "Closed"),
          ),
        ),
      ),
    ),
  );

/** @param {Shell} shell @param {ContactDetails} contact @param {() => unknown} reread */
export const suggestions = (shell, contact, reread) =>
  h(
    "ul.suggestions",
    {},
    contact.suggestions.map((other) =>
      h(
        "li",
        { key: other.id },
        h(
          "a",
          { href: linkTo("contacts", other.id) },
          isolated(other.name),
          h("span.hint", {}, partyLine(other.parties[0])),
        ),
        button("Merge…", () => shell.perform(() => merge(contact, other).finally(reread), "Merged"), {
          name: "merge",
          changes: true,
          class: "small",
        }),
      ),
    ),
  );
