paths:
  /v1/queues:
    get:
      operationId: countQueues
      summary: How many conversations need a person, are yours, or have a draft
      security: [{operator: []}]
      parameters:
        - {name: channel, in: query, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Queues'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/stats:
    get:
      operationId: getStats
      summary: Volume and waiting times of the conversations that began in the last days, in UTC
      security: [{operator: []}]
      parameters:
        - {name: days, in: query, schema: {type: integer, minimum: 1, maximum: 366, default: 14}}
        - {name: channel, in: query, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Stats'}}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Conversation:
      properties:
        preview:
          type: object
          nullable: true
          description: The start of the last message that the party wrote or received
          required: [role, text]
          properties:
            role: {type: string, enum: [party, agent, operator]}
            text: {type: string, maxLength: 160}
            file: {type: string, description: The first attachment of a message without text}
        drafts: {type: integer, format: int64}
        preview_seq: {type: integer, format: int64, description: The entry that preview is of}
        draft_seqs: {type: array, maxItems: 20, items: {type: integer, format: int64}, description: The entries of the oldest drafts}
        match: {$ref: '#/components/schemas/Match'}
    Match:
      type: object
      description: Why a search found the conversation
      required: [seq, snippet]
      properties:
        seq: {type: integer, format: int64, description: 'The entry that matched, or 0 for the party, key or title'}
        kind: {type: string}
        author: {$ref: '#/components/schemas/Author'}
        snippet:
          type: array
          items: {type: object, required: [text], properties: {text: {type: string}, hit: {type: boolean}}}
    Queues:
      type: object
      required: [requested, mine, drafts]
      properties:
        requested: {type: integer, format: int64}
        mine: {type: integer, format: int64}
        your_turn: {type: integer, format: int64, description: Those of mine whose party waits for you}
        dead_turns: {type: integer, description: "Conversations with a stranded turn, counted up to 1,000"}
        drafts: {type: integer, format: int64}
    Day:
      type: object
      required: [date, conversations, agent_alone, median_first_reply_ms, median_time_to_person_ms]
      properties:
        date: {type: string, format: date}
        conversations: {type: integer, format: int64}
        agent_alone: {type: integer, format: int64}
        median_first_reply_ms: {type: integer, format: int64, nullable: true}
        median_time_to_person_ms: {type: integer, format: int64, nullable: true}
    Stats:
      type: object
      required: [days, conversations, agent_alone, median_first_reply_ms, median_time_to_person_ms]
      properties:
        days: {type: array, items: {$ref: '#/components/schemas/Day'}}
        conversations: {type: integer, format: int64}
        agent_alone: {type: integer, format: int64}
        median_first_reply_ms: {type: integer, format: int64, nullable: true}
        median_time_to_person_ms: {type: integer, format: int64, nullable: true}
