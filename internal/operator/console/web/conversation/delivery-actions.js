// What an operator does with a reply that has not arrived.
/** @import { Child } from "../shared/dom.js" */
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation, Delivery, DeliveryOffer, Entry } from "../types" */
import { asProblem, asSeen, conversationPath, get, post } from "../shared/api.js";
import { ask, field, Objection } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { count, partyName } from "../shared/format.js";
import { button, isolated } from "../shared/parts.js";
import { extras, hasExtras } from "./reply-extras.js";
import { heldByColleague, standing } from "./standing.js";
import { blank } from "./writings.js";

/** @param {string} text */
const quote = (text) => h("blockquote.excerpt", { dir: "auto" }, text);

/** @param {Conversation} c */
function lastMessage(c) {
  const speaker = c.preview?.role === "party" ? isolated(partyName(c)) : "your side";
  return c.preview && [h("p", {}, "The last message is from ", speaker, ":"), quote(c.preview.text)];
}

/** One approval of a draft or of fenced text. What has changed since the operator looked is put to them first. */
class Approval {
  /** A colleague has dealt with the draft, so these words can go only as a reply of their own. */
  #asNewReply = false;

  /** @param {Shell} shell @param {Conversation} c @param {Entry} entry @param {number} seenSeq */
  constructor(shell, c, entry, seenSeq) {
    this.shell = shell;
    this.c = c;
    this.entry = entry;
    this.path = `deliveries/${entry.delivery?.id}/approve`;
    this.seenSeq = seenSeq;
  }

  /** Fails with an Objection, after which it may be called again. @param {string} text */
  async send(text) {
    const { shell, c, seenSeq } = this;
    const confirm = heldByColleague(shell, c);
    if (this.#asNewReply) return shell.outbox.add(c, { ...blank, text, seenSeq, confirm });
    /** @type {Delivery} */
    let sent;
    try {
      sent = await post(this.path, { text: text || undefined, confirm, ...asSeen(c, seenSeq) }); // files need none
    } catch (error) {
      throw await this.#objectionTo(error);
    }
    // The gateway answers a second approval with the first.
    if (sent.text !== text)
      throw await this.#overtaken(["A colleague has already sent it, in other words:", quote(sent.text)]);
  }

  async #catchUp() {
    this.c = await get(conversationPath(this.c.id));
    this.seenSeq = this.c.last_seq;
  }

  /** @param {Child} news */
  async #overtaken(news) {
    await this.#catchUp();
    this.#asNewReply = true;
    const loss = hasExtras(this.entry) && "A new reply has only the text, without the files, choices and sources. ";
    return new Objection([news, h("p", {}, loss, standing(this.shell, this.c))], "Send as a new reply");
  }

  /** @param {unknown} error */
  async #objectionTo(error) {
    const { code } = asProblem(error);
    if (code === "wrong_state") return this.#overtaken("A colleague has withdrawn the draft.");
    if (code !== "new_messages" && code !== "version_conflict") return error;
    await this.#catchUp();
    const { shell, c } = this;
    const news = h(
      "p",
      {},
      "Not sent, since the conversation has moved on. ",
      code === "version_conflict" && standing(shell, c),
    );
    return new Objection([news, lastMessage(c)], "Send anyway");
  }
}

/** @param {Shell} shell @param {Conversation} c @param {DeliveryOffer} delivery @returns {Child[]} */
function warnings(shell, c, { state, takes_over, in_doubt }) {
  const changesHands = takes_over && c.handoff.operator !== shell.me;
  return [
    (state === "uncertain" || (state === "withdrawn" && in_doubt)) &&
      "It may have arrived already, and would then show twice. Look at the platform first if you can.",
    changesHands && `It goes as your own reply. ${standing(shell, c)}`,
    !takes_over && state !== "pending" && c.closed && "The conversation has been closed since.",
  ]
    .filter(Boolean)
    .map((warning) => h("p", {}, warning));
}

/** @param {Entry} entry */
const carried = (entry) => hasExtras(entry) && h("div.carried", {}, h("p", {}, "Goes with it"), extras(entry));

