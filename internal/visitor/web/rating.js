// Asks for a score once the conversation has ended, and then for a comment.
import { byId, explain, setText } from "./page.js";
import { Refusal } from "./request.js";

export class Rating {
  #comment = /** @type {HTMLTextAreaElement} */ (byId("comment"));
  #stars = [...byId("stars").querySelectorAll("button")];
  /** The score that the gateway has. */
  #score = 0;
  #commented = false;
  #sending = false;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
    for (const star of this.#stars) star.addEventListener("click", () => this.#send(Number(star.value), ""));
    byId("rating").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send(this.#score, this.#comment.value);
    });
  }

  /** @param {number} score @param {string} comment */
  async #send(score, comment) {
    if (this.#sending) return;
    this.#sending = true;
    setText("rating-problem", "");
    try {
      await this.session.post("rating", { score, comment });
      this.#score = score;
      if (comment) {
        this.#commented = true;
        this.#comment.value = "";
        byId("scroller").focus();
      }
      this.#drawAnswer();
    } catch (error) {
      setText("rating-problem", explain(error instanceof Refusal ? error.code : "failed"));
    }
    this.#sending = false;
  }

  /** @param {import("./types").Status} status @param {boolean} reopening whether a message is on its way */
  draw({ takes_rating, score = 0 }, reopening) {
    byId("rating").hidden = !takes_rating || reopening;
    this.#commented &&= !!takes_rating;
    this.#score = takes_rating ? score || this.#score : 0;
    this.#drawAnswer();
  }

  #drawAnswer() {
    for (const star of this.#stars) {
      star.ariaPressed = String(Number(star.value) === this.#score);
      star.classList.toggle("lit", Number(star.value) <= this.#score);
    }
    byId("rated").hidden = !this.#score;
    byId("commenting").hidden = !this.#score || this.#commented;
  }
}
