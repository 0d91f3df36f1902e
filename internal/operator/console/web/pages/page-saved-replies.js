// The answers that the team writes often.
/** @import { Shell } from "../shell/shell.js" */
/** @import { SavedReply } from "../types" */
import { call } from "../shared/api.js";
import { ask, field } from "../shared/dialogs.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { excerpt, pageFrame, record } from "../shared/layout.js";
import { ListPage } from "./list-page.js";
import { button, emptyState, iconButton, isolated, rows } from "../shared/parts.js";
import { scratch } from "../shared/storage.js";

/** @extends {ListPage<SavedReply>} */
export class SavedRepliesPage extends ListPage {
  /** @param {Shell} shell */
  constructor(shell) {
    super(shell, "saved-replies");
  }

  title() {
    return "Saved replies";
  }

  /** @param {SavedReply} [reply] without one, it adds */
  #edit(reply) {
    const shelf = `saved-reply/${this.shell.me}/${reply?.id ?? ""}`;
    const { title, text } = scratch.read(shelf, reply ?? { title: "", text: "" });
    scratch.write(shelf, undefined);
    const typed = { dir: "auto", required: true };
    const [method, path] = reply ? ["PUT", `saved-replies/${reply.id}`] : ["POST", "saved-replies"];
    const edit = () =>
      ask({
        title: reply ? "Edit the saved reply" : "New saved reply",
        accept: "Save",
        body: [
          field("Title", h("input", { name: "title", ...typed, maxlength: 80, autocomplete: "off", value: title })),
          field("Text", h("textarea", { name: "text", ...typed, maxlength: 10_000, rows: 6 }, text)),
          h("p.hint", {}, "{party} and {operator} are filled in. {party|there} says “there” if the name is not known."),
        ],
        submit: (fields) => call(method, path, Object.fromEntries(fields)),
        keep: (fields) => scratch.write(shelf, Object.fromEntries(fields)),
      });
    return this.shell.perform(edit, "Saved");
  }

  /** @param {SavedReply} reply */
  #delete(reply) {
    const body = h("p", {}, "“", isolated(reply.title), "” goes for the whole team.");
    const submit = () => call("DELETE", `saved-replies/${reply.id}`);
    const question = { title: "Delete the saved reply?", accept: "Delete", danger: true, body, submit };
    return this.shell.perform(() => ask(question), "Deleted");
  }

  view() {
    const lead = "Shared by the whole team. Type / at the start of a reply to use one.";
    const tools = button([icon("plus"), "New saved reply"], () => this.#edit(), {
      name: "add",
      changes: true,
      class: "primary",
    });
    const empty = emptyState("bookmark", "No saved replies yet", "Save the answers that you write again and again.");
    const list = rows(this.listing, (reply) => this.#row(reply), empty);
    return pageFrame(this.shell, { lead, tools }, list);
  }

  /** @param {SavedReply} reply */
  #row(reply) {
    const { shell } = this;
    return record(reply.id, {
      title: isolated(reply.title),
      body: excerpt(reply.text),
      meta: [`By ${shell.nameOf(reply.author)}`],
      actions: (shell.isOwner || reply.author === shell.me) && [
        iconButton("pencil", "Edit", () => this.#edit(reply), { name: "edit", changes: true }),
        iconButton("trash", "Delete", () => this.#delete(reply), { name: "delete", changes: true }),
      ],
    });
  }
}
