// Whether the party can be written to: a ban, an opt-out, and the time that a platform allows for a reply.
/** @import { Conversation } from "../types" */
import { h } from "../shared/dom.js";
import { moment } from "../shared/format.js";

const minute = 60_000;

/** @param {Conversation} c */
const minutesLeft = (c) => (c.window?.ends_at ? Math.ceil((Date.parse(c.window.ends_at) - Date.now()) / minute) : 0);

/** Says why no reply can be sent, if none can. @param {Conversation} c */
export function replyRefusal(c) {
  if (c.opted_out_at) return "They have opted out. Nothing can be sent until they write START.";
  if (c.replies_refused) return "Nothing goes to the banned. Lift the ban under Details to reply.";
  if (c.window && !c.window.invites && minutesLeft(c) <= 0)
    return "The time for a reply is over. You can answer when they write again.";
  return undefined;
}

/** @param {Conversation} c */
export function reachNotice(c) {
  const refusal = replyRefusal(c);
  if (refusal) return h("p.composer-notice", {}, refusal);
  if (!c.window) return null;
  const left = minutesLeft(c);
  if (left <= 0) {
    const waits = "A reply will wait until they write. They get a template that invites them to.";
    return h("p.composer-notice", {}, c.window.ends_at && "The time for a reply is over. ", waits);
  }
  const time = left < 60 ? `${left} min` : `${Math.floor(left / 60)} h ${left % 60} min`;
  const until = `Until ${moment(c.window.ends_at ?? "")}`;
  return h("p.window-left", { class: left < 60 && "soon", title: until }, `${time} left to reply`);
}
