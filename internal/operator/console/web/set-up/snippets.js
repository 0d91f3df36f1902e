// What to paste where, for each kind of channel. No snippet holds a secret.
/** @import { Channel } from "../types" */
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { iconButton } from "../shared/parts.js";
import { toast } from "../shared/toasts.js";

/** @param {Channel} channel @param {string} base @returns {[string, string][]} instructions, each with its snippet */
function steps({ id, kind, takes_hook }, base) {
  const hook = `${base}/hooks/${id}`;
  /** @type {[string, string]} */
  const check = ["Try the channel's credentials from the server:", `gateway check --channel ${id}`];
  if (!takes_hook && kind && kind !== "widget") {
    const noAddress = "This channel fetches its messages, so there is no address to register.";
    return [[`${noAddress} To try its credentials from the server:`, check[1]]];
  }
  switch (kind) {
    case "widget":
      return [
        [
          "Put this on your site, and add the site to the channel's origins:",
          `<script src="${base}/widget.js" data-channel="${id}" async></script>`,
        ],
      ];
    case "webhook":
      return [
        [
          "Post events here, signed as the channel's verifier requires. Under secret-url, add a slash and the secret:",
          hook,
        ],
        ["Send a signed test event from the server:", `gateway send ${id} "Hello"`],
      ];
    case "github":
      return [
        [
          "Add a webhook with this address and the channel's secret, " +
            "for issues, pull requests, discussions and their comments:",
          hook,
        ],
        check,
      ];
    case "discord":
      return [["For slash commands, enter this as the application's Interactions Endpoint URL:", hook], check];
    case "slack":
      return [["Enter this as the Request URL under Event Subscriptions:", hook], check];
    case "telegram":
      return [["Register this as the bot's webhook with the channel's secret, or set set_webhook: true:", hook], check];
    case "whatsapp":
      return [
        ["Enter this as the app's Callback URL, with the channel's verify_token, and subscribe to messages:", hook],
        check,
      ];
    case "twilio":
      return [
        ["Enter this as the sender's webhook for incoming messages, by POST:", `${hook}#rc=3&rp=ct,rt,5xx`],
        check,
      ];
    case "email":
      return [
        [
          "Have your relay post each raw message:",
          `curl --fail --data-binary @message.eml -H 'Content-Type: message/rfc822' "${hook}/$MAIL_SECRET"`,
        ],
        check,
      ];
    default:
      return [["See what the configuration says of its channels:", "gateway check"]];
  }
}

/** @param {Channel} channel @param {string} base the gateway's public address */
export function channelGuide(channel, base) {
  const opensDemo = { href: `widget/${channel.id}/demo`, target: "_blank", rel: "noopener" };
  return [
    channel.demo && h("a.button.primary", opensDemo, "Try it on the demo page", icon("outside")),
    steps(channel, base).map(snippetView),
  ];
}

/** @param {[string, string]} step */
export function snippetView([instruction, snippet]) {
  const copyButton = iconButton("copy", "Copy", () => copy(snippet));
  return h("div", {}, h("p", {}, instruction), h("div.snippet", {}, h("pre", {}, snippet), copyButton));
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    toast("The browser allows no copying here. Select the text instead.", { tone: "bad" });
  }
}
