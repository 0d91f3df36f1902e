openapi: 3.0.3
info:
  title: Chat Gateway
  version: "1"
  description: Events in, turns for agents, and everything that operators do. Later versions may add fields.
  license: {name: MIT, url: 'https://opensource.org/license/mit'}
servers:
  - {url: /, description: The gateway that serves this document}
paths:
  /healthz:
    get:
      operationId: health
      summary: The process is alive
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /readyz:
    get:
      operationId: ready
      summary: The store can write. The answer names the channels and agents that are not healthy
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Readiness'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics of your channels. The metrics_token reads all
      security: [{operator: []}]
      responses:
        '200': {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Problem'}
  /openapi.json:
    get:
      operationId: openAPI
      summary: This document
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object}}}}
        default: {$ref: '#/components/responses/Problem'}
  /files/{token}:
    get:
      operationId: getFile
      summary: An attachment, by an expiring link from an entry or a turn
      parameters:
        - {name: token, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {'*/*': {}}}
        default: {$ref: '#/components/responses/Problem'}
  /hooks/{channel}:
    post:
      operationId: postEvent
      summary: An event, signed as the channel requires. Some platforms get their own form of answer
      parameters:
        - {name: channel, in: path, required: true, schema: {type: string}}
      requestBody: {required: true, content: {'*/*': {schema: {type: string, format: binary}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object}}}}
        '202': {description: Accepted, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /hooks/{channel}/{secret}:
    post:
      operationId: postEventBySecret
      summary: An event for a secret-url channel
      parameters:
        - {name: channel, in: path, required: true, schema: {type: string}}
        - {name: secret, in: path, required: true, schema: {type: string}}
      requestBody: {required: true, content: {'*/*': {schema: {type: string, format: binary}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        '202': {description: Accepted, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/agent/claim:
    post:
      operationId: claim
      summary: Start up to max due turns (at most 100, and fewer once they reach 4 MiB), waiting up to wait (at most 1m) for one
      security: [{agent: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Claim'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Claimed'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/{id}/reply:
    post:
      operationId: reply
      summary: Put messages through the fence; finish the turn unless done is false
      security: [{turn: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Reply'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Decisions'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/{id}/preview:
    post:
      operationId: preview
      summary: Show the whole answer so far. An empty text takes it away. 409 turn_cancelled after a takeover
      security: [{turn: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Text'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/{id}/renew:
    post:
      operationId: renew
      summary: Lengthen the lease
      security: [{turn: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Renewal'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Renewed'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/{id}/release:
    post:
      operationId: release
      summary: Give the turn back without spending an attempt
      security: [{turn: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/{id}/fail:
    post:
      operationId: fail
      summary: End the attempt as failed
      security: [{turn: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Failure'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations:
    get:
      operationId: listConversations
      summary: Conversations, newest activity first
      security: [{operator: []}]
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [agent, requested, person]}}
        - {name: channel, in: query, schema: {type: string}}
        - {name: closed, in: query, schema: {type: boolean}}
        - {name: q, in: query, schema: {type: string}}
        - {name: operator, in: query, schema: {type: string}}
        - {name: drafts, in: query, schema: {type: boolean}}
        - {name: contact, in: query, schema: {type: string}}
        - {name: assignee, in: query, schema: {type: string}}
        - {name: tag, in: query, schema: {type: string}}
        - {name: snoozed, in: query, description: 'Beside state, operator, assignee or drafts it defaults to false', schema: {type: boolean}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ConversationList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}:
    get:
      operationId: getConversation
      summary: One conversation
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: forget
      summary: Forget a conversation and all it holds (owner)
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: expected_seq, in: query, description: Refuse if the transcript goes on after this entry, schema: {type: integer, format: int64}}
      responses:
        '204': {description: No Content}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/entries/{seq}:
    delete:
      operationId: eraseEntry
      summary: Erase an entry's text, files and edits from everything that holds them (owner)
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: seq, in: path, required: true, schema: {type: integer, format: int64}}
      responses:
        '204': {description: No Content}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/preview:
    get:
      operationId: getPreview
      summary: The agent's answer so far
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: tag, in: query, description: Wait up to 25 s for an answer with another tag, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Writing'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/markdown:
    post:
      operationId: renderMarkdown
      summary: A reply's Markdown as safe HTML. Nothing is stored
      security: [{operator: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Text'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Rendered'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/entries:
    get:
      operationId: listEntries
      summary: The transcript, oldest first
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: after, in: query, schema: {type: integer, format: int64}}
        - {name: html, in: query, description: Render each reply's Markdown, schema: {type: boolean}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/EntryList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/turns:
    get:
      operationId: listConversationTurns
      summary: Its turns
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: order, in: query, schema: {type: string, enum: [oldest, newest], default: oldest}}
        - {name: before, in: query, description: Only those made no later than the entry with this seq, schema: {type: integer, format: int64}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TurnList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/takeovers:
    get:
      operationId: listTakeovers
      summary: Who took over from whom, oldest first
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TakeoverList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/takeover:
    post:
      operationId: takeover
      summary: Take the conversation and silence the agent
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/HandoffRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/handback:
    post:
      operationId: handback
      summary: Give it back to the agent
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/HandoffRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/dismiss:
    post:
      operationId: dismiss
      summary: Drop the request for a person
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/HandoffRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/close:
    post:
      operationId: close
      summary: Close it until the next message
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/HandoffRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/reopen:
    post:
      operationId: reopen
      summary: Undo a close, so that what it passed over is unanswered again
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/messages:
    post:
      operationId: writeMessage
      summary: Reply, which takes over, or leave a note. A repeated id gives 200
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json: {schema: {$ref: '#/components/schemas/MessageRequest'}}
          multipart/form-data:
            schema:
              type: object
              description: The other fields of the JSON form are taken too, each written as JSON
              properties:
                id: {type: string}
                text: {type: string}
                file: {type: array, maxItems: 5, items: {type: string, format: binary}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Entry'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/ban:
    post:
      operationId: ban
      summary: Refuse the conversation, or a party on its whole channel
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/BanRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: unban
      summary: Lift the ban on the conversation, or else on its party
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/BanRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/conversations/{id}/release:
    post:
      operationId: releaseHeld
      summary: Have the conversation's held messages answered
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/held:
    get:
      operationId: listHeld
      summary: Messages that got no answer because they seem automatic, newest first
      security: [{operator: []}]
      parameters:
        - {name: channel, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/HeldList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/bans:
    get:
      operationId: listBans
      summary: Bans, newest first
      security: [{operator: []}]
      parameters:
        - {name: channel, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/BanList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/bans/{id}:
    delete:
      operationId: liftBan
      summary: Lift one ban
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '204': {description: No Content}
        default: {$ref: '#/components/responses/Problem'}
  /v1/deliveries:
    get:
      operationId: listDeliveries
      summary: Deliveries, newest first
      security: [{operator: []}]
      parameters:
        - {name: state, in: query, description: unsent is pending or sending, schema: {type: string, enum: [draft, pending, sending, sent, uncertain, failed, withdrawn, recorded, unsent]}}
        - {name: channel, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/DeliveryList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/deliveries/{id}/approve:
    post:
      operationId: approve
      summary: Send a draft or fenced text, once. Answers with the delivery of the new entry
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Approval'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/deliveries/{id}/withdraw:
    post:
      operationId: withdraw
      summary: Drop a delivery that is not on its way
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/deliveries/{id}/retry:
    post:
      operationId: retryDelivery
      summary: Send a failed or uncertain delivery again
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Confirmation'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns:
    get:
      operationId: listTurns
      summary: Turns, newest first
      security: [{operator: []}]
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [queued, running, done, cancelled, dead]}}
        - {name: stranded, in: query, description: Only the latest dead turn of each conversation whose messages still wait, schema: {type: string, enum: ['true']}}
        - {name: channel, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TurnList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/{id}/retry:
    post:
      operationId: retryTurn
      summary: Give the agent what a dead turn left. Answers with the live turn
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Turn'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/turns/retry:
    post:
      operationId: retryTurns
      summary: Retry several stranded turns, or all, oldest first
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Selection'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Settlements'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/deliveries/retry:
    post:
      operationId: retryDeliveries
      summary: Send several failed or uncertain deliveries again, or all, oldest first. None takes a conversation over
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Selection'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Settlements'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/agents:
    get:
      operationId: listAgents
      summary: The health of each agent
      security: [{operator: []}]
      parameters:
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AgentList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/channels:
    get:
      operationId: listChannels
      summary: The health of each channel
      security: [{operator: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/channels/{id}/events:
    get:
      operationId: listEvents
      summary: Receipts without payloads, newest first
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/EventList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/quarantine:
    get:
      operationId: listQuarantine
      summary: Refused events, newest first; the open ones by default
      security: [{operator: []}]
      parameters:
        - {name: state, in: query, schema: {type: string, enum: [open, released, discarded, resolved, all]}}
        - {name: order, in: query, schema: {type: string, enum: [newest, oldest]}}
        - {name: channel, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/QuarantinedList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/quarantine/release:
    post:
      operationId: releaseEvents
      summary: Release several refused events, oldest first, each with its own outcome
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Selection'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Settlements'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/quarantine/discard:
    post:
      operationId: discardEvents
      summary: Drop several refused events, each with its own outcome
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/QuarantineIDs'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Settlements'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/quarantine/{id}/release:
    post:
      operationId: releaseEvent
      summary: Admit a refused event through dedupe and bans, past every limit
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/quarantine/{id}/discard:
    post:
      operationId: discardEvent
      summary: Drop a refused event
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Quarantined'}}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    operator: {type: http, scheme: bearer, description: An operator's token}
    agent: {type: http, scheme: bearer, description: A pull agent's token}
    turn: {type: http, scheme: bearer, description: The token of one attempt at a turn}
  parameters:
    limit:
      name: limit
      in: query
      description: A page of large items has fewer. Only a null next_cursor ends a list.
      schema: {type: integer, minimum: 1, maximum: 500, default: 50}
    cursor: {name: cursor, in: query, schema: {type: string}}
  responses:
    Problem:
      description: A refusal or failure. Any route may answer 503 while the gateway is short of memory or its store is away.
      headers:
        Retry-After: {description: 'With 429 and 503, the seconds to wait before trying again', schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    Problem:
      type: object
      required: [status, title, code, detail]
      properties:
        status: {type: integer, format: int64}
        title: {type: string}
        code: {type: string}
        detail: {type: string}
        limit: {type: string}
        limit_value: {type: integer, format: int64}
        actual: {type: integer, format: int64}
    Status:
      type: object
      required: [status]
      properties:
        status: {type: string}
    Receipt:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [accepted, held, ignored]}
        duplicate: {type: boolean}
        event_id: {type: string}
        conversation_id: {type: string}
        seq: {type: integer, format: int64}
        reason: {type: string}
    Party:
      type: object
      required: [id, name, kind, verified]
      properties:
        id: {type: string}
        name: {type: string}
        kind: {type: string}
        verified: {type: boolean}
    Author:
      type: object
      required: [role, id, name]
      properties:
        role: {type: string, enum: [party, agent, operator, system]}
        id: {type: string}
        name: {type: string}
    Attachment:
      type: object
      required: [name]
      properties:
        id: {type: string}
        name: {type: string}
        content_type: {type: string}
        size: {type: integer, format: int64}
        url: {type: string}
        error: {type: string}
    Upload:
      type: object
      required: [data]
      properties:
        name: {type: string}
        content_type: {type: string, description: Believed only where the bytes say little}
        data: {type: string, format: byte}
    Choice:
      type: object
      description: A button. One with a url only leads there
      required: [label]
      properties:
        id: {type: string, description: By default the label}
        label: {type: string, maxLength: 75}
        url: {type: string}
    Source:
      type: object
      properties:
        title: {type: string}
        url: {type: string}
    Press:
      type: object
      description: One choice of the reply at seq
      required: [id, seq]
      properties:
        id: {type: string}
        seq: {type: integer, format: int64}
    Text:
      type: object
      properties:
        text: {type: string}
    Rendered:
      type: object
      required: [html]
      properties:
        html: {type: string}
    Writing:
      type: object
      required: [text, html, running, tag]
      properties:
        text: {type: string}
        html: {type: string}
        running: {type: boolean, description: 'The conversation has a turn, so words may come'}
        tag: {type: string}
    Excerpt:
      type: object
      description: Text that came with a message and is not what its sender wrote in it
      required: [kind]
      properties:
        kind: {type: string, enum: [quote, forward, embed, signature]}
        author: {type: string}
        title: {type: string}
        url: {type: string}
        text: {type: string, description: Absent from a forward whose words are the message's own text}
    Handoff:
      type: object
      required: [state, version, operator, reason, since]
      properties:
        state: {type: string, enum: [agent, requested, person]}
        version: {type: integer, format: int64}
        operator: {type: string, nullable: true}
        reason: {type: string, nullable: true}
        since: {type: string, format: date-time}
    HandoffChange:
      type: object
      required: [state, version, from]
      properties:
        state: {type: string, enum: [agent, requested, person]}
        version: {type: integer, format: int64}
        operator: {type: string}
        reason: {type: string}
        from: {type: string, enum: [agent, requested, person]}
        from_operator: {type: string}
    Conversation:
      type: object
      required: [id, channel, key, title, url, metadata, party, handoff, closed, banned, unanswered, last_seq, created_at, activity_at]
      properties:
        id: {type: string}
        channel: {type: string}
        key: {type: string}
        title: {type: string}
        url: {type: string}
        metadata: {type: object}
        party: {$ref: '#/components/schemas/Party'}
        handoff: {$ref: '#/components/schemas/Handoff'}
        closed: {type: boolean}
        banned: {type: boolean}
        unanswered: {type: integer, format: int64}
        releasable: {type: boolean, description: It has held messages}
        summary:
          type: object
          description: The note that the agent left for whoever takes over
          required: [seq, text]
          properties:
            seq: {type: integer, format: int64}
            text: {type: string}
        replies_refused: {type: boolean, description: A reply could only go to the banned}
        waiting: {type: boolean, description: 'The party waits for a person to come, or for the holder to answer'}
        last_seq: {type: integer, format: int64}
        created_at: {type: string, format: date-time}
        activity_at: {type: string, format: date-time}
    EntryDelivery:
      type: object
      required: [id, state]
      properties:
        id: {type: string}
        state: {type: string, enum: [draft, pending, sending, sent, uncertain, failed, withdrawn, recorded]}
        parts_sent: {type: integer, description: The parts that arrived of one that is not wholly sent}
        replaced: {type: boolean, description: A later entry was sent in its place}
        actions: {type: array, items: {type: string, enum: [approve, retry, withdraw]}, description: Those that would be taken now}
        takes_over: {type: boolean, description: Approving or retrying it sends it as your own reply}
        in_doubt: {type: boolean, description: An attempt may have arrived already}
    Entry:
      type: object
      required: [seq, kind, author, text, at, hash]
      properties:
        seq: {type: integer, format: int64}
        kind: {type: string, enum: [message, note, handoff, notice, record, edit, deletion]}
        author: {$ref: '#/components/schemas/Author'}
        text: {type: string}
        at: {type: string, format: date-time}
        hash: {type: string}
        held: {type: string}
        released: {type: array, items: {type: integer, format: int64}, description: The held messages that this record released}
        with_close: {type: boolean, description: Its author closed the thread with it and the close arrived first}
        context: {type: array, items: {$ref: '#/components/schemas/Excerpt'}}
        unreadable: {type: string, description: What the party sent that the gateway could not read}
        metadata: {type: object}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
        choice: {$ref: '#/components/schemas/Press'}
        of: {type: integer, format: int64, description: 'The message that an edit, a deletion or an erasure is of'}
        edited_at: {type: string, format: date-time, description: By the platform's clock}
        calls_agent: {type: boolean, description: This edit made its message ours to answer}
        erased: {type: boolean, description: Its text and files are gone}
        redacted: {type: boolean, description: It has lost a quote or a reason that repeated erased words}
        remains:
          type: array
          description: Each entry that an erasure changed, with a hash of what is left
          items:
            type: object
            required: [seq, hash]
            properties:
              seq: {type: integer, format: int64}
              hash: {type: string}
        summary: {type: boolean, description: The agent left this note with its request for a person}
        decision: {type: string, enum: [deliver, draft, suppress]}
        turn_id: {type: string}
        approves: {type: integer, format: int64}
        approved_by: {type: string}
        action: {type: string}
        handoff: {$ref: '#/components/schemas/HandoffChange'}
        passed_over: {type: integer, format: int64}
        delivery_id: {type: string}
        delivery: {$ref: '#/components/schemas/EntryDelivery'}
        damaged: {type: boolean}
        html: {type: string, description: "Under html=true, the Markdown of a reply or of an agent's note as safe HTML"}
    Takeover:
      type: object
      required: [seq, at, operator, name, from, from_operator, version]
      properties:
        seq: {type: integer, format: int64}
        at: {type: string, format: date-time}
        operator: {type: string}
        name: {type: string}
        from: {type: string, enum: [agent, requested, person]}
        from_operator: {type: string, nullable: true}
        version: {type: integer, format: int64}
    Attempt:
      type: object
      required: [epoch, started_at]
      properties:
        epoch: {type: integer, format: int64}
        started_at: {type: string, format: date-time}
        ending: {type: string, enum: [finished, released, failed, expired, cancelled]}
        error: {type: string}
    Turn:
      type: object
      required: [id, conversation_id, channel, agent, state, messages, after_seq, last_seq, replies, attempts, reclaims, epoch, last_error, history, created_at, deadline, stranded]
      properties:
        id: {type: string}
        conversation_id: {type: string}
        channel: {type: string}
        agent: {type: string, nullable: true}
        state: {type: string, enum: [queued, running, done, cancelled, dead]}
        messages: {type: integer, format: int64}
        after_seq: {type: integer, format: int64}
        last_seq: {type: integer, format: int64}
        replies: {type: integer, format: int64}
        attempts: {type: integer, format: int64}
        reclaims: {type: integer, format: int64}
        epoch: {type: integer, format: int64}
        last_error: {type: string, nullable: true}
        history: {type: array, items: {$ref: '#/components/schemas/Attempt'}}
        created_at: {type: string, format: date-time}
        deadline: {type: string, format: date-time}
        due_at: {type: string, format: date-time}
        lease_expires_at: {type: string, format: date-time}
        stranded: {type: boolean, description: "It is dead, and nobody has answered, retried or passed over its messages yet"}
        retryable: {type: boolean, description: 'It is stranded, and a retry would be taken now'}
        unknown_fields: {type: array, items: {type: string}, description: "What the agent's replies held to no effect"}
        party_name: {type: string, description: In the list of all turns}
        preview: {type: string, description: 'The start of its first message, in the list of all turns'}
        recovers: {type: boolean, description: 'It is dead, and is tried again when its agent answers'}
        ended_at: {type: string, format: date-time}
    Delivery:
      type: object
      required: [id, conversation_id, channel, seq, target, kind, role, text, state, attempts, parts_sent, last_error, fenced, created_at]
      properties:
        id: {type: string}
        conversation_id: {type: string}
        channel: {type: string}
        seq: {type: integer, format: int64}
        target: {type: string}
        kind: {type: string, enum: [reply, notice, copy, event, mirror]}
        role: {type: string, enum: [agent, operator, system]}
        text: {type: string}
        state: {type: string, enum: [draft, pending, sending, sent, uncertain, failed, withdrawn, recorded]}
        attempts: {type: integer, format: int64}
        parts_sent: {type: integer, format: int64}
        platform_ids: {type: array, items: {type: string}}
        last_error: {type: string, nullable: true}
        reason: {type: string}
        fenced: {type: boolean}
        replaced_by: {type: string}
        created_at: {type: string, format: date-time}
        due_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        preview: {type: string, description: 'The start of text, without its Markdown'}
        party_name: {type: string}
        actions: {type: array, items: {type: string, enum: [approve, retry, withdraw]}, description: Those that would be taken now}
        takes_over: {type: boolean, description: Approving or retrying it sends it as your own reply}
        in_doubt: {type: boolean, description: An attempt may have arrived already}
    Connection:
      type: object
      required: [up, detail, since]
      properties:
        up: {type: boolean}
        detail: {type: string}
        since: {type: string, format: date-time}
    Channel:
      type: object
      required: [id, kind, agent, mode, health, suspended, waiting, quarantined, unsent, undelivered]
      properties:
        id: {type: string}
        kind: {type: string}
        agent: {type: string, nullable: true}
        mode: {type: string, enum: [auto, approve]}
        health: {type: string, enum: [ok, degraded, down, suspended, removed]}
        suspended: {type: boolean}
        bridge_only: {type: boolean}
        problems: {type: array, items: {$ref: '#/components/schemas/HealthProblem'}}
        takes_hook: {type: boolean, description: Events arrive at its hook}
        sends: {type: boolean, description: False if its replies are only recorded}
        notifies: {type: boolean, description: 'A bridge brings its conversations, or a notify target takes your alerts'}
        demo: {type: boolean, description: It is a widget with a demo page}
        connection: {$ref: '#/components/schemas/Connection'}
        last_event_at: {type: string, format: date-time}
        waiting: {type: integer, format: int64}
        quarantined: {type: integer, format: int64}
        held: {type: integer, format: int64}
        unsent: {type: integer, format: int64}
        undelivered: {type: integer, format: int64}
        paused_until: {type: string, format: date-time}
    Event:
      type: object
      required: [event_id, status, at]
      properties:
        event_id: {type: string}
        status: {type: string, enum: [accepted, held, ignored]}
        reason: {type: string}
        conversation_id: {type: string}
        seq: {type: integer, format: int64}
        at: {type: string, format: date-time}
    Quarantined:
      type: object
      required: [id, channel, state, code, detail, limit, limit_value, actual, event_id, conversation, party_id, excerpt, size, repeats, at]
      properties:
        id: {type: string}
        channel: {type: string}
        state: {type: string, enum: [open, released, discarded, resolved]}
        code: {type: string}
        detail: {type: string}
        limit: {type: string}
        limit_value: {type: integer, format: int64}
        actual: {type: integer, format: int64}
        event_id: {type: string}
        conversation: {type: string}
        party_id: {type: string}
        excerpt: {type: string}
        size: {type: integer, format: int64}
        repeats: {type: integer, format: int64, description: Later refusals of the same event}
        party_name: {type: string}
        releasable: {type: boolean, description: 'It is open, well formed, and covered by no ban'}
        conversation_id: {type: string, description: 'Where it went, once it has got in'}
        settled_by: {type: string}
        at: {type: string, format: date-time}
    QuarantineIDs:
      type: object
      required: [ids]
      properties:
        ids: {type: array, minItems: 1, maxItems: 500, items: {type: string}}
    Selection:
      type: object
      description: Either ids, or all and perhaps a channel
      properties:
        ids: {type: array, minItems: 1, maxItems: 500, items: {type: string}}
        all: {type: boolean}
        channel: {type: string}
    Readiness:
      type: object
      required: [status]
      properties:
        status: {type: string}
        channels: {type: object, additionalProperties: {type: string, enum: [degraded, down]}}
        agents: {type: object, additionalProperties: {type: string, enum: [degraded, down]}}
    HealthProblem:
      type: object
      required: [cause, detail, since, waiting]
      properties:
        cause: {type: string, enum: [connection, signature, sending, agent, undelivered, quarantine]}
        detail: {type: string}
        since: {type: string, format: date-time}
        waiting: {type: integer, format: int64, description: 'The turns, deliveries or events that it holds up'}
    Agent:
      type: object
      required: [id, kind, channels, health, problems, queued, running, stalled]
      properties:
        id: {type: string}
        kind: {type: string}
        channels: {type: array, items: {type: string}}
        health: {type: string, enum: [ok, degraded, down]}
        problems: {type: array, items: {$ref: '#/components/schemas/HealthProblem'}}
        queued: {type: integer, format: int64}
        running: {type: integer, format: int64}
        stalled: {type: integer, format: int64, description: Dead turns that are tried again when it answers}
        knowledge: {type: array, items: {type: string}, description: The bases whose passages come with its turns}
        probe_at: {type: string, format: date-time}
    AgentList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Agent'}}
        next_cursor: {type: string, nullable: true}
    Settlements:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [id, status]
            properties:
              id: {type: string}
              status: {type: string, enum: [released, discarded, retried, done, refused]}
              code: {type: string}
              detail: {type: string}
    Ban:
      type: object
      required: [id, channel, scope, subject, operator, created_at]
      properties:
        id: {type: string}
        channel: {type: string}
        scope: {type: string, enum: [conversation, party]}
        subject: {type: string}
        operator: {type: string}
        created_at: {type: string, format: date-time}
        conversation_id: {type: string, description: 'Where it was made, until that is forgotten'}
        name: {type: string, description: What the banned were called there}
    AgentHandoff:
      type: object
      required: [state, version]
      properties:
        state: {type: string, enum: [agent, requested, person]}
        version: {type: integer, format: int64}
    AgentConversation:
      type: object
      required: [id, channel, kind, key, title, url, metadata, party, handoff]
      properties:
        id: {type: string}
        channel: {type: string}
        kind: {type: string}
        key: {type: string}
        title: {type: string}
        url: {type: string}
        metadata: {type: object}
        party: {$ref: '#/components/schemas/Party'}
        handoff: {$ref: '#/components/schemas/AgentHandoff'}
    AgentMessage:
      type: object
      required: [seq, kind, author, text, at, attachments]
      properties:
        seq: {type: integer, format: int64}
        kind: {type: string, enum: [message, notice, handoff]}
        author: {$ref: '#/components/schemas/Author'}
        text: {type: string}
        at: {type: string, format: date-time}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        metadata: {type: object}
        context: {type: array, items: {$ref: '#/components/schemas/Excerpt'}}
        unreadable: {type: string, description: What the party sent that the gateway could not read}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
        choice: {$ref: '#/components/schemas/Press'}
        edited: {type: boolean, description: The text is not the message's first}
        handoff: {$ref: '#/components/schemas/AgentHandoff'}
    AgentTurn:
      type: object
      required: [id, token, attempt, epoch, expires_at, conversation, messages, history]
      properties:
        id: {type: string}
        token: {type: string}
        attempt: {type: integer, format: int64}
        epoch: {type: integer, format: int64}
        expires_at: {type: string, format: date-time}
        conversation: {$ref: '#/components/schemas/AgentConversation'}
        messages: {type: array, items: {$ref: '#/components/schemas/AgentMessage'}}
        history: {type: array, items: {$ref: '#/components/schemas/AgentMessage'}}
        state: {type: string}
    Claim:
      type: object
      properties:
        max: {type: integer, format: int64}
        wait: {type: string, example: 2m}
        lease: {type: string, example: 2m}
    Claimed:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/AgentTurn'}}
    ReplyMessage:
      type: object
      description: It needs a text or a file
      properties:
        attachments: {type: array, maxItems: 5, description: 10 MiB in all, items: {$ref: '#/components/schemas/Upload'}}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
        id: {oneOf: [{type: string}, {type: number}]}
        text: {type: string}
        note: {type: boolean, description: For operators only; it does not count as an answer}
    PersonRequest:
      type: object
      properties:
        summary: {type: string, description: 'A note, which whoever takes over reads first'}
        reason: {type: string}
    Reply:
      type: object
      properties:
        messages: {type: array, items: {$ref: '#/components/schemas/ReplyMessage'}}
        handoff: {$ref: '#/components/schemas/PersonRequest'}
        done: {type: boolean}
        state: {type: string}
    Decision:
      type: object
      required: [id, decision]
      properties:
        id: {type: string}
        decision: {type: string, enum: [deliver, draft, suppress, note]}
    Decisions:
      type: object
      required: [messages]
      properties:
        messages: {type: array, items: {$ref: '#/components/schemas/Decision'}}
        unknown_fields: {type: array, items: {type: string}, description: What the reply held to no effect}
    Renewal:
      type: object
      properties:
        lease: {type: string, example: 2m}
    Renewed:
      type: object
      required: [expires_at]
      properties:
        expires_at: {type: string, format: date-time}
    Failure:
      type: object
      properties:
        error: {type: string}
    HandoffRequest:
      type: object
      properties:
        expected_version: {type: integer, format: int64}
        expected_seq: {type: integer, format: int64, description: 'The last entry that you saw. If the party has written after it: 409 new_messages'}
        confirm: {type: boolean}
        resume: {type: boolean}
    MessageRequest:
      type: object
      description: It needs a text or a file
      properties:
        attachments: {type: array, maxItems: 5, description: 10 MiB in all, items: {$ref: '#/components/schemas/Upload'}}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
        id: {oneOf: [{type: string}, {type: number}]}
        text: {type: string}
        note: {type: boolean}
        draft: {type: boolean, description: 'It waits for approval, and then goes as the reply of who approves it'}
        confirm: {type: boolean}
        expected_version: {type: integer, format: int64}
        seen_seq: {type: integer, format: int64, description: The last entry that you saw. The party's later messages stay unanswered}
    Approval:
      type: object
      properties:
        text: {type: string}
        confirm: {type: boolean}
        expected_version: {type: integer, format: int64}
        expected_seq: {type: integer, format: int64, description: 'The last entry that you saw. If the party has written after it: 409 new_messages'}
    Confirmation:
      type: object
      properties:
        confirm: {type: boolean}
        expected_version: {type: integer, format: int64}
        expected_seq: {type: integer, format: int64, description: 'The last entry that you saw. If the party has written after it: 409 new_messages'}
    ConversationList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Conversation'}}
        next_cursor: {type: string, nullable: true}
    EntryList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Entry'}}
        next_cursor: {type: string, nullable: true}
    TakeoverList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Takeover'}}
        next_cursor: {type: string, nullable: true}
    TurnList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Turn'}}
        next_cursor: {type: string, nullable: true}
    DeliveryList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Delivery'}}
        next_cursor: {type: string, nullable: true}
    ChannelList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Channel'}}
        next_cursor: {type: string, nullable: true}
    EventList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Event'}}
        next_cursor: {type: string, nullable: true}
    QuarantinedList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Quarantined'}}
        next_cursor: {type: string, nullable: true}
    Held:
      type: object
      required: [conversation_id, channel, seq, title, author, excerpt, reason, at]
      properties:
        conversation_id: {type: string}
        channel: {type: string}
        seq: {type: integer, format: int64}
        title: {type: string}
        author: {$ref: '#/components/schemas/Author'}
        excerpt: {type: string}
        reason: {type: string}
        at: {type: string, format: date-time}
    HeldList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Held'}}
        next_cursor: {type: string, nullable: true}
    BanList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Ban'}}
        next_cursor: {type: string, nullable: true}
    BanRequest:
      type: object
      properties:
        party: {oneOf: [{type: boolean}, {type: string}], description: True for the conversation's own party or else any party's id}
