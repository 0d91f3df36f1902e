// The signed-in console: the route's page beside the sidebar, kept up to date.
/** @import { Page, Session } from "../types" */
import { asProblem, call, get } from "../shared/api.js";
import { AccountPage } from "../accounts/page-account.js";
import { TeamPage } from "../accounts/page-team.js";
import { Bases } from "../knowledge/bases.js";
import { ask, closeDialogs } from "../shared/dialogs.js";
import { h, render } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { Keyboard } from "./keyboard.js";
import { followChanges } from "./live.js";
import { Notifier } from "./notifier.js";
import { FileStore } from "../conversation/file-store.js";
import { Outbox } from "../conversation/outbox.js";
import { BansPage } from "../pages/page-bans.js";
import { ChannelsPage } from "../pages/page-channels.js";
import { ConversationsPage } from "../pages/page-conversations.js";
import { DeliveriesPage } from "../pages/page-deliveries.js";
import { GapsPage } from "../pages/page-gaps.js";
import { HeldPage } from "../pages/page-held.js";
import { InboxPage } from "../pages/page-inbox.js";
import { KnowledgePage } from "../pages/page-knowledge.js";
import { OverviewPage } from "../pages/page-overview.js";
import { QuarantinePage } from "../pages/page-quarantine.js";
import { SavedRepliesPage } from "../pages/page-saved-replies.js";
import { TurnsPage } from "../pages/page-turns.js";
import { ContactsPage } from "../contacts/page-contacts.js";
import { SetUpPage } from "../set-up/page-set-up.js";
import { Team } from "../team/team.js";
import { Resource } from "../shared/resource.js";
import { currentRoute } from "../shared/route.js";
import { sidebar } from "./sidebar.js";
import { preferences } from "../shared/storage.js";
import { readSummary, waitingCount } from "./summary.js";
import { clearToasts, toast } from "../shared/toasts.js";
import { unsentNotices } from "../conversation/unsent.js";
import { wordsOf, Writings } from "../conversation/writings.js";

/** @type {Map<string, new (shell: Shell) => Page>} */
const pages = new Map(
  Object.entries({
    conversations: ConversationsPage,
    contacts: ContactsPage,
    inbox: InboxPage,
    overview: OverviewPage,
    turns: TurnsPage,
    deliveries: DeliveriesPage,
    held: HeldPage,
    quarantine: QuarantinePage,
    channels: ChannelsPage,
    knowledge: KnowledgePage,
    gaps: GapsPage,
    "saved-replies": SavedRepliesPage,
    bans: BansPage,
    "set-up": SetUpPage,
    team: TeamPage,
    account: AccountPage,
  }),
);

export class Shell {
  route = currentRoute();
  notifier = new Notifier();
  menuOpen = false;
  /** The sidebar's groups that the operator has opened or folded. @type {Record<string, boolean | undefined>} */
  unfolded = preferences.read("unfolded", {});
  #root;
  #life = new AbortController();

