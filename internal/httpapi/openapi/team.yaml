paths:
  /v1/conversations:
    post:
      operationId: writeFirst
      summary: Write to someone who has not written, and hold the conversation
      description: A channel that cannot address anyone answers 422 cannot_address.
      security: &operator [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/FirstMessage'}}}}
      responses:
        '201': &conversation {description: The conversation, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        '200': {description: This id was sent before, content: {application/json: {schema: {$ref: '#/components/schemas/Conversation'}}}}
        default: &problem {$ref: '#/components/responses/Problem'}
  /v1/conversations/bulk:
    post:
      operationId: actOnConversations
      summary: Assign, tag, untag, snooze or close up to 500 conversations, each with its own outcome
      security: *operator
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/BulkAction'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Settlements'}}}}
        default: *problem
  /v1/conversations/{id}/assign:
    parameters: [&id {name: id, in: path, required: true, schema: {type: string}}]
    post:
      operationId: assign
      summary: Say who should come. The handoff stays as it is
      security: *operator
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [operator], properties: {operator: {type: string, nullable: true}}}}}
      responses: &changed {'200': *conversation, default: *problem}
  /v1/conversations/{id}/snooze:
    parameters: [*id]
    post:
      operationId: snooze
      summary: Keep a conversation out of the queues and reminders until a time, or until the party writes
      security: *operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [until]
              properties:
                until: &until {type: string, format: date-time, nullable: true, description: Within a year. Null ends the snooze}
                expected_seq: {type: integer, format: int64, description: Refuse if the party has written after this entry}
                expected_version: {type: integer, format: int64}
      responses: *changed
  /v1/conversations/{id}/tags/{tag}:
    parameters: [*id, {name: tag, in: path, required: true, schema: {type: string, maxLength: 50}}]
    put: {operationId: addTag, summary: Tag a conversation, security: *operator, responses: *changed}
    delete: {operationId: removeTag, summary: Take a tag off, security: *operator, responses: *changed}
  /v1/conversations/{id}/presence:
    parameters: [*id]
    put:
      operationId: showPresence
      summary: Show colleagues that you have it open for 45 s, or that you type for 10 s
      security: *operator
      requestBody: {content: {application/json: {schema: {type: object, properties: {typing: {type: boolean}}}}}}
      responses: &noted {'204': {description: Noted}, default: *problem}
    delete: {operationId: endPresence, summary: Show that you have left it, security: *operator, responses: *noted}
  /v1/away:
    put: {operationId: goAway, summary: Take no share of the requests, security: *operator, responses: *noted}
    delete: {operationId: comeBack, summary: Take a share of the requests again, security: *operator, responses: *noted}
  /v1/team:
    get:
      operationId: listTeam
      summary: The operators of your channels
      security: *operator
      parameters: [&channel {name: channel, in: query, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ColleagueList'}}}}
        default: *problem
  /v1/tags:
    get:
      operationId: listTags
      summary: The tags in use, up to 500 of each channel
      security: *operator
      parameters: [*channel]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TagList'}}}}
        default: *problem
  /v1/stats/comparison:
    get:
      operationId: compareAnswers
      summary: The agent beside people over the last days, in UTC
      security: *operator
      parameters:
        - {name: by, in: query, schema: {type: string, enum: [channel, tag, operator], default: channel}}
        - {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 366, default: 14}}
        - *channel
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Comparison'}}}}
        default: *problem
  /widget/{channel}/rating:
    parameters: [{$ref: '#/components/parameters/widget'}]
    post:
      operationId: rateConversation
      summary: Rate a closed conversation, which stays closed
      description: Taken while the status has takes_rating. A later rating replaces the score.
      security: [{visitor: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [score]
              properties:
                score: &score {type: integer, minimum: 1, maximum: 5}
                comment: {type: string, maxLength: 2000}
      responses: *noted
components:
  schemas:
    Conversation:
      properties:
        contact_id: {type: string, nullable: true}
        contact_name: {type: string, description: The name that the team has given the contact}
        holder_name: {type: string, description: 'The name of the person who holds it, as it was when they took over'}
        assignee: {type: string, nullable: true}
        tags: {type: array, maxItems: 20, items: {type: string}}
        snoozed_until: {type: string, format: date-time, nullable: true}
        score: *score
        viewers:
          type: array
          description: The colleagues who have it open. Only a GET of one conversation has them
          items:
            type: object
            required: [id, name, typing]
            properties: {id: {type: string}, name: {type: string}, typing: {type: boolean}}
    Entry:
      properties:
        via: {type: string, description: The bridge in whose thread an operator wrote it}
        mentions: {type: array, items: {type: string}, description: The colleagues whom a note has alerted}
        assignee: {type: string, description: 'With the action assign, unless it was to nobody'}
        tag: {type: string, description: With the actions tag and untag}
        until: {type: string, format: date-time, description: With the action snooze}
        score: *score
    Queues:
      properties:
        assigned: {type: integer, format: int64, description: Those that are open and assigned to you}
        snoozed: {type: integer, format: int64, description: These count in no other queue}
    Channel:
      properties:
        addressing: {type: string, description: 'What a first message''s to must be, if the channel can write first'}
    Reply:
      properties:
        tags: {type: array, items: {type: string, maxLength: 50}, description: They are added to the conversation}
    VisitorStatus:
      properties:
        takes_rating: {type: boolean, description: The visitor may now rate the conversation}
        score: *score
    FirstMessage:
      type: object
      required: [channel, to]
      description: It needs a text or a file
      properties:
        id: {oneOf: [{type: string}, {type: number}], description: It makes a repeat harmless}
        channel: {type: string}
        to: {oneOf: [{type: string}, {type: number}], description: As the channel's addressing says}
        party_id: {oneOf: [{type: string}, {type: number}], description: 'On a webhook channel, the party.id of their events. By default it is the key'}
        title: {type: string, description: A mail's subject}
        text: {type: string}
        attachments: {type: array, maxItems: 5, items: {$ref: '#/components/schemas/Upload'}}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
        confirm: {type: boolean, description: Take over even if a colleague holds the conversation that they have there}
    BulkAction:
      type: object
      required: [ids, action]
      properties:
        ids: {type: array, minItems: 1, maxItems: 500, items: {type: string}}
        action: {type: string, enum: [assign, tag, untag, snooze, close]}
        operator: {type: string, nullable: true}
        tag: {type: string}
        until: *until
        expected_seqs:
          type: object
          description: The last entry that you saw, by id. One whose party has written since is not closed or snoozed
          additionalProperties: {type: integer, format: int64}
    ColleagueList:
      type: object
      required: [items, next_cursor]
      properties:
        next_cursor: &cursor {type: string, nullable: true}
        items:
          type: array
          items:
            type: object
            required: [id, name, away, read_only, channels]
            properties:
              id: {type: string}
              name: {type: string}
              away: {type: boolean}
              read_only: {type: boolean}
              channels: {type: array, items: {type: string}, description: Those that they share with you}
    TagList:
      type: object
      required: [items, next_cursor]
      properties:
        next_cursor: *cursor
        items: {type: array, items: {type: object, required: [name], properties: {name: {type: string}}}}
    SideRecord:
      type: object
      required: [conversations, median_first_reply_ms, median_time_to_person_ms, ratings, mean_score]
      properties:
        conversations: {type: integer, format: int64, description: Those that began in the period and have had a reply}
        median_first_reply_ms: {type: integer, format: int64, nullable: true}
        median_time_to_person_ms: {type: integer, format: int64, nullable: true}
        ratings: {type: integer, format: int64, description: Those that were given in the period}
        mean_score: {type: number, nullable: true}
    Sides:
      type: object
      required: [agent, people]
      properties:
        key: {type: string, description: 'A channel, a tag or an operator''s id'}
        agent: {$ref: '#/components/schemas/SideRecord'}
        people: {$ref: '#/components/schemas/SideRecord'}
    Comparison:
      type: object
      required: [total, items]
      properties:
        total: {$ref: '#/components/schemas/Sides'}
        items: {type: array, items: {$ref: '#/components/schemas/Sides'}}
