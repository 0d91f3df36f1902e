listen: ${GATEWAY_LISTEN:-127.0.0.1:8080}
database: data/gateway.db
operators:
  owner: {name: Owner, roles: [owner], token: "file:data/owner.token"}
knowledge:
  manual: {paths: [data/manual], publish: true, refresh: 0s}
agents:
  faq: {kind: faq, file: data/questions.md, knowledge: [manual]}
channels:
  site:
    kind: widget
    agent: faq
    demo: true
    debounce: 300ms
    suggestions: ["What is Chat Gateway?", "How does a person take over?", "How do I make a backup?"]
  demo: {kind: webhook, agent: faq, verifier: secret-url, secrets: ["file:data/demo.secret"]}
