// The people who have written: a list to search, and each one's page.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Contact } from "../types" */
import { get } from "../shared/api.js";
import { h, valueOf } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { channelFilter, channelLabel, pageFrame, record } from "../shared/layout.js";
import { avatar, button, emptyState, isolated, placeholder, rows, staleNotice, when } from "../shared/parts.js";
import { Listing, Resource } from "../shared/resource.js";
import { linkTo, linkWith } from "../shared/route.js";
import { contactPath, merge } from "./contact-actions.js";
import { readContact } from "./contact-parts.js";
import { contactView } from "./contact-view.js";

const typingPause = 200;
const conversationsShown = 20;

export class ContactsPage {
  /** What is in the search field, which reaches the route after a pause. */
  #words = "";
  #timer = 0;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.listing = this.#newListing();
    this.shown = this.#newShown();
  }

  /** @returns {Listing<Contact>} */
  #newListing() {
    const { q, channel } = this.shell.route.query;
    return new Listing("contacts", { q, channel }, this.shell.draw);
  }

  #newShown() {
    const { id } = this.shell.route;
    return new Resource(() => readContact(id, conversationsShown), this.shell.draw);
  }

  title() {
    return "Contacts";
  }

  navigate() {
    if (!this.#timer) this.#words = this.shell.route.query.q ?? "";
    this.listing = this.#newListing();
    this.shown = this.#newShown();
    this.refresh();
  }

  leave() {
    clearTimeout(this.#timer);
  }

  refresh() {
    return (this.shell.route.id ? this.shown : this.listing).reload();
  }

  /** @param {Event} event */
  #search = (event) => {
    this.#words = valueOf(event);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      if (!this.shell.route.id) this.shell.go(linkWith(this.shell.route, { q: this.#words }), { replace: true });
    }, typingPause);
  };

  view() {
    return this.shell.route.id ? this.#contact() : this.#list();
  }

  #contact() {
    const { shell, shown } = this;
    const head = {
      lead: "One person, across their conversations.",
      tools: h("a.button", { href: linkTo("contacts") }, "All contacts"),
    };
    if (shown.value)
      return pageFrame(
        shell,
        head,
        staleNotice(shown),
        contactView(shell, shown.value.contact, shown.value.conversations),
      );
    const gone = emptyState(
      "search",
      "This contact is not here",
      "They were forgotten, or write only where you may not see.",
    );
    return pageFrame(shell, head, shown.problem?.status === 404 ? gone : placeholder(shown));
  }

  #list() {
    const { shell } = this;
    const { q, into } = shell.route.query;
    const lead = into
      ? ["Choose who is the same person. ", h("a", { href: linkTo("contacts", into) }, "Cancel")]
      : "Everyone who has written, the latest first.";
    const label = "Name, address or attribute";
    const input = { id: "search", type: "search", placeholder: label, "aria-label": label, value: this.#words };
    const search = h("label.search.boxed", {}, icon("search"), h("input", { ...input, oninput: this.#search }));
    const empty = q
      ? emptyState("search", "Nobody matches", "Each word must begin a word of a name, id, address or attribute.")
      : emptyState("people", "No contacts yet", "Whoever writes gets one.");
    const list = rows(this.listing, (contact) => contact.id !== into && this.#row(contact, into), empty);
    return pageFrame(shell, { lead, tools: [search, channelFilter(shell)] }, list);
  }

  /** @param {Contact} contact @param {string | undefined} into the contact that another is being sought for */
  #row(contact, into) {
    const { shell } = this;
    const mergeIn = async () => {
      const merged = await merge(await get(contactPath(into ?? "")), contact);
      if (merged) shell.go(linkTo("contacts", into));
      return merged;
    };
    const address = contact.parties.find((party) => party.address)?.address;
    const channels = [...new Set(contact.parties.map((party) => party.channel))];
    return record(contact.id, {
      mark: avatar(contact.name),
      title: h("a", { href: linkTo("contacts", contact.id) }, isolated(contact.name)),
      meta: [
        ...channels.map((id) => channelLabel(shell, id)),
        address !== contact.name && address && isolated(address),
        when(contact.seen_at),
      ],
      actions: into && button("Merge…", () => shell.perform(mergeIn, "Merged"), { name: "merge", changes: true }),
    });
  }
}
