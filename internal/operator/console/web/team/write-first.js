// A message to someone who has not written.
/** @import { Shell } from "../shell/shell.js" */
/** @import { Conversation } from "../types" */
import { asProblem, post } from "../shared/api.js";
import { ask, field, Objection } from "../shared/dialogs.js";
import { h, valueOf } from "../shared/dom.js";
import { randomId } from "../shared/format.js";
import { linkTo } from "../shared/route.js";
import { scratch } from "../shared/storage.js";

/** @param {Shell} shell */
export const addressable = (shell) => shell.channels.filter((channel) => channel.addressing);

/** @param {Shell} shell @param {{channel?: string, to?: string}} [known] */
export function writeFirst(shell, known = {}) {
  const shelf = `first/${shell.me}/${known.channel ?? ""}/${known.to ?? ""}`;
  const blank = { id: randomId(), channel: addressable(shell)[0].id, to: "", title: "", text: "" };
  const draft = scratch.read(shelf, { ...blank, ...known });
  scratch.write(shelf, undefined);
  /** @param {string} id */
  const hint = (id) => `Enter ${shell.channel(id)?.addressing ?? ""}.`;
  /** @param {Event} event */
  const onchange = (event) => document.getElementById("addressing")?.replaceChildren(hint(valueOf(event)));
  const options = addressable(shell).map(({ id }) => h("option", { value: id }, id));
  const typed = { dir: "auto", autocomplete: "off" };
  /** The recipient who turned out to be a colleague's. Agreeing to take them over holds for no other. */
  let contested = "";

  /** @param {FormData} fields */
  async function submit(fields) {
    const recipient = `${fields.get("channel")}/${fields.get("to")}`;
    const confirm = recipient === contested;
    try {
      /** @type {Conversation} */
      const c = await post("conversations", { ...Object.fromEntries(fields), id: draft.id, confirm });
      shell.go(linkTo("conversations", c.id, { queue: "mine" }));
    } catch (error) {
      if (asProblem(error).code !== "confirmation_required") throw error;
      contested = recipient;
      throw new Objection("A colleague is answering them there.", "Take over and send");
    }
  }
  return shell.perform(() =>
    ask({
      title: "Write first",
      accept: "Send",
      body: [
        field("Channel", h("select", { name: "channel", value: draft.channel, onchange }, options)),
        field("To", [
          h("input", { name: "to", ...typed, required: true, value: draft.to }),
          h("small.hint", { id: "addressing" }, hint(draft.channel)),
        ]),
        field("Subject", h("input", { name: "title", ...typed, maxlength: 500, value: draft.title })),
        field("Message", h("textarea", { name: "text", dir: "auto", required: true, rows: 6 }, draft.text)),
      ],
      submit,
      keep: (fields) => scratch.write(shelf, { ...Object.fromEntries(fields), id: draft.id }),
    }),
  );
}
