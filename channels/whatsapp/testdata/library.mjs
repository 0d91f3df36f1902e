// Holds what the gateway sends, and the webhooks that its tests make, to whatsapp-api-js.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { WhatsAppAPI } from "whatsapp-api-js";
import * as m from "whatsapp-api-js/messages";

const { Secret, Sent, Webhooks } = JSON.parse(readFileSync(0, "utf8"));

let request;
const fetch = async (_, { body }) => {
  request = JSON.parse(body);
  return Response.json({ messages: [{ id: "1" }] });
};
const api = new WhatsAppAPI({ token: "t", appSecret: Secret, v: "v25.0", ponyfill: { fetch } });

const action = ({ buttons, button, sections }) =>
  buttons
    ? new m.ActionButtons(...buttons.map(({ reply }) => new m.Button(reply.id, reply.title)))
    : new m.ActionList(
        button,
        new m.ListSection(undefined, ...sections[0].rows.map((r) => new m.Row(r.id, r.title, r.description))),
      );
const builders = {
  text: ({ body }) => new m.Text(body),
  template: ({ name, language }) => new m.Template(name, new m.Language(language.code)),
  interactive: (i) => new m.Interactive(action(i.action), new m.Body(i.body.text)),
  image: ({ id, caption }) => new m.Image(id, true, caption),
  video: ({ id, caption }) => new m.Video(id, true, caption),
  audio: ({ id }) => new m.Audio(id, true),
  document: ({ id, caption, filename }) => new m.Document(id, true, caption, filename),
};

for (const sent of Sent) {
  const to = sent.to ? { phone: sent.to } : { bsuid: sent.recipient };
  await api.sendMessage("1", to, builders[sent.type](sent[sent.type]), undefined, sent.biz_opaque_callback_data);
  delete request.template?.language.policy; // it has one value, and is optional
  assert.deepEqual(sent, request);
}

for (const { Body, Signature, Want } of Webhooks) {
  let heard;
  api.on.message = ({ message }) => void (heard = message.text.body);
  api.on.status = ({ status }) => void (heard = status);
  await api.post(JSON.parse(Body), Body, Signature);
  assert.equal(heard, Want);
  await assert.rejects(api.post(JSON.parse(Body), `${Body} `, Signature));
}

console.log(`${Sent.length} messages, ${Webhooks.length} webhooks`);
