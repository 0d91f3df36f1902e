// Joins the parts of one owner's chat.
import { Composer, complain } from "./composer.js";
import { Email } from "./email.js";
import { Feed } from "./feed.js";
import { subjectOf } from "./identity.js";
import { pressId } from "./offer.js";
import { Outbox, isWaiting } from "./outbox.js";
import { ownersOf } from "./owner.js";
import { announce, button, byId, focusChat, look, setText, word } from "./page.js";
import { Pending, stateOf } from "./pending.js";
import { Preview } from "./preview.js";
import { Rating } from "./rating.js";
import { Reading } from "./reading.js";
import { keepingPlace } from "./scroll.js";
import { Session } from "./session.js";
import { Shelf } from "./shelf.js";
import { Transcript } from "./transcript.js";

/** @typedef {import("./types").Outgoing} Outgoing */
/** @typedef {import("./types").Status} Status */

export class Conversation {
  /** @type {Status} */
  #status = { handoff: "agent", typing: false, tag: "" };
  #connected = true;
  #signedOut = false;
  #started = false;

  /** @param {import("./site.js").Site} site @param {import("./types").ToFrame} state */
  constructor(site, state) {
    const changed = () => this.#draw();
    this.site = site;
    this.state = state;
    this.shelf = new Shelf(site.origin, ownersOf(state));
    this.shelf.takeOver(state.identity ? `user:${subjectOf(state.identity)}` : state.saved.pass?.visitor_id);
    this.session = new Session({ welcomed: (pass) => site.agreeOn(pass), lost: () => this.#lost() });
    this.transcript = new Transcript((item, choice) => this.#press(item, choice));
    this.preview = new Preview(this.transcript);
    this.reading = new Reading(this.session, this.transcript);
    this.outbox = new Outbox(this.session, this.shelf, { changed, refused: (letter) => this.#refused(letter) });
    this.pending = new Pending(this.outbox, (text) => this.composer.takeBack(text));
    this.composer = new Composer(this.shelf, {
      changed,
      send: (text, files) => this.#send({ route: "messages", text }, files),
    });
    this.email = new Email({ changed, leave: (address) => this.#send({ route: "email", text: address }) });
    this.rating = new Rating(this.session);
    this.feed = new Feed(this.session, {
      item: (item) => this.#arrived(item),
      status: (status) => this.#statusChanged(status),
      preview: (preview) => this.preview.show(preview),
      dropped: () => this.preview.remove(),
      erased: () => this.transcript.clear(),
      connection: (up) => {
        this.#connected = up;
        this.#drawStatus();
      },
    });
    this.#addControls();
  }

  #addControls() {
    for (const text of look.suggestions ?? []) {
      byId("suggestions").append(
        button(text, { className: "chip", dir: "auto" }, () => {
          this.#send({ route: "messages", text });
          byId("scroller").focus();
        }),
      );
    }
    byId("person").addEventListener("click", () => {
      this.#send({ route: "handoff", text: "" });
      focusChat();
    });
    byId("scroller").addEventListener("scroll", () => this.#countUnread());
    document.addEventListener("visibilitychange", () => this.#countUnread());
  }

  /** @param {import("./types").ToFrame} state */
  follow(state) {
    const { session } = this;
    const renewed = state.identity !== session.identity;
    const gotPass = !state.identity && state.saved.pass && !session.pass;
    this.state = state;
    session.page = state.page;
    if (renewed) session.renew(state.identity);
    if (gotPass) session.pass = state.saved.pass;
    if (!this.#started) this.composer.resume();
    if (renewed || gotPass || !this.#started) {
      this.#signedOut = look.require_identity && !state.identity;
      this.feed.restart();
      this.outbox.resume();
    }
    this.#started = true;
    if (state.focus && !document.activeElement?.matches("input, textarea")) focusChat();
    this.#draw();
  }

  #lost() {
    if (this.session.identity || look.require_identity) {
      this.#signedOut = true;
      this.site.tell({ type: "expired" });
      this.#draw();
    } else if (this.session.pass) {
      // The gateway no longer knows this visitor, who starts afresh with what is unsent.
      this.site.save({ pass: undefined, unsent: true });
    }
  }

  /** @param {import("./types").Item} item @param {import("./types").Choice} choice */
  #press(item, choice) {
    const press = { id: choice.id ?? "", seq: item.seq };
    this.#send({ route: "messages", id: pressId(item, choice), text: choice.label, choice: press });
    focusChat();
  }

  /** @param {import("./outbox.js").Fresh} letter @param {import("./outbox.js").Attached[]} [files] */
  #send(letter, files) {
    const taken = this.outbox.add(letter, files);
    complain(taken ? "" : word("rate_limited"));
    byId("scroller").scrollTop = 0; // the scroller is reversed, so this is the end
    return taken;
  }

  /** @param {Outgoing} letter */
  #refused(letter) {
    const isBadAddress = letter.route === "email" && letter.refusal === "malformed";
    if (isBadAddress && this.email.takeBack(letter.text)) this.outbox.drop(letter.id);
    else announce(stateOf(letter));
  }

  /** @param {import("./types").Item} item */
  #arrived(item) {
    if (this.transcript.has(item.seq)) this.transcript.renew(item);
    // History arrives before the first status, and is not read aloud.
    else if (!this.#status.tag) this.transcript.add(item);
    else this.#addLive(item);
    this.outbox.drop(item.id);
  }

  /** @param {import("./types").Item} item */
  #addLive(item) {
    const add = () => this.transcript.add(item);
    if (item.author.role === "agent" && this.preview.showing) {
      this.preview.giveWay(add);
      if (this.#isSeen()) this.reading.watched = item.seq;
    } else {
      keepingPlace(add);
    }
    if (item.author.role !== "party") announce(this.transcript.spoken(item));
  }

  /** @param {Status} status */
  #statusChanged(status) {
    if (status.typing && !this.#status.typing) announce(byId("typing").ariaLabel ?? "");
    if (status.erasures !== this.#status.erasures && this.#status.tag) byId("spoken").replaceChildren();
    this.#status = status;
    this.reading.follow(status, this.state.saved.read);
    this.#draw();
  }

  #draw() {
    const { letters } = this.outbox;
    const underWay = (/** @type {Outgoing["route"]} */ route) =>
      letters.some((letter) => letter.route === route && letter.state !== "refused");
    byId("person").hidden = this.#status.handoff !== "agent" || !word("ask_person") || underWay("handoff");
    byId("closed").hidden = !this.#status.closed || underWay("messages");
    byId("suggestions").hidden = this.transcript.items.length + letters.length > 0;
    setText("signed-out", this.#signedOut ? word("unauthorized") : "");
    this.#drawStatus();
    this.pending.draw();
    this.transcript.drawOffers(letters);
    this.email.draw(this.#status, underWay("email"));
    this.rating.draw(this.#status, underWay("messages"));
    this.#countUnread();
    this.#reportUnsent();
    this.#noteUnsent();
  }

  #drawStatus() {
    const { closed, handoff, operator, typing } = this.#status;
    const state = closed ? "closed" : handoff;
    const name = operator || word("operator");
    setText("status", this.#connected ? word(`status_${state}`, { name }) : word("reconnecting"));
    document.body.dataset.state = this.#connected ? state : "offline";
    this.preview.typing = typing && this.#connected;
  }

  #isSeen() {
    return this.state.open && !document.hidden;
  }

  #countUnread() {
    if (this.#isSeen()) this.reading.look();
    this.site.report({ type: "unread", count: this.reading.unread.length });
  }

  #reportUnsent() {
    const waiting = this.outbox.letters.filter(isWaiting);
    const hasDraft = this.state.open && this.composer.text !== "";
    const fragile =
      this.composer.files.length > 0 || waiting.some((letter) => !letter.kept) || (hasDraft && !this.shelf.keepsDraft);
    const kept = hasDraft || waiting.length > 0;
    const refused = this.outbox.letters.some((letter) => letter.state === "refused");
    this.site.report({ type: "unsent", unsent: fragile ? "fragile" : kept ? "kept" : "none", refused });
  }

  /** With no pass yet, nothing else would have the next page load the chat. A user's always loads. */
  #noteUnsent() {
    const { identity, saved } = this.state;
    if (identity) return;
    const unsent = !saved.pass && this.shelf.letters().some((letter) => !letter.refusal);
    if (unsent === Boolean(saved.unsent)) return;
    saved.unsent = unsent;
    this.site.tell({ type: "save", saved: { unsent } });
  }
}
