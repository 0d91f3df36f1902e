// Desktop notifications, for an operator who has asked for them and is looking elsewhere.
/** @import { Summary } from "./summary.js" */
import { partyName } from "../shared/format.js";
import { linkToSubject } from "../pages/page-inbox.js";
import { go, linkTo, linkToConversation } from "../shared/route.js";
import { preferences } from "../shared/storage.js";
import { toast } from "../shared/toasts.js";

const mostAtOnce = 3;

export class Notifier {
  /** The tags of the last summary. What was there at the start is not news. @type {Set<string> | undefined} */
  #known;

  get enabled() {
    return preferences.read("notify", false) && globalThis.Notification?.permission === "granted";
  }

  async toggle() {
    const wanted = !this.enabled;
    if (wanted && (await globalThis.Notification?.requestPermission()) !== "granted") {
      return void toast(
        "The browser allows no notifications here. They need HTTPS, and your permission in its site settings.",
        { tone: "bad" },
      );
    }
    preferences.write("notify", wanted);
    toast(wanted ? "Desktop notifications are on" : "Desktop notifications are off");
  }

  /** @param {Summary} summary */
  announce({ alerts, awaitingMe }) {
    const current = [
      ...alerts.map((a) => ({
        tag: `${a.id}/${a.count}`,
        title: a.subject,
        body: [a.body, a.words].filter(Boolean).join("\n"),
        link: linkToSubject(a) ?? linkTo("inbox"),
      })),
      ...awaitingMe
        .filter((c) => c.unanswered)
        .map((c) => ({
          tag: `${c.id}/${c.handoff.version}/${c.unanswered}`,
          title: partyName(c),
          body: c.preview?.text,
          link: linkToConversation(c.id),
        })),
    ];
    const news = current.filter(({ tag }) => this.#known && !this.#known.has(tag));
    this.#known = new Set(current.map(({ tag }) => tag));
    if (!this.enabled || document.hasFocus()) return;
    for (const item of news.slice(0, mostAtOnce)) show(item);
  }
}

/**
 * The tag makes one notification of those that several tabs raise.
 * @param {{tag: string, title: string, body?: string, link: string}} item
 */
function show({ tag, title, body, link }) {
  try {
    const notification = new Notification(title, { tag, body });
    notification.addEventListener("click", () => {
      window.focus();
      go(link);
      notification.close();
    });
  } catch {
    // Phones let only a service worker make one.
  }
}