  /** @param {HTMLElement} root @param {Session} session */
  constructor(root, session) {
    this.#root = root;
    this.session = session;
    this.me = session.operator.id;
    /** An owner may change the operator's rights, or the team, at any time. @type {Resource<Session>} */
    this.rights = new Resource(
      () => get("session"),
      () => this.#takeRights(),
    );
    this.ended = this.#life.signal;
    this.summary = new Resource(
      () => readSummary(this.me, this.#listedChannel()),
      () => this.#takeSummary(),
    );
    /** @type {Bases} */
    this.bases = new Bases(this.draw);
    /** @type {Team} */
    this.team = new Team(this.draw);
    /** @type {FileStore} */
    this.files = new FileStore(() => this.#unsent().flatMap((writing) => writing.files), this.draw);
    /** @type {Outbox} */
    this.outbox = new Outbox(this);
    /** @type {Writings} */
    this.writings = new Writings(this);
    /** @type {Page} */
    this.page = new (this.#pageType())(this);
  }

  /** Resolves when the session ends, to what the operator should be told. @returns {Promise<string>} */
  run() {
    // A busy browser delivers keys before it tells of the link that was just followed.
    for (const type of ["hashchange", "keydown"])
      addEventListener(type, () => this.#followAddress(), { signal: this.ended });
    addEventListener(
      "beforeunload",
      (event) => {
        if (this.outbox.messages.length || this.writings.atRisk || this.files.atRisk) event.preventDefault();
      },
      { signal: this.ended },
    );
    // Tabs share the cookie, so this one would otherwise go on writing under a name that it does not show.
    preferences.write("operator", this.me);
    addEventListener("storage", () => preferences.read("operator", this.me) === this.me || location.reload(), {
      signal: this.ended,
    });
    new Keyboard(this).listen();
    followChanges(() => this.refresh(), this.ended);
    this.#navigate();
    this.summary.reload();
    this.bases.freshen();
    this.team.freshen();
    this.outbox.resume();
    return new Promise((resolve) =>
      this.ended.addEventListener("abort", () => {
        closeDialogs();
        clearToasts();
        resolve(this.ended.reason);
      }),
    );
  }

  #pageType() {
    return pages.get(this.route.page) ?? ConversationsPage;
  }

  /** The channel that the list of conversations is narrowed to, which the sidebar's counts follow. */
  #listedChannel() {
    return this.route.page === "conversations" ? this.route.query.channel : undefined;
  }

  /** Goes somewhere at once, so that the next key already lands there. @param {string} link */
  go(link, { replace = false } = {}) {
    if (replace) location.replace(link);
    else location.assign(link);
    this.#followAddress();
  }

  #followAddress() {
    if (JSON.stringify(currentRoute()) !== JSON.stringify(this.route)) this.#navigate();
  }

  #navigate() {
    const channel = this.#listedChannel();
    this.route = currentRoute();
    if (channel !== this.#listedChannel()) this.summary.reload();
    this.menuOpen = false;
    if (this.page.constructor !== this.#pageType()) {
      this.page.leave?.();
      this.page = new (this.#pageType())(this);
    }
    this.page.navigate();
    this.draw();
  }

  #takeSummary() {
    if (this.summary.problem?.status === 401) this.#endUnlessRenewed();
    if (this.summary.value) this.notifier.announce(this.summary.value);
    this.draw();
  }

  /** A change of password replaces the cookie, and a call that left just before is refused. */
  async #endUnlessRenewed() {
    await this.rights.reload();
    if (this.rights.problem?.status === 401) this.#life.abort("Your session has ended. Sign in again.");
  }

  #takeRights() {
    const session = this.rights.value;
    if (session?.operator.id !== this.me || JSON.stringify(session) === JSON.stringify(this.session)) return;
    this.session = session;
    this.page.refresh();
    this.draw();
  }

  get isOwner() {
    return this.session.roles.includes("owner");
  }

  get readOnly() {
    return this.session.read_only;
  }

  /** What takes the words that are typed outside a field, if anything does. */
  writer() {
    return this.readOnly ? undefined : this.page.writer?.();
  }

  refresh() {
    const stale = [this.bases.freshen(), this.team.freshen()];
    return Promise.all([this.rights.reload(), this.summary.reload(), ...stale, this.page.refresh()]);
  }

  draw = () => {
    if (this.ended.aborted) return;
    const waiting = this.summary.value ? waitingCount(this.summary.value) : 0;
    document.title = `${waiting ? `(${waiting}) ` : ""}${this.page.title()} · Chat Gateway`;
    const reconnecting = "Reconnecting to the gateway. What you see may be out of date.";
    const offline =
      this.summary.problem && h("p.notice.warn.offline", { role: "alert" }, icon("warning"), reconnecting);
    const menu = [sidebar(this), h("div.scrim", { onclick: () => this.showMenu(false) })];
    const main = h("main", {}, offline, unsentNotices(this), this.page.view());
    document.body.classList.toggle("read-only", this.readOnly);
    render(this.#root, h("div.shell", { class: this.menuOpen && "menu-open" }, menu, main));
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
      toast(asProblem(error).message, { tone: "bad" });
    }
    if (!this.ended.aborted) await this.refresh();
  }

  /** What the operator has written and the gateway does not have. */
  #unsent() {
    return [...this.outbox.messages, ...this.writings.ids().map((id) => this.writings.of(id))];
  }

  signOut() {
    return this.perform(async () => {
      const unsent = this.#unsent();
      const agreed =
        !unsent.length ||
        (await ask({
          title: "Sign out and discard what you have not sent?",
          accept: "Discard and sign out",
          danger: true,
          body: unsent.map((writing) => h("blockquote.excerpt", { dir: "auto" }, wordsOf(writing))),
        }));
      if (!agreed) return;
      await call("DELETE", "session");
      this.outbox.clear();
      this.writings.clear();
      this.#life.abort("");
    });
  }

  /** @param {string | null | undefined} id an operator's; staff known only to a platform are not in the team */
  nameOf(id, otherwise = id) {
    return this.session.team.find((member) => member.id === id)?.name || otherwise || "A colleague";
  }

  /** A holder may be known only from a platform. @param {import("../types").Conversation} c */
  holderOf(c) {
    return this.nameOf(c.handoff.operator, c.holder_name);
  }

  get channels() {
    return this.summary.value?.channels ?? [];
  }

  /** @param {string} id */
  channel(id) {
    return this.channels.find((channel) => channel.id === id);
  }
}
