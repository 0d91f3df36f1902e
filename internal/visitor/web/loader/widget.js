// Draws the button, and fetches the rest once a chat is needed.
import { emit } from "./emit.js";
import { Launcher } from "./launcher.js";
import { Retry } from "./retry.js";

/** @typedef {import("../types").Look} Look */

const FETCH_TIME = 30_000;

export class Widget {
  #open = false;
  #retry = new Retry();
  /** @type {{ look: Look, launcher: Launcher } | undefined} */
  #parts;
  /** @type {import("./bridge.js").Bridge | undefined} */
  #bridge;
  /** How the fetching of the bridge goes, once it has begun. @type {import("../types").Health | undefined} */
  #health;
  #base;
  #visitor;

  /** @param {URL} base @param {import("./visitor.js").Visitor} visitor */
  constructor(base, visitor) {
    this.#base = base;
    this.#visitor = visitor;
    // A page that was frozen, or in the back/forward cache, may have missed a storage event.
    for (const name of ["storage", "pageshow"]) addEventListener(name, () => this.sync());
    for (const name of ["resume", "visibilitychange"]) document.addEventListener(name, () => this.sync());
  }

  /** Tries for as long as the page lives, unless the gateway says no. */
  async start() {
    const { look, css, refusal } = await this.#retry.until(() => this.#fetchLook());
    if (refusal) return console.error(`Chat Gateway: ${refusal}`);
    this.#parts = { look, launcher: new Launcher(look, css, (open = !this.#open) => this.show(open)) };
    this.sync();
    emit("ready");
    this.#askForIdentity();
  }

  /** @param {boolean} open @param {boolean} ring whether the button shows the focus that it gets back */
  show(open, ring = true) {
    const wasOpen = this.#open;
    this.#open = open;
    if (open) this.#retry.now();
    this.sync(open);
    if (open) this.#askForIdentity();
    else if (wasOpen) this.#parts?.launcher.focus(ring);
  }

  /** @param {boolean} asked whether the visitor has just asked for the chat */
  sync(asked = false) {
    this.#visitor.refresh();
    if (!this.#parts) return;
    if (this.#bridge) return this.#bridge.follow(this.#open, asked);
    if (!this.#health && (this.#open || this.#visitor.hasChat)) this.#connect(this.#parts);
    this.#parts.launcher.draw(this.#open, 0, this.#health ?? "loading", false);
  }

  /** @param {{ look: Look, launcher: Launcher }} parts */
  async #connect({ look, launcher }) {
    this.#health = "loading";
    const { Bridge } = await this.#retry.until((failures) =>
      this.#fetchBridge(failures).catch((error) => {
        this.#health = "reconnecting";
        this.sync();
        throw error;
      }),
    );
    const close = (/** @type {boolean} */ byKey) => this.show(false, byKey);
    this.#bridge = new Bridge({ base: this.#base, title: look.title, visitor: this.#visitor, launcher, close });
    this.sync();
  }

  async #fetchLook() {
    const get = (/** @type {string} */ path) =>
      fetch(new URL(path, this.#base), { credentials: "omit", signal: AbortSignal.timeout(FETCH_TIME) });
    // The query keeps out a cached sheet that was written for another loader.
    const [config, sheet] = await Promise.all([get("config"), get("../../widget-assets/launcher.css?2")]);
    const [look, css] = await Promise.all([config.json(), sheet.text()]);
    const refusal = ["unknown_channel", "forbidden_origin"].includes(look.code) && look.detail;
    if (!refusal && !(config.ok && sheet.ok)) throw new Error("the gateway is away");
    return { look, css, refusal };
  }

  /**
   * Unlike a script element, import() needs no Trusted Types policy, and has the nonce of the site's tag.
   * @param {number} failures
   * @returns {Promise<typeof import("./bridge.js")>}
   */
  #fetchBridge(failures) {
    // A browser remembers the address of a module that failed, so each attempt has its own.
    const address = new URL(`../../widget-assets/bridge.js?${failures}`, this.#base);
    return Promise.race([import(address.href), new Promise((_, fail) => setTimeout(fail, FETCH_TIME))]);
  }

  #askForIdentity() {
    if (this.#parts?.look.require_identity && !this.#visitor.identity) emit("expired");
  }
}