/** @param {Shell} shell @param {Conversation} c @param {Entry} entry @param {number} seenSeq */
export const approve = (shell, c, entry, seenSeq) =>
  shell.perform(async () => {
    const approval = new Approval(shell, c, entry, seenSeq);
    const submit = () => approval.send(entry.text);
    const body = warnings(shell, c, /** @type {DeliveryOffer} */ (entry.delivery));
    const accept = c.handoff.operator === shell.me ? "Send" : "Take over and send";
    if (body.length) return ask({ title: "Send it as your own reply?", accept, body: [body, carried(entry)], submit });
    try {
      return await submit();
    } catch (error) {
      if (!(error instanceof Objection)) throw error;
      return ask({
        title: "Send it all the same?",
        accept: error.accept,
        body: [error.reason, carried(entry)],
        submit,
      });
    }
  });

/** @param {Shell} shell @param {Conversation} c @param {Entry} entry a draft, or fenced text @param {number} seenSeq */
export function editAndSend(shell, c, entry, seenSeq) {
  const delivery = /** @type {DeliveryOffer} */ (entry.delivery);
  const approval = new Approval(shell, c, entry, seenSeq);
  const isDraft = delivery.state === "draft";
  return shell.perform(() =>
    ask({
      title: isDraft ? "Review the draft" : "Send as your own reply",
      accept: isDraft ? "Approve and send" : "Send",
      body: [
        field("Reply", h("textarea", { name: "text", rows: 8, dir: "auto", required: entry.text !== "" }, entry.text)),
        carried(entry),
        Boolean(delivery.parts_sent) &&
          h("p", {}, "Part of it has arrived. If you change the text, all of it goes again; otherwise only the rest."),
        warnings(shell, c, delivery),
      ],
      submit: (fields) => approval.send(String(fields.get("text"))),
      keep: (fields) => shell.writings.giveBack(c.id, { ...blank, text: String(fields.get("text")) }),
    }),
  );
}

/** @param {Shell} shell @param {DeliveryOffer} delivery */
export const withdraw = (shell, { id, state, in_doubt }) =>
  shell.perform(async () => {
    const mayHaveArrived = state === "uncertain" || in_doubt;
    const body = h(
      "p",
      {},
      "It may have arrived already. Withdrawing does not take it back; it only leaves this list.",
    );
    const agreed = !mayHaveArrived || (await ask({ title: "Withdraw it?", accept: "Withdraw", body }));
    return agreed && post(`deliveries/${id}/withdraw`);
  }, "Withdrawn");

/** @param {Shell} shell @param {string} conversation @param {DeliveryOffer} delivery */
const retry = (shell, conversation, delivery) =>
  shell.perform(async () => {
    // Outside the conversation, the operator has not seen how it stands.
    /** @type {Conversation} */
    const c = await get(conversationPath(conversation));
    const isOld = delivery.state !== "pending";
    const barredMeanwhile = isOld && delivery.role === "agent" && (c.closed || c.handoff.state === "person");
    const takesOver = delivery.takes_over || barredMeanwhile;
    const besideColleague = isOld && !takesOver && heldByColleague(shell, c);
    const answersMore = takesOver && c.unanswered > 0;
    const body = [
      ...warnings(shell, c, { ...delivery, takes_over: takesOver }),
      besideColleague && h("p", {}, `${shell.holderOf(c)} is answering now.`),
      isOld && (c.preview_seq ?? 0) > (delivery.seq ?? 0) && [h("p", {}, "More has been said since."), lastMessage(c)],
      answersMore && h("p", {}, `It will count as the answer to ${count(c.unanswered, "unanswered message")}.`),
    ].filter(Boolean);
    if (body.length && !(await ask({ title: "Send it again?", accept: "Send again", body }))) return false;
    return post(`deliveries/${delivery.id}/retry`, { ...asSeen(c, c.last_seq), confirm: heldByColleague(shell, c) });
  }, "Sending again");

/**
 * @param {Shell} shell
 * @param {DeliveryOffer} delivery
 * @param {string} conversation
 * @param {string} channel
 * @param {string} [look]
 */
export function retryButton(shell, delivery, conversation, channel, look) {
  const waits = delivery.state === "pending";
  if (!delivery.actions?.includes("retry") || (waits && shell.channel(channel)?.paused_until)) return null;
  return button(waits ? "Try now" : "Send again", () => retry(shell, conversation, delivery), {
    changes: true,
    name: "retry",
    class: look,
  });
}
