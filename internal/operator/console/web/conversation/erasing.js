// An owner erases one message. It is rare and grave, so its buttons show only while they choose one.
/** @import { Entry, Scene } from "../types" */
import { call, conversationPath } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { fileName } from "../shared/message-content.js";
import { button } from "../shared/parts.js";
import { historyOf } from "./revisions.js";

/** @param {() => void} stop */
export const erasingNotice = (stop) =>
  h(
    "div.notice.bad",
    { role: "status" },
    icon("eraser"),
    "Choose the message to erase.",
    button("Cancel", stop, { name: "stop-erasing", class: "small" }),
  );

/** @param {Scene} scene @param {Entry} entry */
export function eraseButton(scene, entry) {
  const holdsWords =
    entry.kind === "message" || entry.kind === "note" || ((entry.kind === "handoff" || entry.score) && entry.text);
  if (!scene.transcript.erasing || !holdsWords || entry.erased) return null;
  return button([icon("eraser"), "Erase…"], () => erase(scene, entry), {
    name: "erase",
    changes: true,
    class: "small",
  });
}

/** @param {Scene} scene @param {Entry} entry */
function erase({ shell, thread, transcript }, entry) {
  const { latest } = historyOf(entry, thread.entries);
  const words = [latest.text, ...(entry.attachments ?? []).map(fileName)].filter(Boolean).join("\n");
  const body = [
    words && h("blockquote.excerpt.brief", { dir: "auto" }, words),
    h(
      "p",
      {},
      "Its text, files and edits go from the transcript, search and alerts, with any quote of it. ",
      entry.delivery && "What has not been sent of it is withdrawn. ",
      "The record keeps who wrote it, when, and that you erased it. This cannot be undone.",
    ),
    h(
      "p",
      {},
      h("strong", {}, "The platform's own copy stays,"),
      " as does what the agent was given and what is in backups. Delete those where they are.",
    ),
  ];
  async function submit() {
    await call("DELETE", `${conversationPath(thread.conversation.id)}/entries/${entry.seq}`);
    transcript.chooseToErase(false);
  }
  const question = { title: "Erase this message?", accept: "Erase for ever", danger: true, body, submit };
  return shell.perform(() => ask(question), "Erased");
}
