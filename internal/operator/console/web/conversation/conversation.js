// The open conversation: who answers it, its transcript, and the place to write.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Writing } from "../types" */
import { post } from "../shared/api.js";
import { briefing } from "./briefing.js";
import { Composer } from "./composer.js";
import { editAndSend } from "./delivery-actions.js";
import { details } from "./details.js";
import { h } from "../shared/dom.js";
import { DropZone } from "./enclosures.js";
import { partyName } from "../shared/format.js";
import { handoffActions } from "./handoff-actions.js";
import { handoffBar } from "./handoff-bar.js";
import { icon } from "../shared/icons.js";
import { lastQuestion } from "./learning.js";
import { channelLabel } from "../shared/layout.js";
import { avatar, button, emptyState, iconButton } from "../shared/parts.js";
import { linkToList } from "../shared/route.js";
import { preferences } from "../shared/storage.js";
import { ContactAside } from "../contacts/contact-aside.js";
import { Presence, viewersLine } from "../team/presence.js";
import { triageActions, triageBar } from "../team/triage.js";
import { Transcript } from "./transcript.js";
import { blank, wordsOf } from "./writings.js";

/** On a narrower screen the details cover the transcript, and so start hidden. */
const hasRoomForDetails = () => matchMedia("(min-width: 1340px)").matches;

/** A phone needs its height for the transcript, so there the triage strip is among the details. */
const isNarrow = () => matchMedia("(max-width: 759px)").matches;

export class ConversationPane {
  #detailsShown = hasRoomForDetails() && preferences.read("details", true);
  /** A takeover can take the row off its list before the conversation is read. @type {Conversation | undefined} */
  #lastRow;
  #dropZone;

  /** @param {Shell} shell @param {string} id @param {() => Conversation | undefined} row it as the list has it */
  constructor(shell, id, row) {
    this.shell = shell;
    this.id = id;
    this.row = row;
    this.presence = new Presence(shell, id);
    this.contact = new ContactAside(shell);
    this.composer = new Composer(shell, id, {
      send: (writing) => this.#send(writing),
      question: () => this.#question(),
      typed: this.presence.typed,
      names: () => this.#names(),
    });
    this.#dropZone = new DropZone(this.composer.attach, shell.draw);
    this.transcript = new Transcript(shell, id, this.composer.takeBack);
    this.thread = this.transcript.thread;
  }

