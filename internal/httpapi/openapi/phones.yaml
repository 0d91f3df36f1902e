paths:
  /hooks/{channel}:
    get:
      operationId: answerHandshake
      summary: The test by which a platform registers the address. Other kinds of channel answer 405
      parameters:
        - {name: channel, in: path, required: true, schema: {type: string}}
        - {name: hub.mode, in: query, schema: {type: string}}
        - {name: hub.verify_token, in: query, schema: {type: string}}
        - {name: hub.challenge, in: query, schema: {type: string}}
      responses:
        '200': {description: The challenge, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      responses:
        '200': {content: {text/xml: {}}} # the empty answer that Twilio wants
components:
  schemas:
    Conversation:
      properties:
        opted_out_at: {type: string, format: date-time, description: Set while the party has opted out}
        window:
          type: object
          description: Set on a channel that takes replies only for a time after the party's last message
          required: [ends_at, invites]
          properties:
            ends_at: {type: string, format: date-time, nullable: true, description: Null until the party has written}
            invites: {type: boolean, description: 'A later reply waits while the party is invited, and is not refused'}
    Delivery:
      properties: &reported
        delivered_at: {type: string, format: date-time, description: Where the platform reports it}
        read_at: {type: string, format: date-time, description: Where the platform reports it}
    EntryDelivery:
      properties: *reported
    AgentConversation:
      properties:
        carries:
          type: object
          description: Set on a channel that carries little, or where each message is paid for
          required: [markup, buttons, billed_chars, advice]
          properties:
            markup: {type: string, enum: [none, basic]}
            buttons: {type: boolean, description: Otherwise choices are a numbered list}
            billed_chars: {type: integer, description: How many characters are paid for at a time}
            advice: {type: string, description: 'The same in words, for a prompt'}
