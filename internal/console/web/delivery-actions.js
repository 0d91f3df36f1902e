// What an operator does with a reply that has not arrived.
/** @import { Shell } from "./shell.js" */
/** @import { Conversation, Delivery, DeliveryState, Entry } from "./types" */
import { asProblem, post } from "./api.js";
import { ask, field } from "./dialogs.js";
import { h } from "./dom.js";

/**
 * Sending agent text from before a takeover is the operator's own reply. The gateway knows when that would be over a colleague.
 * @param {string} path @param {{text?: string}} [body] @returns {Promise<Delivery | null>}
 */
async function sendAsked(path, body = {}) {
  try {
    return await post(path, body);
  } catch (error) {
    if (asProblem(error).code !== "confirmation_required") throw error;
  }
  return await ask({
    title: "A colleague has this conversation", accept: "Take over and send",
    body: h("p", {}, "This goes as your own reply, which takes the conversation from them."),
  }) && post(path, { ...body, confirm: true });
}

/** @param {Shell} shell @param {string} id */
export const approve = (shell, id) => shell.perform(() => sendAsked(`deliveries/${id}/approve`));

/** @param {Shell} shell @param {string} id */
export const withdraw = (shell, id) => shell.perform(() => post(`deliveries/${id}/withdraw`), "Withdrawn");

/** @param {Shell} shell @param {{id: string, state: DeliveryState}} delivery */
export const retry = (shell, { id, state }) => shell.perform(async () => {
  const agreed = state !== "uncertain" || await ask({
    title: "Send it again?", accept: "Send again", body: h("p", {}, "It may have arrived already, and would then show twice. Look at the platform first if you can."),
  });
  return agreed && sendAsked(`deliveries/${id}/retry`);
}, "Sending again");

/** @param {Shell} shell @param {Conversation} conversation @param {Entry} entry a draft, or text that the fence stopped */
export function editAndSend(shell, conversation, { text, delivery }) {
  const isDraft = delivery?.state === "draft";
  return shell.perform(() => ask({
    title: isDraft ? "Review the draft" : "Send as your own reply",
    accept: isDraft ? "Approve and send" : "Send",
    body: [
      field("Reply", h("textarea", { name: "text", rows: 8, dir: "auto", required: true }, text)),
      !isDraft && conversation.handoff.operator !== shell.me && h("p.hint", {}, "Sending it takes the conversation over."),
    ],
    async submit(fields) {
      const edited = String(fields.get("text"));
      const sent = await sendAsked(`deliveries/${delivery?.id}/approve`, { text: edited });
      if (!sent) throw new Error("Not sent: your colleague keeps the conversation.");
      // The gateway answers a second approval with the first.
      if (sent.text !== edited) throw new Error("Not sent: it was approved meanwhile, in other words.");
    },
  }));
}
