// An agent on AG-UI's own SDK, whose schemas judge each input and each event. It acts on the last word that it gets.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { EventSchema, RunAgentInputSchema } from "@ag-ui/core/schemas";
import { EventEncoder } from "@ag-ui/encoder";

const says = (messageId, ...deltas) => [
  { type: "TEXT_MESSAGE_START", messageId, role: "assistant" },
  ...deltas.map((delta) => ({ type: "TEXT_MESSAGE_CONTENT", messageId, delta })),
  { type: "TEXT_MESSAGE_END", messageId },
];

const calls = (toolCallId, toolCallName, given) => [
  { type: "TOOL_CALL_START", toolCallId, toolCallName },
  { type: "TOOL_CALL_ARGS", toolCallId, delta: JSON.stringify(given).slice(0, 5) },
  { type: "TOOL_CALL_ARGS", toolCallId, delta: JSON.stringify(given).slice(5) },
  { type: "TOOL_CALL_END", toolCallId },
];

const approval = { type: "object", required: ["approved"], properties: { approved: { type: "boolean" }, why: {} } };

function runOf({ messages, resume }) {
  if (resume) return { events: says("m", JSON.stringify(resume.map((r) => [r.interruptId, r.status, r.payload]))) };
  const { content } = messages.at(-1);
  if (Array.isArray(content)) return { events: says("m", content.map((part) => part.type).join()) };
  switch (content) {
    case "person":
      return { events: calls("c1", "request_person", { reason: "fraud", message: "One moment." }) };
    case "sizes":
      return { events: [...says("own", "Which size?"), ...calls("c2", "offer_choices", { choices: ["S", "M"] })] };
    case "M":
      return { events: says("m", messages.map((m) => `${m.role} ${m.toolCallId ?? m.id}`).join(", ")) };
    case "refund": {
      const interrupts = [
        { id: "i1", reason: "tool_call", message: "Refund it?", toolCallId: "c3", responseSchema: approval },
        { id: "i2", reason: "input_required", message: "To which account?" },
      ];
      return { events: calls("c3", "refund", { order: 7 }), outcome: { type: "interrupt", interrupts } };
    }
    case "form": {
      const responseSchema = { type: "object", properties: { a: {}, b: {} } };
      const interrupts = [{ id: "i3", reason: "input_required", message: "Fill it in", responseSchema }];
      return { events: [], outcome: { type: "interrupt", interrupts } };
    }
    default:
      return {
        events: [
          { type: "REASONING_MESSAGE_CHUNK", messageId: "r", delta: "They may be lying." },
          { type: "TEXT_MESSAGE_CHUNK", messageId: "s", delta: "Found row 7", subagentRunId: "sub" },
          ...calls("c0", "look_up", { order: 7 }),
          { type: "TOOL_CALL_RESULT", messageId: "t", toolCallId: "c0", content: "Monday" },
          { type: "TEXT_MESSAGE_CHUNK", messageId: "m", delta: "It ships " },
          { type: "TEXT_MESSAGE_CHUNK", delta: "on Monday." },
        ],
      };
  }
}

const server = createServer(async (request, response) => {
  const input = RunAgentInputSchema.parse(await json(request));
  const { threadId, runId } = input;
  const { events, outcome } = runOf(input);
  const encoder = new EventEncoder({ accept: request.headers.accept });
  response.writeHead(200, { "Content-Type": encoder.getContentType() });
  const all = [{ type: "RUN_STARTED", threadId, runId }, ...events, { type: "RUN_FINISHED", threadId, runId, outcome }];
  for (const event of all) response.write(encoder.encodeBinary(EventSchema.parse(event)));
  response.end();
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
