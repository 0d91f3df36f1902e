# What arrives at a hook, and what the gateway posts to other programs.
paths:
  /hooks/{channel}:
    post:
      requestBody:
        description: The signature covers these bytes. A channel may also take plain text, under any type
        content:
          application/json: {schema: {$ref: '#/components/schemas/HookBody'}}
          application/x-www-form-urlencoded: {schema: {$ref: '#/components/schemas/HookForm'}}
  /hooks/{channel}/{secret}:
    post:
      requestBody:
        description: A webhook channel may also take plain text, under any type
        content:
          application/json: {schema: {$ref: '#/components/schemas/HookBody'}}
          application/x-www-form-urlencoded: {schema: {$ref: '#/components/schemas/HookForm'}}
          message/rfc822: {schema: {type: string, format: binary, description: A whole mail for an email channel}}
# OpenAPI 3.0 has no key for these; 3.1 calls it webhooks.
x-webhooks:
  turn:
    post:
      operationId: receiveTurn
      summary: A turn, to the url of a webhook agent
      description: Signed by Standard Webhooks if the agent has a secret. Each attempt has its own webhook-id.
      parameters:
        - {name: webhook-id, in: header, schema: {type: string}}
        - {name: webhook-timestamp, in: header, schema: {type: integer, format: int64}}
        - {name: webhook-signature, in: header, schema: {type: string, pattern: '^v1,'}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AgentTurn'}}}}
      responses:
        '200': {description: The reply, content: {application/json: {schema: {$ref: '#/components/schemas/Reply'}}}}
        '202': {description: "The agent will use the turn's routes before the lease ends"}
        '204': {description: The agent stays silent}
        '4XX': {description: The attempt has failed}
        '5XX': {description: The attempt has failed}
  reply:
    post:
      operationId: receiveReply
      summary: A reply or a notice for the party, to the reply_url of a webhook channel
      parameters: &signed
        - name: webhook-id
          in: header
          required: true
          description: The same for every attempt, so drop repeats by it
          schema: {type: string}
        - {name: webhook-timestamp, in: header, required: true, schema: {type: integer, format: int64}}
        - name: webhook-signature
          in: header
          required: true
          description: By Standard Webhooks
          schema: {type: string, pattern: '^v1,'}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OutgoingReply'}}}}
      responses: &received
        '2XX': {description: It has arrived}
        '4XX': {description: 'It is refused, except that 408, 425 and 429 are retried'}
        '5XX': {description: It is retried}
  handoff:
    post:
      operationId: receiveHandoffEvent
      summary: A change of handoff or a close, to a subscription
      parameters: *signed
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/HandoffEvent'}}}}
      responses: *received
  conversation:
    post:
      operationId: receiveConversationEvent
      summary: A new conversation, message or rating, to a subscription that names its type
      parameters: *signed
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ConversationEvent'}}}}
      responses: *received
  delivery:
    post:
      operationId: receiveDeliveryEvent
      summary: A delivery that did not arrive or may not have, to a subscription
      parameters: *signed
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/DeliveryEvent'}}}}
      responses: *received
  alert:
    post:
      operationId: receiveAlert
      summary: An alert or a reminder of it, to a notify target of the kind webhook
      parameters: *signed
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Notification'}}}}
      responses: *received
components:
  schemas:
    HookBody:
      anyOf:
        - $ref: '#/components/schemas/WebhookEvent'
        - type: object
          description: A platform's own payload, or any shape that a webhook channel's paths read
    Scalar:
      description: Text, or a number whose digits stand for it
      oneOf: [{type: string}, {type: number}]
    WebhookEvent:
      type: object
      description: What a webhook channel reads under its default paths. Other fields are allowed
      properties:
        id: {$ref: '#/components/schemas/Scalar'}
        conversation: {$ref: '#/components/schemas/Scalar'}
        text: {type: string, description: Without it the whole body is the text}
        title: {type: string}
        url: {type: string}
        party:
          type: object
          properties:
            id: {$ref: '#/components/schemas/Scalar'}
            name: {type: string}
            kind: {type: string, default: user}
        metadata: {type: object, description: At most 64 KiB}
        choice:
          description: A press, whose label becomes the text. One that is not on offer needs a text, which then stands
          allOf: [{$ref: '#/components/schemas/Press'}]
      example:
        id: m1
        conversation: ticket-7
        text: Where is my parcel?
        title: A late parcel
        url: https://shop.example/tickets/7
        party: {id: 42, name: Ada, kind: customer}
        metadata: {plan: gold}
    HookForm:
      type: object
      description: The fields of a WebhookEvent, or a HookBody as JSON in payload
      properties:
        payload: {type: string}
        id: {type: string}
        conversation: {type: string}
        text: {type: string}
        title: {type: string}
        url: {type: string}
      example: {id: m2, conversation: ticket-8, text: 'Is it insured?', title: Insurance, url: 'https://shop.example/8'}
    OutgoingReply:
      type: object
      required: [type, conversation, conversation_id, seq, author, text]
      properties:
        type: {type: string, enum: [reply]}
        conversation: {type: string, description: The key that the sender gave it}
        conversation_id: {type: string}
        seq: {type: integer, format: int64}
        author:
          type: object
          required: [role, name]
          properties:
            role: {type: string, enum: [agent, operator, system]}
            name: {type: string}
        text: {type: string}
        attachments: {type: array, description: Each url lasts 30 days, items: {$ref: '#/components/schemas/Attachment'}}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
    LifecycleEvent:
      type: object
      required: [at, channel, conversation, conversation_id, seq]
      properties:
        at: {type: string, format: date-time}
        channel: {type: string}
        conversation: {type: string, description: Its key}
        conversation_id: {type: string}
        seq: {type: integer, format: int64, description: The entry that it is about}
    HandoffEvent:
      allOf:
        - $ref: '#/components/schemas/LifecycleEvent'
        - type: object
          required: [type, action, author, handoff]
          properties:
            type: {type: string, enum: [handoff.changed, conversation.closed], description: A close sends both}
            action: {type: string}
            author: {$ref: '#/components/schemas/Author'}
            handoff: {$ref: '#/components/schemas/HandoffChange'}
    ConversationEvent:
      allOf:
        - $ref: '#/components/schemas/LifecycleEvent'
        - type: object
          required: [type]
          properties:
            type: {type: string, enum: [conversation.opened, message.created, conversation.rated]}
            party: {$ref: '#/components/schemas/Party'}
            author: {$ref: '#/components/schemas/Author'}
            text: {type: string}
            attachments: {type: array, description: Each url lasts 30 days, items: {$ref: '#/components/schemas/Attachment'}}
            choices: {type: array, items: {$ref: '#/components/schemas/Choice'}}
            sources: {type: array, items: {$ref: '#/components/schemas/Source'}}
            erased: {type: boolean, description: Its words were erased before this was sent}
            score: {type: integer, minimum: 1, maximum: 5}
            comment: {type: string}
            operator: {type: string, description: 'Who had answered, unless the agent did'}
    DeliveryEvent:
      allOf:
        - $ref: '#/components/schemas/LifecycleEvent'
        - type: object
          required: [type, delivery]
          properties:
            type: {type: string, enum: [delivery.failed]}
            delivery:
              type: object
              required: [id, state, error]
              properties:
                id: {type: string}
                state: {type: string, enum: [failed, uncertain]}
                error: {type: string}
    Notification:
      allOf:
        - $ref: '#/components/schemas/RaisedAlert'
        - type: object
          required: [type, link, repeat]
          properties:
            type: {type: string, enum: [alert]}
            link: {type: string, description: Where the console shows it}
            repeat: {type: integer, format: int64, description: '0 at first, and one more with each reminder'}
