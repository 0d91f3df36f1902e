// The open conversation: who answers it, its transcript, and the place to write.
/** @import { Shell } from "./shell.js" */
/** @import { Thread } from "./thread.js" */
/** @import { Conversation } from "./types" */
import { post } from "./api.js";
import { Composer } from "./composer.js";
import { editAndSend } from "./delivery-actions.js";
import { details } from "./details.js";
import { h } from "./dom.js";
import { partyName } from "./format.js";
import { handoffActions } from "./handoff-actions.js";
import { handoffBar } from "./handoff-bar.js";
import { icon } from "./icons.js";
import { channelLabel } from "./layout.js";
import { avatar, button, emptyState, iconButton, placeholder } from "./parts.js";
import { Resource } from "./resource.js";
import { linkTo } from "./route.js";
import { preferences } from "./storage.js";
import { ThreadReader } from "./thread.js";
import { transcript } from "./transcript.js";

/** On a narrower screen the details cover the transcript, and so start hidden. */
const hasRoomForDetails = () => matchMedia("(min-width: 1340px)").matches;

export class ConversationPane {
  #detailsShown = hasRoomForDetails() && preferences.read("details", true);

  /** @param {Shell} shell @param {string} id */
  constructor(shell, id) {
    this.shell = shell;
    this.id = id;
    this.reader = new ThreadReader(id);
    this.thread = new Resource(() => this.reader.read(), shell.draw);
    this.composer = new Composer(shell, id);
  }

  async refresh() {
    await this.thread.reload();
    if (this.thread.value && !document.hidden) this.#markAlertsRead();
  }

  #markAlertsRead() {
    const about = this.shell.summary.value?.alerts.filter((alert) => !alert.raised_by && alert.payload.conversation_id === this.id);
    for (const alert of about ?? []) post(`inbox/${alert.id}/read`).catch(() => {}); // the next refresh tries again
  }

  keys() {
    if (!this.thread.value) return {};
    const { conversation, entries } = this.thread.value;
    const actions = handoffActions(this.shell, conversation);
    const draft = entries.find((entry) => entry.delivery?.state === "draft");
    return {
      r: () => this.composer.begin(false), n: () => this.composer.begin(true), i: this.#toggleDetails,
      t: actions.takeOver, h: actions.handBack, d: actions.dismiss, e: actions.close,
      a: draft && (() => editAndSend(this.shell, conversation, draft)),
    };
  }

  #toggleDetails = () => {
    this.#detailsShown = !this.#detailsShown;
    if (hasRoomForDetails()) preferences.write("details", this.#detailsShown);
    this.shell.draw();
  };

  #showEarlier = () => {
    this.reader.reachBack();
    return this.thread.reload();
  };

  view() {
    const thread = this.thread.value;
    return h("section.conversation", { key: this.id, "aria-label": "Conversation" }, thread ? this.#content(thread) : this.#absence());
  }

  #absence() {
    return h("div.exchange", {}, h("header.bar", {}, this.#backLink()), this.thread.problem?.status === 404
      ? emptyState("search", "This conversation is not here", "It was forgotten, or it belongs to a channel that you may not see.")
      : placeholder(this.thread));
  }

  /** @param {Thread} thread */
  #content(thread) {
    const { shell } = this;
    return [
      h("div.exchange", {}, this.#header(thread.conversation), handoffBar(shell, thread.conversation),
        transcript(shell, thread, { showEarlier: this.#showEarlier, rewrite: this.composer.rewrite }), this.composer.view(thread.conversation)),
      this.#detailsShown && details(shell, thread, this.#toggleDetails),
    ];
  }

  #backLink() {
    return h("a.button.quiet.square.back", { href: linkTo("conversations", "", this.shell.route.query), "aria-label": "Back to the list" }, icon("back"));
  }

  /** @param {Conversation} c */
  #header(c) {
    const { close } = handoffActions(this.shell, c);
    return h("header.bar", {}, this.#backLink(), avatar(partyName(c)),
      h("div.heading", {}, h("h2.clip", {}, h("bdi", {}, partyName(c))),
        h("div.subheading", {}, channelLabel(this.shell, c.channel), c.title && h("bdi.clip", {}, c.title))),
      close && button([icon("check"), "Close"], close, { name: "close", title: "Close (e)" }),
      iconButton("panel", "Details", this.#toggleDetails, { name: "details", "aria-expanded": this.#detailsShown }));
  }
}
