listen: ${GATEWAY_LISTEN:-127.0.0.1:8080}
database: data/gateway.db
operators:
  owner: {name: Owner, roles: [owner], token: "file:data/owner.token"}
agents:
  faq: {kind: faq}
channels:
  demo: {kind: webhook, agent: faq, verifier: secret-url, secrets: ["file:data/demo.secret"]}
