// A pull agent that shows its answer as it grows, offers choices and requests a person. It needs Node 18 or later.
//
// AGENT_TOKEN=... GATEWAY_URL=http://127.0.0.1:8080 node examples/pull-js/agent.mjs
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {{ text: string, choice?: { id: string } }} Message
 * @typedef {{ id: string, token: string, messages: Message[] }} Turn
 */

const gateway = (process.env.GATEWAY_URL ?? "http://127.0.0.1:8080").replace(/\/$/, "");
const agentToken = process.env.AGENT_TOKEN ?? quit("set AGENT_TOKEN to the agent's token");

/** @param {string} why @returns {never} */
function quit(why) {
  console.error(why);
  process.exit(1);
}

/** @param {string} path @param {string} token @param {object} body */
async function post(path, token, body) {
  const response = await fetch(gateway + path, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(40_000),
  });
  if (response.status === 401 && token === agentToken) quit("the gateway does not know AGENT_TOKEN");
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response.status === 204 ? undefined : response.json();
}

/** Your model goes here. @param {string} question */
async function* write(question) {
  for (const piece of ["You said: ", question, "\n\nDid that help?"]) {
    yield piece;
    await sleep(300);
  }
}

/** @param {Turn} turn */
async function answer(turn) {
  const chosen = turn.messages.at(-1)?.choice?.id;
  if (chosen === "solved") return { messages: [{ text: "Glad to hear it." }] };
  if (chosen === "person") {
    const handoff = { reason: "the answer did not help", summary: "They read my answer and chose a person." };
    return { messages: [{ text: "I will fetch someone." }], handoff };
  }
  let text = "";
  for await (const piece of write(turn.messages.map((message) => message.text).join("\n"))) {
    text += piece;
    // After a takeover this fails with turn_cancelled, which ends the work.
    await post(`/v1/turns/${turn.id}/preview`, turn.token, { text });
  }
  const choices = [
    { id: "solved", label: "Yes, thanks" },
    { id: "person", label: "Talk to a person" },
  ];
  return { messages: [{ text, choices }] };
}

for (;;) {
  try {
    const { items } = await post("/v1/agent/claim", agentToken, { max: 1, wait: "25s" });
    for (const turn of items) await post(`/v1/turns/${turn.id}/reply`, turn.token, await answer(turn));
  } catch (error) {
    // Nothing is lost: a turn without a reply comes back when its lease ends.
    console.error("going on after:", String(error));
    await sleep(2000);
  }
}
