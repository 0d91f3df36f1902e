// Keeps a transcript at its end while the operator is there, and otherwise keeps their place in it.

/** This close to the end, in pixels, counts as at it. */
const nearEnd = 24;

export class Scroller {
  /** The operator is at the log's end, or on their way there. */
  following = true;
  /** @type {HTMLElement | undefined} */
  #element;
  #reachesEnd = false;
  /**
   * The first line in view, with where its foot lay in the content.
   * @type {{line: HTMLElement, foot: number} | undefined}
   */
  #anchor;
  #scrollTop = 0;
  /** An entry to bring into view once it is drawn. @type {number | undefined} */
  #sought;
  #resizes = new ResizeObserver(() => this.#settle());

  /** @param {() => void} moved hears when the operator comes to the end, or leaves it */
  constructor(moved) {
    this.moved = moved;
  }

  toEnd() {
    this.following = true;
    this.#sought = undefined;
    this.#settle();
  }

  /** @param {number} seq */
  seek(seq) {
    this.following = false;
    this.#sought = seq;
    this.#settle();
  }

  /** @param {HTMLElement} element @param {boolean} reachesEnd whether it shows the log's last entry */
  drawn(element, reachesEnd) {
    if (element !== this.#element) {
      this.#resizes.disconnect();
      for (const box of [element, ...element.children]) this.#resizes.observe(box);
    }
    this.#element = element;
    this.#reachesEnd = reachesEnd;
    this.#settle();
  }

  scrolled = () => {
    if (this.#element && this.#element.scrollTop !== this.#scrollTop) this.#takePlace(this.#element);
  };

  /** What the operator unfolds is read from its start, so the view never moves past that. @param {Event} event */
  clicked = ({ target }) => {
    const summary = target instanceof Element && target.closest("details:not([open]) > summary");
    if (!summary) return;
    // It opens only after this event.
    requestAnimationFrame(() => {
      this.#settle();
      summary.scrollIntoView({ block: "nearest" });
      this.scrolled();
    });
  };

  #settle() {
    const element = this.#element;
    if (!element?.isConnected) return;
    if (this.following) {
      // Setting it for nothing would cancel a scroll that the operator has just begun.
      if (distanceToEnd(element) >= 1) element.scrollTop = element.scrollHeight;
      this.#scrollTop = element.scrollTop;
      return;
    }
    const sought = element.querySelector(`[data-seq="${this.#sought}"]`);
    if (sought) {
      (sought.querySelector("mark") ?? sought).scrollIntoView({ block: "center" });
      this.#sought = undefined;
    } else if (this.#anchor?.line.isConnected && footOf(this.#anchor.line) !== this.#anchor.foot) {
      element.scrollTop = this.#scrollTop + footOf(this.#anchor.line) - this.#anchor.foot;
    }
    if (this.#sought === undefined) this.#takePlace(element);
  }

  /** @param {HTMLElement} element */
  #takePlace(element) {
    const { scrollTop } = element;
    const lines = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("[data-seq]")]);
    const line = lines.find((candidate) => footOf(candidate) > scrollTop);
    this.#anchor = line && { line, foot: footOf(line) };
    this.#scrollTop = scrollTop;
    const following = this.#reachesEnd && distanceToEnd(element) < nearEnd;
    if (following === this.following) return;
    this.following = following;
    queueMicrotask(this.moved); // this may be the middle of a draw
  }
}

/** @param {HTMLElement} element */
const distanceToEnd = ({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight;

/** A line's foot stays where it is when an earlier message takes over its byline. @param {HTMLElement} line */
const footOf = (line) => line.offsetTop + line.offsetHeight;