  /** Until it has been read, the row that was chosen stands in for it. */
  get #conversation() {
    this.#lastRow = this.row() ?? this.#lastRow;
    return this.thread.value?.conversation ?? this.#lastRow;
  }

  async refresh() {
    await this.thread.reload();
    if (this.thread.value && !document.hidden) this.#markAlertsRead();
  }

  #markAlertsRead() {
    const about = this.shell.summary.value?.alerts.filter(
      (alert) => !alert.raised_by && alert.payload.conversation_id === this.id,
    );
    for (const alert of about ?? []) post(`inbox/${alert.id}/read`).catch(() => {}); // the next refresh tries again
  }

  /** @returns {string} */
  #question() {
    return lastQuestion(this.thread.value?.entries ?? []);
  }

  /** An anonymous visitor's name is made up, and so is none to greet them by. @returns {Record<string, string>} */
  #names() {
    const c = this.#conversation;
    const party = c?.contact_name || (c?.party.kind !== "visitor" && c?.party.name) || "";
    return { party, operator: this.shell.nameOf(this.shell.me) };
  }

  leave() {
    this.transcript.leave();
    this.presence.leave();
  }

  /** @param {Writing} writing */
  #send(writing) {
    const c = /** @type {Conversation} */ (this.#conversation); // the composer sends nothing without it
    this.shell.outbox.add(c, { ...writing, seenSeq: this.transcript.seenSeq });
    this.transcript.showEnd();
    this.presence.sent();
  }

  keys() {
    const c = this.#conversation;
    const actions = c && handoffActions(this.shell, c, this.transcript, { byKey: true });
    const { entries = [], draftsElsewhere = [] } = this.thread.value ?? {};
    const draft = [...draftsElsewhere, ...entries].find((entry) => entry.delivery?.state === "draft");
    const triage = c && !this.shell.readOnly ? triageActions(this.shell, c, this.transcript) : undefined;
    return {
      w: triage?.assign,
      l: triage?.tag,
      s: triage?.snooze,
      r: () => this.composer.begin(false),
      n: () => this.composer.begin(true),
      i: this.#toggleDetails,
      t: actions?.takeOver,
      h: actions?.handBack,
      d: actions?.dismiss,
      e: actions?.close,
      a: c && draft && (() => editAndSend(this.shell, c, draft, this.transcript.seenSeq)),
    };
  }

  #toggleDetails = () => {
    this.#detailsShown = !this.#detailsShown;
    if (hasRoomForDetails()) preferences.write("details", this.#detailsShown);
    this.shell.draw();
  };

  #chooseToErase = () => {
    this.#detailsShown &&= hasRoomForDetails();
    this.transcript.chooseToErase(true);
  };

  view() {
    const gone = this.thread.problem?.status === 404;
    return h(
      "section.conversation",
      { key: this.id, "aria-label": "Conversation" },
      gone ? this.#absence() : this.#content(),
    );
  }

  #absence() {
    const { outbox, writings } = this.shell;
    const words = [...outbox.of(this.id), writings.of(this.id)].map(wordsOf).join("\n").trim();
    const discard = () => {
      for (const message of outbox.of(this.id)) outbox.remove(message);
      writings.change(this.id, blank);
    };
    return h(
      "div.exchange",
      {},
      h("header.bar", {}, this.#backLink()),
      emptyState(
        "search",
        "This conversation is not here",
        "It was forgotten, or it belongs to a channel that you may not see.",
        words && [h("p.bubble.plain", {}, words), button("Discard these unsent words", discard, { name: "discard" })],
      ),
    );
  }

  #content() {
    const { shell, transcript } = this;
    const c = this.#conversation;
    const hits =
      this.row()
        ?.match?.snippet.filter((piece) => piece.hit)
        .map((piece) => piece.text) ?? [];
    const triage = c && triageBar(shell, c, transcript);
    return [
      h(
        "div.exchange",
        shell.readOnly ? {} : this.#dropZone.handlers(),
        this.#header(c),
        c && handoffBar(shell, c, transcript),
        !isNarrow() && triage,
        c && briefing(c, this.thread.value?.entries ?? []),
        transcript.view(hits, this.#detailsShown && !hasRoomForDetails()),
        viewersLine(c),
        !shell.readOnly && this.composer.view(c),
        this.#dropZone.hovered && h("div.drop-target", {}, icon("clip"), "Drop to attach"),
      ),
      c &&
        this.#detailsShown &&
        details(shell, c, transcript, {
          hide: this.#toggleDetails,
          erase: this.#chooseToErase,
          triage: isNarrow() && triage,
          contact: this.contact.sections(c),
        }),
    ];
  }

  #backLink() {
    return h(
      "a.button.quiet.square.back",
      { href: linkToList(this.shell.route), "aria-label": "Back to the list" },
      icon("back"),
    );
  }

  /** @param {Conversation | undefined} c */
  #header(c) {
    if (!c) return h("header.bar", {}, this.#backLink());
    const { close } = handoffActions(this.shell, c, this.transcript);
    return h(
      "header.bar",
      {},
      this.#backLink(),
      avatar(partyName(c)),
      h(
        "div.heading",
        {},
        h("h2.clip", {}, h("bdi", {}, partyName(c))),
        h("div.subheading", {}, channelLabel(this.shell, c.channel), c.title && h("bdi.clip", {}, c.title)),
      ),
      close && button([icon("check"), "Close"], close, { name: "close", changes: true, title: "Close (e)" }),
      iconButton("panel", "Details", this.#toggleDetails, { name: "details", "aria-expanded": this.#detailsShown }),
    );
  }
}
