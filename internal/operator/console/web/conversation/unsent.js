// Replies and notes that the gateway has not taken yet, with what the operator can do about them.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Unsent } from "../types" */
import { h } from "../shared/dom.js";
import { enclosureList } from "./enclosures.js";
import { icon } from "../shared/icons.js";
import { plainText } from "../shared/message-content.js";
import { button, isolated, status } from "../shared/parts.js";
import { linkToConversation } from "../shared/route.js";
import { toast } from "../shared/toasts.js";

/** @param {Shell} shell @param {Unsent} unsent @param {(unsent: Unsent) => void} takeBack */
export function unsentMessage(shell, unsent, takeBack) {
  const { outbox } = shell;
  const stopTrying = () => {
    takeBack(unsent);
    toast("It is back in the box. An earlier try may still have arrived.", { tone: "warn" });
  };
  const again = !unsent.offer ? "Try again" : unsent.offer.confirm ? "Take over and send" : "Send anyway";
  return h(
    "article.message.operator.unsent",
    { key: unsent.id, class: unsent.note && "note" },
    unsent.text && h("div.bubble.plain", {}, plainText(unsent.text)),
    enclosureList(shell.files, unsent.files),
    h("div.outcome", { role: "status" }, progress(shell, unsent)),
    h(
      "div.message-actions",
      {},
      unsent.retrying && button("Stop trying", stopTrying, { name: "give-up", class: "small" }),
      unsent.refusal && [
        button("Edit", () => takeBack(unsent), { name: "rewrite", class: "small" }),
        !unsent.files.some(shell.files.lacks) &&
          button(again, () => outbox.retry(unsent), { name: "resend", key: again, class: "small primary" }),
      ],
    ),
  );
}

/** @param {Shell} shell @param {Unsent} unsent */
function progress({ outbox }, unsent) {
  if (unsent.refusal) return status("warning", ["Not sent. ", isolated(unsent.refusal)], "bad");
  if (outbox.isBehind(unsent)) return status("clock", "Waits for the one above", "warn");
  if (unsent.retrying) return status("clock", "No answer from the gateway. Trying again…", "warn");
  return status("clock", "Sending…");
}

/**
 * Points to refused messages outside the open conversation, whose own may be in no list in view.
 * @param {Shell} shell
 */
export function unsentNotices({ outbox, route }) {
  const refused = outbox.messages.filter((message) => message.refusal && message.conversation !== route.id);
  const parties = new Map(refused.map((message) => [message.conversation, message.party]));
  return [...parties].map(([id, party]) =>
    h(
      "p.notice.bad",
      { key: id, role: "alert" },
      icon("warning"),
      h("span", {}, "Your message to ", h("a", { href: linkToConversation(id) }, isolated(party)), " was not sent."),
    ),
  );
}
