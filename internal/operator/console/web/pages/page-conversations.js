// A queue of conversations, beside the one that is open.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */
import { ConversationPane } from "../conversation/conversation.js";
import { conversationRow, unsentLabel } from "./conversation-row.js";
import { h, isComposing, Memo, valueOf } from "../shared/dom.js";
import { focus } from "../shared/focus.js";
import { icon } from "../shared/icons.js";
import { channelFilter, menuButton, routeFilter } from "../shared/layout.js";
import { emptyState, iconButton, rows } from "../shared/parts.js";
import { queueOf } from "../shared/queues.js";
import { Listing } from "../shared/resource.js";
import { linkToList, linkWith } from "../shared/route.js";
import { Welcome } from "../set-up/welcome.js";
import { Selection } from "../team/selection.js";
import { addressable, writeFirst } from "../team/write-first.js";

const typingPause = 200;

export class ConversationsPage {
  /** @type {ConversationPane | undefined} */
  #pane;
  #filter = "";
  /** What is in the search field, which reaches the route after a pause. */
  #words = "";
  #searchTimer = 0;
  /** Where the open conversation stood, so that j and k go on from there once it has left the queue. */
  #place = 0;
  #rows = new Memo();
  #welcome;

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.listing = this.#newListing();
    this.#welcome = new Welcome(shell);
    this.selection = new Selection(shell, () => this.#listed());
  }

