// Joins the frame's parts, and talks to the loader on the site's page.
import { Composer } from "./composer.js";
import { Email } from "./email.js";
import { Feed } from "./feed.js";
import { Outbox } from "./outbox.js";
import { announce, byId, complain, keep, look, make, recall, word } from "./page.js";
import { Refusal, Session } from "./session.js";
import { Transcript, nameOf } from "./transcript.js";

/** @type {import("./types").Status} */
let status = { handoff: "agent", typing: false, tag: "" };
/** @type {import("./types").Saved["read"]} */
let read;
let site = "", open = false, connected = true, unread = -1;

/** @param {import("./types").ToLoader} message */
const tell = (message) => parent.postMessage(message, site);

const transcript = new Transcript();

const session = new Session({
  welcomed(pass) {
    if (session.identity) return;
    keep("owner", pass.visitor_id);
    tell({ type: "save", saved: { pass } });
    feed.restart();
  },
  lost() {
    if (session.identity || look.require_identity) {
      complain("unauthorized");
      tell({ type: "expired" });
    } else if (session.pass) {
      // The gateway no longer knows this visitor, who starts afresh.
      tell({ type: "save", saved: { pass: undefined } });
      keep("owner", "");
      location.reload();
    }
  },
});

const outbox = new Outbox(session, (refused) => {
  if (refused) announce(word(refused.refusal ?? "failed", { limit: look.max_chars }));
  transcript.showPending(outbox);
  draw();
});

const feed = new Feed(session, {
  item(item) {
    const isNew = transcript.add(item);
    outbox.drop((message) => message.id === item.id);
    // History arrives before the first status, and is not read aloud.
    if (!isNew || !status.tag || item.author.role === "party") return;
    const said = byId("log").lastElementChild?.lastElementChild?.textContent;
    announce(item.author.role === "system" ? item.text : `${nameOf(item.author)}: ${said}`);
  },
  status(next) {
    if (next.typing && !status.typing) announce(byId("typing").ariaLabel ?? "");
    status = next;
    draw();
  },
  erased: () => transcript.clear(),
  connection(up) {
    connected = up;
    draw();
  },
});

/** @param {string} text @param {File[]} files */
function send(text, files) {
  complain();
  outbox.add(text, files);
  byId("scroller").scrollTop = 0; // the scroller is reversed, so this is the end
}

const composer = new Composer(send);
const email = new Email(session);

function draw() {
  const line = connected ? word(`status_${status.handoff}`, { name: status.operator || word("operator") }) : word("reconnecting");
  if (byId("status").textContent !== line) byId("status").textContent = line;
  document.body.dataset.state = connected ? status.handoff : "offline";
  byId("typing").hidden = !status.typing || !connected;
  byId("person").hidden = status.handoff !== "agent" || !word("ask_person");
  byId("suggestions").hidden = transcript.items.length + outbox.messages.length > 0;
  email.draw(status);
  countUnread();
}

function countUnread() {
  const conversation = status.conversation_id ?? "";
  const newest = transcript.items.at(-1)?.seq ?? 0;
  let seq = read?.conversation === conversation ? read.seq : 0;
  if (open && !document.hidden && conversation && newest > seq) {
    read = { conversation, seq: (seq = newest) };
    tell({ type: "save", saved: { read } });
  }
  email.seen(seq);
  const replies = transcript.items.filter((item) => item.seq > seq && item.html);
  const count = conversation ? replies.length : 0;
  if (count !== unread) tell({ type: "unread", count: (unread = count) });
}

async function askForPerson() {
  complain();
  byId("text").focus();
  try {
    await session.post("handoff", { page: session.page });
  } catch (error) {
    complain(error instanceof Refusal ? error.code : "failed");
  }
}

/** Names whose words these are. The gateway checks the identity; this only notices a change. @param {Pick<import("./types").ToFrame, "identity" | "saved">} state */
function ownerOf({ identity, saved }) {
  if (!identity) return saved.pass?.visitor_id ?? "";
  try {
    return `user:${JSON.parse(atob(identity.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))).sub}`;
  } catch {
    return "user:";
  }
}

/** @param {import("./types").ToFrame} state @param {boolean} first */
function follow(state, first) {
  const [owner, before] = [ownerOf(state), first ? recall("owner") : currentOwner()];
  keep("owner", owner);
  if (before && owner !== before) {
    // Nothing of one person's may show for the next, or be sent in their name.
    keep("draft", "");
    keep("outbox", "");
    if (!first) return location.reload();
  }
  const pass = state.identity ? undefined : state.saved.pass;
  const changed = state.identity !== session.identity || (pass && !session.pass);
  [open, read, session.page] = [state.open, state.saved.read, state.page];
  if (changed) {
    Object.assign(session, { identity: state.identity, pass });
    complain();
    feed.restart();
  }
  if (look.require_identity && !state.identity) complain("unauthorized");
  if (first) {
    composer.resume();
    outbox.resume();
  }
  // On a touch screen the keyboard would cover what the visitor came to read.
  if (state.focus) byId(matchMedia("(pointer: coarse)").matches ? "scroller" : "text").focus();
  draw();
}

const currentOwner = () => ownerOf({ identity: session.identity, saved: { pass: session.pass } });

document.documentElement.style.setProperty("--accent", look.color);
document.documentElement.style.setProperty("--on-accent", look.on_color);
byId("typing").ariaLabel = word("typing", { name: word("agent") });
byId("suggestions").append(...(look.suggestions ?? []).map((text) =>
  make("button", { type: "button", className: "chip", dir: "auto", onclick() { send(text, []); byId("scroller").focus(); } }, text)));
byId("person").onclick = askForPerson;
byId("close").onclick = () => tell({ type: "close" });
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) tell({ type: "close" });
});

// The content policy lets only the channel's origins be the parent.
addEventListener("message", ({ source, origin, data }) => {
  if (source !== parent || !data?.saved) return;
  const first = !site;
  site = origin;
  follow(data, first);
});
parent.postMessage({ type: "ready" }, "*");
