# yaml-language-server: $schema=config.schema.json
# Every common key of Chat Gateway. docs/reference/configuration.md is the reference.
#
# Set these, then run: gateway check --config config.example.yaml
#   LEAD_TOKEN, WORKER_TOKEN, GITHUB_SECRET    openssl rand -hex 24
#   BOT_SECRET, APP_SECRET, CRM_SECRET         echo "whsec_$(openssl rand -base64 32)"
#
# A secret or a text may also be file:PATH. Relative paths start at this file's folder.

listen: 127.0.0.1:8080
public_url: https://chat.example.com # default: from listen
database: data/gateway.db # or postgres://user:password@host/name
trusted_proxies: [] # addresses and ranges whose X-Forwarded-For counts
work_memory_mib: 512 # for bodies, answers and downloads under way
# metrics_token: ${METRICS_TOKEN} # reads /metrics and nothing else
# tls: {cert: cert.pem, key: key.pem} # default: plain HTTP, for a proxy in front

operators:
  lead:
    name: Support lead
    roles: [owner] # an owner also administers
    token: ${LEAD_TOKEN} # 16 characters or more
    accounts: {github: "583231"} # user ids, by kind of channel
    channels: [app, repo, site] # default: all
    email: lead@example.com # how single sign-on first knows them
    read_only: false

oidc: # single sign-on; docs/reference/accounts.md
  issuer: https://accounts.example.com
  client_id: chat-gateway
  client_secret: ${OIDC_SECRET:-unset}

knowledge: # docs/reference/knowledge.md
  manual:
    paths: [docs, README.md]
    base_url: https://example.com/docs # turns a path into a link
    sites: [] # addresses whose pages are read too
    refresh: 1h
    # embeddings: {url: "http://127.0.0.1:11434/v1", model: nomic-embed-text}

agents: # each kind's own keys: docs/reference/agents.md
  bot:
    kind: webhook
    url: http://127.0.0.1:9000/turn
    secret: ${BOT_SECRET} # signs each call
    timeout: 2m # the lease of one attempt
    max_attempts: 3
    retry_base: 5s # doubles, up to 5m
    turn_ttl: 1h # then an unfinished turn is dead
    recover_within: 24h # a turn that died in an outage is revived until it is this old
    concurrency: 32 # calls in flight
    cancel_grace: 5s # how long a call goes on after its turn is cancelled
    headers: {} # added to each call
  worker:
    kind: pull
    token: ${WORKER_TOKEN}
  model:
    kind: openai
    url: http://127.0.0.1:11434/v1
    model: llama3.2
    tools: false # llama3.2 calls one even for a greeting; leave this out for a model that chooses well
    knowledge: [manual]
    images: false # true shows the model the party's pictures
    api_key: ${OPENAI_API_KEY:-}
  # clerk:
  #   kind: openai
  #   url: https://api.openai.com/v1
  #   model: ${OPENAI_MODEL}
  #   mcp: {shop: {url: "http://127.0.0.1:9004/mcp", tools: [order_status]}}
  # planner: {kind: a2a, url: "https://agent.example.com"} # or agui, n8n, dify, flowise, faq