  /** @returns {Conversation[]} */
  #listed() {
    return this.listing.items;
  }

  title() {
    const { route } = this.shell;
    if (route.query.contact) return "One contact";
    return route.query.q ? "Search" : queueOf(route).label;
  }

  #query() {
    const { route, me } = this.shell;
    const { q, contact, channel, tag } = route.query;
    return { ...(q || contact ? { q, contact } : queueOf(route).filter(me)), channel, tag };
  }

  /** @returns {Listing<Conversation>} */
  #newListing() {
    return new Listing("conversations", this.#query(), this.shell.draw);
  }

  navigate() {
    const { id, query } = this.shell.route;
    if (!this.#searchTimer && this.#words.trim() !== (query.q ?? "")) this.#words = query.q ?? "";
    if (id) this.#welcome.end();
    if (!this.#filter) this.#welcome.refresh();
    const filter = JSON.stringify(this.#query());
    if (filter !== this.#filter) {
      [this.#filter, this.#place, this.listing] = [filter, 0, this.#newListing()];
      this.listing.reload();
    }
    this.#place = Math.max(0, this.#index());
    const isNew = id !== this.#pane?.id;
    if (isNew) {
      this.leave();
      this.#pane = id ? new ConversationPane(this.shell, id, () => this.listing.items[this.#index()]) : undefined;
    }
    const moved = this.#pane?.transcript.seek(Number(query.at) || 0);
    if (isNew || moved) this.#pane?.refresh();
  }

  leave() {
    this.#pane?.leave();
  }

  refresh() {
    return Promise.all([this.listing.reload(), this.#pane?.refresh(), this.#welcome.refresh()]);
  }

  keys() {
    const row = this.listing.items[this.#index()];
    const x = row && !this.shell.readOnly ? () => this.selection.toggle(row) : undefined;
    return { j: () => this.#step(1), k: () => this.#step(-1), x, ...this.#pane?.keys() };
  }

  writer() {
    return this.#pane?.composer.append;
  }

  #index() {
    return this.listing.items.findIndex(({ id }) => id === this.shell.route.id);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const { items, value } = this.listing;
    const index = this.#index() < 0 ? this.#place + Math.min(direction, 0) : this.#index() + direction;
    if (index >= items.length - 1 && value?.next_cursor) this.listing.extend();
    const next = items[Math.max(0, Math.min(index, items.length - 1))];
    if (!next) return;
    this.#open(next);
  }

  /** @param {Conversation} c */
  #open(c) {
    this.shell.go(linkToList(this.shell.route, c.id, c.match?.seq));
    focus(c.id);
  }

  /** @param {Event} event */
  #search = (event) => {
    this.#words = valueOf(event);
    clearTimeout(this.#searchTimer);
    this.#searchTimer = setTimeout(() => this.#runSearch(), typingPause);
  };

  #runSearch() {
    clearTimeout(this.#searchTimer);
    this.#searchTimer = 0;
    if (this.shell.page === this)
      this.shell.go(linkWith(this.shell.route, { q: this.#words.trim() }), { replace: true });
  }

  /**
   * Enter opens the first result of what is in the field now, and the arrow goes to it.
   * @param {KeyboardEvent} event
   */
  #leaveSearch = async (event) => {
    if (isComposing(event) || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    this.#runSearch();
    const { listing } = this;
    const words = this.#words;
    if (!listing.value) await listing.reload();
    const first = listing.items[0];
    if (!first || words !== this.#words || document.activeElement?.id !== "search") return;
    if (event.key === "Enter" && words.trim()) this.#open(first);
    else focus(first.id);
  };

  /** Typing a reply changes nothing here, however long the list. @param {Child} empty */
  #list(empty) {
    const { shell, listing } = this;
    const unsent = JSON.stringify([
      shell.writings.ids().map((id) => [id, unsentLabel(shell.writings.of(id))]),
      shell.outbox.messages,
    ]);
    return this.#rows.of(
      [listing.value, listing.problem, shell.route, shell.summary.value, unsent, this.selection.ticked],
      () =>
        h(
          "div.queue-scroll",
          { key: this.#filter },
          rows(listing, (c) => conversationRow(shell, c, this.selection.tick(c)), empty),
        ),
    );
  }

  view() {
    const { shell } = this;
    const queue = queueOf(shell.route);
    const { q, channel, tag } = shell.route.query;
    const noMatch = channel ? `Nothing matches on ${channel}` : "Nothing matches";
    const empty = q
      ? emptyState("search", noMatch, "All the words must be in one message, or in the party's name, id or address.")
      : tag
        ? emptyState("tag", "None with this tag", "Choose another queue, or all tags.")
        : emptyState(queue.icon, ...queue.empty);
    const head = h("header.bar", {}, menuButton(shell), h("h1", {}, this.title()), channelFilter(shell));
    const searchBox = this.#searchBox(channel ? `Search ${channel}` : "Search all conversations");
    const compose =
      addressable(shell).length > 0 &&
      iconButton("pencil", "Write first", () => writeFirst(shell), { name: "write-first", class: "changes" });
    const tools = [
      h("div.queue-tools", {}, searchBox, this.selection.switch(), compose),
      (shell.team.tags.length > 0 || tag) && h("div.tag-filter", {}, routeFilter(shell, "tag", shell.team.tags)),
      this.selection.bar(),
    ];
    const list = h("section.queue", { "aria-label": "Conversations" }, head, tools, this.#list(empty));
    const beginning = this.#welcome.showsSteps && !q && !this.listing.items.length;
    const beside = this.#pane?.view() ?? this.#welcome.view() ?? noneChosen();
    return h("div.desk", { class: this.#pane ? "reading" : beginning && "beginning" }, list, beside);
  }

  /** @param {string} label */
  #searchBox(label) {
    const input = h("input", {
      id: "search",
      type: "search",
      enterkeyhint: "search",
      placeholder: "Search",
      "aria-label": label,
      value: this.#words,
      oninput: this.#search,
      onkeydown: this.#leaveSearch,
    });
    return h("label.search", {}, icon("search"), input, h("kbd", { "aria-hidden": true }, "/"));
  }
}

function noneChosen() {
  const [next, previous, help] = ["j", "k", "?"].map((key) => h("kbd", {}, key));
  const hint = ["Press ", next, " and ", previous, " to move through the list, or ", help, " for every shortcut."];
  return h("div.conversation", {}, emptyState("bubble", "Choose a conversation", hint));
}
