// Tells colleagues that a conversation is open here, and shows who else has it open.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */
import { conversationPath } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

/** Passing through on the way down a list is no visit. */
const settleFor = 1_000;
/** The gateway keeps a sign of viewing for 45 seconds, and one of typing for 10. */
const viewingEvery = 20_000;
const typingEvery = 5_000;

export class Presence {
  #path;
  #timer = 0;
  #typedAt = 0;
  /** @type {"away" | "viewing" | "typing"} */
  #shown = "away";
  #life = new AbortController();

  /** @param {Shell} shell @param {string} id the conversation's */
  constructor(shell, id) {
    this.#path = `v1/${conversationPath(id)}/presence`;
    this.shell = shell;
    const { signal } = this.#life;
    shell.ended.addEventListener("abort", () => this.#stop(), { signal });
    addEventListener("pagehide", () => this.#show("away"), { signal });
    document.addEventListener("visibilitychange", () => this.#beat(), { signal });
    this.#timer = setTimeout(() => this.#beat(), settleFor);
  }

  typed = () => {
    this.#typedAt = Date.now();
    if (this.#shown !== "typing") this.#beat();
  };

  /** Colleagues must not wait for a reply that has already come. */
  sent() {
    this.#typedAt = 0;
    if (this.#shown === "typing") this.#beat();
  }

  leave() {
    this.#show("away");
    this.#stop();
  }

  #stop() {
    this.#life.abort();
    clearTimeout(this.#timer);
  }

  #beat() {
    clearTimeout(this.#timer);
    if (this.#life.signal.aborted) return;
    const typing = Date.now() - this.#typedAt < typingEvery;
    this.#show(document.hidden ? "away" : typing ? "typing" : "viewing");
    this.#timer = setTimeout(() => this.#beat(), typing ? typingEvery : viewingEvery);
  }

  /** A sign that is lost runs out or is given again, so a failure needs no word. @param {"away" | "viewing" | "typing"} state */
  #show(state) {
    // Asked each time, since rights and the team change while a conversation is open.
    if (this.shell.readOnly || this.shell.session.team.length < 2) return;
    if (state === "away" && this.#shown === "away") return;
    this.#shown = state;
    const body = JSON.stringify({ typing: state === "typing" });
    const request = state === "away" ? { method: "DELETE" } : { method: "PUT", body };
    fetch(this.#path, { ...request, keepalive: true }).catch(() => {});
  }
}

/** @param {Conversation | undefined} c */
export function viewersLine(c) {
  const viewers = c?.viewers ?? [];
  const typing = viewers.filter((viewer) => viewer.typing);
  const named = typing.length ? typing : viewers;
  const names = new Intl.ListFormat("en-GB").format(named.map(({ name }) => `\u2068${name}\u2069`));
  const doing = `${named.length > 1 ? "are" : "is"} ${typing.length ? "typing…" : "also here"}`;
  return h(
    "p.viewers",
    { role: "status", class: typing.length > 0 && "warn" },
    named.length > 0 && h("span.clip", {}, icon(typing.length ? "pencil" : "eye"), `${names} ${doing}`),
  );
}