channels:
  app: # docs/channels/webhook.md
    kind: webhook
    verifier: standard # or stripe, hmac, github, secret-url
    secrets: ["${APP_SECRET}"] # several during a rotation
    group: field # or single, per-event
    reply_url: http://127.0.0.1:9001/replies # none: replies are recorded only

    # Every kind takes the keys below. Apart from agent and notices, these are the defaults.
    agent: worker # none: every message requests a person
    mode: auto # approve: the agent's replies wait as drafts
    previews: true # a widget shows the answer while it is written
    while_requested: answer # silent: no turn starts while a person is sought
    bridge_only: false # true, on a team chat's channel, answers nobody outside the rooms of its bridges
    suspended: false # true refuses events, and pauses turns and deliveries
    debounce: 0s # quiet time before a turn
    debounce_max: 0s # the longest wait for that quiet; 0 is five times debounce
    messages_per_turn: 50
    assign_to: "" # a role, whose operators get the requests for a person in turn
    ask_rating: false # true asks the party for a score after a close
    remind_after: 15m # a waiting party alerts the holder, then everyone
    handback_after: 0s # an idle holder hands back; 0 is never
    replay_window: 72h # the same body is the same event, where ids are not signed
    give_up_after: 24h # how long a reply is retried
    retention: 0s # 0 keeps conversations for ever; 90d works
    notices:
      requested: A person will be with you shortly.
      away: We are away, and will answer on the next working day.
      joined: "{name} has joined."
      left: "{name} has left."
      rating: How did we do?
    limits: # 0 switches one off
      events_per_minute: 600
      new_conversations_per_hour: 1000
      messages_per_party_per_day: 500
      chars_per_message: 70000
      waiting_per_conversation: 1000
      waiting_per_channel: 100000
      agent_turns_per_conversation_per_hour: 60 # the loop guard
      agent_turns_per_day: 5000 # the cost guard
    quarantine: # where refused events wait
      max_events: 10000
      max_bytes: 268435456
      max_age: 30d

  repo: # docs/channels/github.md
    kind: github
    agent: bot
    secrets: ["${GITHUB_SECRET}"]
    token: ${GITHUB_TOKEN:-} # none: replies are recorded only
    threads: [issues, discussions] # and pull_requests
    respond: author # or mention, all

  site: # docs/channels/widget.md
    kind: widget
    agent: bot
    origins: ["https://www.example.com"] # the sites that may embed it
    title: Chat with us
    color: "#4f46e5"
    # secrets: ["${SITE_SECRET}"] # verify your users' signed identities
    # email_via: mail # mails a visitor who has left the replies that they missed
    # email_after: 2m # how long a reply waits to be seen first

  # guild: # docs/channels/discord.md
  #   kind: discord
  #   agent: model
  #   application_id: ${DISCORD_APPLICATION_ID}
  #   token: ${DISCORD_TOKEN}

  # mail: # docs/channels/email.md
  #   kind: email
  #   agent: bot
  #   address: Help <help@example.com>
  #   imap: {host: imap.example.com, password: "${MAIL_PASSWORD}"} # or secrets, for a relay
  #   smtp: {host: smtp.example.com, password: "${MAIL_PASSWORD}"} # none: replies are recorded only
  #   lists: [] # groups, beside address, whose mail is answered
  #   forms: [] # senders that mark a person's words as automatic

  # team: # docs/channels/slack.md
  #   kind: slack
  #   agent: bot
  #   app_token: ${SLACK_APP_TOKEN} # Socket Mode, which needs no public address
  #   # secrets: ["${SLACK_SIGNING_SECRET}"] # instead, for events at /hooks/team
  #   token: ${SLACK_BOT_TOKEN}
  #   watch: [] # Slack channels in which no mention is needed

  # chat: # docs/channels/telegram.md
  #   kind: telegram
  #   agent: bot
  #   token: ${TELEGRAM_TOKEN} # it polls, unless secrets are set for a webhook
  #   respond: mention # or all, in groups

  # wa: # docs/channels/whatsapp.md
  #   kind: whatsapp
  #   agent: bot
  #   secrets: ["${WHATSAPP_APP_SECRET}"]
  #   verify_token: ${WHATSAPP_VERIFY_TOKEN}
  #   token: ${WHATSAPP_TOKEN}
  #   phone_number_id: "106540352242922"
  #   reopen_template: {name: come_back, language: en} # none: a reply after 24 hours is refused

  # sms: # docs/channels/twilio.md
  #   kind: twilio
  #   agent: bot
  #   account_sid: ${TWILIO_ACCOUNT_SID}
  #   secrets: ["${TWILIO_AUTH_TOKEN}"]
  #   from: "+15550100123" # or whatsapp:+15550100123

hours: # outside them: the away notice, and no reminders
  timezone: Europe/Berlin
  mon-fri: "09:00-17:00"

alert_retention: 90d # 0s keeps alerts for ever
notify: # alerts, for people: docs/reference/inbox.md
  phone:
    kind: ntfy # or discord, slack, webhook (which needs a secret)
    url: ${NTFY_URL:-http://127.0.0.1:9003/gateway}
    severity_min: warning # or info, urgent, critical
    repeat_after: 10m # while nobody comes
    max_repeats: 3
    words: true # false keeps what the party wrote from this target

# bridges: # read and answer in your own Telegram, Slack or Discord
#   team:
#     via: tg # that chat's channel
#     room: "-1001234567890"
#     channels: [app] # default: all
#     when: requested # or always

subscriptions: # signed lifecycle events, for programs
  crm:
    url: http://127.0.0.1:9002/events
    secret: ${CRM_SECRET}
    types: [handoff.changed, conversation.closed, delivery.failed] # the default; also conversation.opened, message.created, conversation.rated
    channels: [app] # default: all
