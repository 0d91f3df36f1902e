// A queue of conversations, beside the one that is open.
/** @import { Shell } from "./shell.js" */
/** @import { Conversation } from "./types" */
import { ConversationPane } from "./conversation.js";
import { conversationRow } from "./conversation-row.js";
import { focus, h, isComposing, valueOf } from "./dom.js";
import { icon } from "./icons.js";
import { channelFilter, menuButton } from "./layout.js";
import { emptyState, rows } from "./parts.js";
import { queueOf } from "./queues.js";
import { Listing } from "./resource.js";
import { currentRoute, go, linkTo, linkWith } from "./route.js";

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

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
    this.listing = this.#newListing();
  }

  title() {
    return this.shell.route.query.q ? "Search" : queueOf(this.shell.route).label;
  }

  #query() {
    const { route, me } = this.shell;
    return { ...(route.query.q ? { q: route.query.q } : queueOf(route).filter(me)), channel: route.query.channel };
  }

  /** @returns {Listing<Conversation>} */
  #newListing() {
    return new Listing("conversations", this.#query(), this.shell.draw);
  }

  navigate() {
    const { id, query } = this.shell.route;
    if (!this.#searchTimer && this.#words.trim() !== (query.q ?? "")) this.#words = query.q ?? "";
    const filter = JSON.stringify(this.#query());
    if (filter !== this.#filter) {
      [this.#filter, this.#place, this.listing] = [filter, 0, this.#newListing()];
      this.listing.reload();
    }
    this.#place = Math.max(0, this.#index());
    if (id !== this.#pane?.id) {
      this.#pane = id ? new ConversationPane(this.shell, id) : undefined;
      this.#pane?.refresh();
    }
  }

  refresh() {
    return Promise.all([this.listing.reload(), this.#pane?.refresh()]);
  }

  keys() {
    return { j: () => this.#step(1), k: () => this.#step(-1), ...this.#pane?.keys() };
  }

  #index() {
    return this.listing.items.findIndex(({ id }) => id === currentRoute().id);
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const { items, value } = this.listing;
    const index = this.#index() < 0 ? this.#place + Math.min(direction, 0) : this.#index() + direction;
    if (index >= items.length - 1 && value?.next_cursor) this.listing.extend();
    const next = items[Math.max(0, Math.min(index, items.length - 1))];
    if (!next) return;
    go(linkTo("conversations", next.id, this.shell.route.query));
    document.getElementById(next.id)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Event} event */
  #search = (event) => {
    this.#words = valueOf(event);
    clearTimeout(this.#searchTimer);
    this.#searchTimer = setTimeout(() => {
      this.#searchTimer = 0;
      if (this.shell.page === this) location.replace(linkWith(this.shell.route, { q: this.#words.trim() }));
    }, typingPause);
  };

  /** @param {KeyboardEvent} event */
  #leaveSearch = (event) => {
    const first = this.listing.items[0];
    if (!first || isComposing(event) || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    focus(first.id);
  };

  view() {
    const { shell } = this;
    const queue = queueOf(shell.route);
    const empty = shell.route.query.q
      ? emptyState("search", "Nothing matches", "All the words must be in one message, or in a conversation's name.")
      : emptyState(queue.icon, ...queue.empty);
    return h("div.desk", { class: this.#pane && "reading" },
      h("section.queue", { "aria-label": "Conversations" },
        h("header.bar", {}, menuButton(shell), h("h1", {}, this.title()), channelFilter(shell)),
        h("label.search", {}, icon("search"),
          h("input", {
            id: "search", type: "search", placeholder: "Search all conversations", "aria-label": "Search all conversations", value: this.#words,
            oninput: this.#search, onkeydown: this.#leaveSearch,
          }),
          h("kbd", { "aria-hidden": true }, "/")),
        h("div.queue-scroll", { key: this.#filter }, rows(this.listing, (conversation) => conversationRow(shell, conversation), empty))),
      this.#pane?.view() ?? h("div.conversation", {}, emptyState("bubble", "Choose a conversation",
        ["Press ", h("kbd", {}, "j"), " and ", h("kbd", {}, "k"), " to move through the list, or ", h("kbd", {}, "?"), " for every shortcut."])));
  }
}
