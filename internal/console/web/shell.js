// The signed-in console: the route's page beside the sidebar, kept up to date.
/** @import { Page, Session } from "./types" */
import { asProblem, call } from "./api.js";
import { closeDialogs } from "./dialogs.js";
import { h, render } from "./dom.js";
import { icon } from "./icons.js";
import { followChanges } from "./live.js";
import { Notifier } from "./notifier.js";
import { Outbox } from "./outbox.js";
import { BansPage } from "./page-bans.js";
import { ChannelsPage } from "./page-channels.js";
import { ConversationsPage } from "./page-conversations.js";
import { DeliveriesPage } from "./page-deliveries.js";
import { InboxPage } from "./page-inbox.js";
import { OverviewPage } from "./page-overview.js";
import { QuarantinePage } from "./page-quarantine.js";
import { SavedRepliesPage } from "./page-saved-replies.js";
import { TurnsPage } from "./page-turns.js";
import { Resource } from "./resource.js";
import { currentRoute } from "./route.js";
import { listenForShortcuts } from "./shortcuts.js";
import { sidebar } from "./sidebar.js";
import { preferences, scratch } from "./storage.js";
import { readSummary, waitingCount } from "./summary.js";
import { toast } from "./toasts.js";

/** @type {Map<string, new (shell: Shell) => Page>} */
const pages = new Map(Object.entries({
  conversations: ConversationsPage, inbox: InboxPage, overview: OverviewPage, turns: TurnsPage, deliveries: DeliveriesPage,
  quarantine: QuarantinePage, channels: ChannelsPage, "saved-replies": SavedRepliesPage, bans: BansPage,
}));

export class Shell {
  route = currentRoute();
  notifier = new Notifier();
  menuOpen = false;
  #root;
  #life = new AbortController();

  /** @param {HTMLElement} root @param {Session} session */
  constructor(root, session) {
    this.#root = root;
    this.session = session;
    this.me = session.operator.id;
    this.isOwner = session.roles.includes("owner");
    this.ended = this.#life.signal;
    this.summary = new Resource(() => readSummary(this.me), () => this.#takeSummary());
    /** @type {Outbox} */
    this.outbox = new Outbox(this);
    /** @type {Page} */
    this.page = new (this.#pageType())(this);
  }

  /** Resolves when the session ends, to what the operator should be told. @returns {Promise<string>} */
  run() {
    addEventListener("hashchange", () => this.#navigate(), { signal: this.ended });
    // Tabs share the cookie, so this one would otherwise go on writing under a name that it does not show.
    preferences.write("operator", this.me);
    addEventListener("storage", () => preferences.read("operator", this.me) === this.me || location.reload(), { signal: this.ended });
    listenForShortcuts(this);
    followChanges(() => this.refresh(), this.ended);
    this.#navigate();
    this.summary.reload();
    this.outbox.resume();
    return new Promise((resolve) => this.ended.addEventListener("abort", () => {
      closeDialogs();
      resolve(this.ended.reason);
    }));
  }

  #pageType() {
    return pages.get(this.route.page) ?? ConversationsPage;
  }

  #navigate() {
    this.route = currentRoute();
    this.menuOpen = false;
    if (this.page.constructor !== this.#pageType()) this.page = new (this.#pageType())(this);
    this.page.navigate();
    this.draw();
  }

  #takeSummary() {
    if (this.summary.problem?.status === 401) this.#life.abort("Your session has ended. Sign in again.");
    if (this.summary.value) this.notifier.announce(this.summary.value);
    this.draw();
  }

  refresh() {
    return Promise.all([this.summary.reload(), this.page.refresh()]);
  }

  draw = () => {
    if (this.ended.aborted) return;
    const waiting = this.summary.value ? waitingCount(this.summary.value) : 0;
    document.title = `${waiting ? `(${waiting}) ` : ""}${this.page.title()} · Chat Gateway`;
    render(this.#root, h("div.shell", { class: this.menuOpen && "menu-open" },
      sidebar(this),
      h("div.scrim", { onclick: () => this.showMenu(false) }),
      h("main", {},
        this.summary.problem && h("p.offline", { role: "alert" }, icon("warning"), "Reconnecting to the gateway. What you see may be out of date."),
        this.page.view())));
  };

  /** @param {boolean} open */
  showMenu(open) {
    this.menuOpen = open;
    this.draw();
    /** @type {HTMLElement | null} */ (document.querySelector(open ? ".sidebar a" : ".menu-button"))?.focus();
  }

  /**
   * Runs an operator's action, says how it ended, and shows what it changed.
   * @param {() => Promise<unknown>} action resolves to false or null if the operator thought better of it
   * @param {string} [done]
   */
  async perform(action, done) {
    try {
      const outcome = await action();
      if (done && outcome !== false && outcome !== null) toast(done);
    } catch (error) {
      const problem = asProblem(error);
      toast(problem.code === "version_conflict" ? "The conversation changed just now, so nothing was done. Look again first." : problem.message, "bad");
    }
    if (!this.ended.aborted) await this.refresh();
  }

  signOut() {
    return this.perform(async () => {
      await call("DELETE", "session");
      scratch.clear();
      this.#life.abort("");
    });
  }

  /** @param {string | null | undefined} id an operator's; staff known only to a platform are not in the team */
  nameOf(id) {
    return this.session.team.find((member) => member.id === id)?.name || id || "A colleague";
  }

  get channels() {
    return this.summary.value?.channels ?? [];
  }

  /** @param {string} id */
  channel(id) {
    return this.channels.find((channel) => channel.id === id);
  }
}
