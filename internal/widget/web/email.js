// Asks a waiting visitor for an address, and tells the gateway which replies need no mail.
import { byId, word } from "./page.js";
import { Refusal } from "./session.js";

export class Email {
  #field = /** @type {HTMLInputElement} */ (byId("address"));
  /** @type {import("./types").Status | undefined} */
  #status;
  #changing = false;
  #reported = "";

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
    byId("email").onsubmit = (event) => {
      event.preventDefault();
      this.#leave();
    };
    byId("change").onclick = () => {
      this.#changing = true;
      this.#field.value = this.#status?.email ?? "";
      this.draw();
      this.#field.focus();
    };
  }

  /** @param {import("./types").Status} [status] */
  draw(status = this.#status) {
    const { takes_email, email, handoff } = (this.#status = status) ?? {};
    // A person who joins must not take the form from under the visitor's fingers.
    const asks = email ? this.#changing : handoff === "requested" || this.#field.value;
    byId("email").hidden = !takes_email || !asks;
    byId("mailed").hidden = !takes_email || !email || this.#changing;
    byId("mailed-to").textContent = word("email_saved", { address: email ?? "" });
  }

  /** @param {number} seq the newest item on the visitor's screen */
  seen(seq) {
    const place = `${this.#status?.conversation_id}/${seq}`;
    if (!this.#status?.email || place === this.#reported) return;
    this.#reported = place;
    this.session.post("seen", { seq }).catch(() => (this.#reported = ""));
  }

  async #leave() {
    const problem = byId("address-problem");
    problem.textContent = "";
    try {
      await this.session.post("email", { address: this.#field.value });
    } catch (error) {
      const code = error instanceof Refusal ? error.code : "failed";
      problem.textContent = word(code === "malformed" ? "email_refused" : code);
      return;
    }
    this.#changing = false;
    this.draw();
    byId("text").focus();
  }
}
