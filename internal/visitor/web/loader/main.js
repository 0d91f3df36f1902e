// The script that sites embed. Every page pays for it, so it holds only what comes before a chat is needed.
import { emit } from "./emit.js";
import { announceTag, followTags } from "./tag.js";
import { Visitor } from "./visitor.js";
import { Widget } from "./widget.js";

/** @param {HTMLScriptElement} script */
function install(script) {
  const base = new URL(`widget/${script.dataset.channel}/`, script.src);
  const visitor = new Visitor(`chatgateway:${base}`, () => queueMicrotask(() => emit("expired")));
  const widget = new Widget(base, visitor);
  const ChatGateway = {
    open: () => widget.show(true),
    close: () => widget.show(false),
    identify(/** @type {string | undefined} */ identity) {
      visitor.identify(identity ?? "");
      widget.sync();
    },
    reset() {
      visitor.reset();
      widget.sync();
    },
  };
  followTags(script, ChatGateway.identify);
  Object.assign(window, { ChatGateway });
  if (document.body) widget.start();
  else addEventListener("DOMContentLoaded", () => widget.start());
}

const ownTag = /** @type {HTMLScriptElement} */ (document.currentScript);
if ("ChatGateway" in window) announceTag(ownTag);
else install(ownTag);
