// Who the party of the open conversation is, and what they wrote before.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { button, facts, isolated } from "../shared/parts.js";
import { Resource } from "../shared/resource.js";
import { linkTo } from "../shared/route.js";
import { editAttribute, shownValue } from "./contact-actions.js";
import { conversationLinks, readContact, suggestions } from "./contact-parts.js";

const earlierShown = 5;

export class ContactAside {
  #id = "";
  #resource;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.#resource = new Resource(() => readContact(this.#id, earlierShown + 1), shell.draw);
  }

  /** Reads it when it is first shown, and then now and again. @param {Conversation} c @returns {[string, Child][]} */
  sections(c) {
    if (!c.contact_id) return [];
    const changed = c.contact_id !== this.#id;
    this.#id = c.contact_id;
    if (changed) this.#resource.reload();
    else this.#resource.freshen();
    if (!this.#resource.value) return [];

    const { shell } = this;
    const { contact, conversations } = this.#resource.value;
    const reread = () => this.#resource.reload();
    const others = conversations.items.filter(({ id }) => id !== c.id).slice(0, earlierShown);
    const add = () => shell.perform(() => editAttribute(contact).finally(reread));
    return [
      [
        "Contact",
        [
          h("a.contact-link", { href: linkTo("contacts", contact.id) }, isolated(contact.name)),
          facts(Object.entries(contact.attributes).map(([name, value]) => [name, isolated(shownValue(value))])),
          button([icon("plus"), "Add an attribute"], add, {
            name: "add-attribute",
            changes: true,
            class: "quiet small",
          }),
        ],
      ],
      ["Gives the same address", contact.suggestions.length > 0 && suggestions(shell, contact, reread)],
      ["Other conversations", others.length > 0 && conversationLinks(shell, others)],
    ];
  }
}
