paths:
  /v1/knowledge:
    get:
      operationId: listKnowledge
      summary: Each base, as this gateway has read it
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/BaseList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/knowledge/{id}/search:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: searchKnowledge
      summary: The passages that fit a question, best first, or none
      security: [{operator: []}, {session: []}, {turn: []}]
      parameters:
        - {name: q, in: query, required: true, description: 'The question, of which 4,000 characters are read', schema: {type: string}}
        - {name: context, in: query, description: What the question follows up on, schema: {type: string}}
        - {name: limit, in: query, description: No more than 50 are found, schema: {type: integer, minimum: 1, default: 10}}
        - {name: html, in: query, description: Gives each passage its Markdown as safe HTML, schema: {type: boolean}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PassageList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/knowledge/{id}/answers:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: listTaughtAnswers
      summary: A base's taught answers, newest first, at most 100 a page
      security: [{operator: []}, {session: []}]
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/cursor'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TaughtAnswerList'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: teachAnswer
      summary: Teach an answer. It replaces one to the very same question
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Lesson'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/TaughtAnswer'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/knowledge/{id}/answers/{answer}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {name: answer, in: path, required: true, schema: {type: string}}
    patch:
      operationId: rewordTaughtAnswer
      summary: Change a taught answer. A field that is left out stays
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Lesson'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TaughtAnswer'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteTaughtAnswer
      summary: Delete a taught answer
      security: [{operator: []}, {session: []}]
      responses:
        '204': {description: Deleted}
        default: {$ref: '#/components/responses/Problem'}
  /v1/gaps:
    get:
      operationId: listGaps
      summary: Questions that the knowledge had no answer for, like ones together, most asked first
      security: [{operator: []}, {session: []}]
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/cursor'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GapList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/gaps/{id}/dismiss:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: dismissGap
      summary: Take a gap off the list, until it is asked again
      security: [{operator: []}, {session: []}]
      responses:
        '204': {description: Dismissed}
        default: {$ref: '#/components/responses/Problem'}
  /knowledge/{id}/{path}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - {name: path, in: path, required: true, description: It may hold slashes, schema: {type: string}}
    get:
      operationId: getPublishedPage
      summary: A file of a base that has publish set, for anyone
      responses:
        '200': {description: OK, content: {text/html: {}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Skipped:
      type: object
      required: [path, reason]
      properties:
        path: {type: string}
        reason: {type: string}
    EmbeddingStatus:
      type: object
      required: [model, passages]
      properties:
        model: {type: string}
        passages: {type: integer, description: How many have their vector}
        error: {type: string, description: "The last call's. Searches go by words meanwhile"}
    Base:
      type: object
      required: [id, state, documents, passages, read_at, skipped, skipped_count]
      properties:
        id: {type: string}
        state: {type: string, enum: [reading, ready, failed], description: 'One that has failed keeps its last good reading, if it had one'}
        error: {type: string}
        documents: {type: integer}
        passages: {type: integer}
        read_at: {type: string, format: date-time, nullable: true, description: The last reading that did not fail}
        skipped: {type: array, maxItems: 200, items: {$ref: '#/components/schemas/Skipped'}}
        skipped_count: {type: integer}
        embeddings: {$ref: '#/components/schemas/EmbeddingStatus'}
    BaseList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Base'}}
        next_cursor: {type: string, nullable: true}
    Passage:
      type: object
      required: [path, title, heading, url, text, score]
      properties:
        path: {type: string, description: "From the configuration's folder; a page's address; or a taught answer's id"}
        title: {type: string}
        heading: {type: string}
        url: {type: string, description: Empty if it is published nowhere}
        text: {type: string, description: Markdown}
        html: {type: string}
        score: {type: number, description: It compares only within one search}
        taught: {type: boolean, description: 'An operator wrote it, and its title is the question'}
    PassageList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Passage'}}
        next_cursor: {type: string, nullable: true}
    GivenPassage:
      type: object
      required: [path, title, heading, url, text, used]
      properties:
        path: {type: string}
        title: {type: string}
        heading: {type: string}
        url: {type: string}
        text: {type: string, description: 'Its first 1,000 characters'}
        used: {type: boolean, description: The reply named it}
    Lesson:
      type: object
      properties:
        question: {type: string, maxLength: 500}
        answer: {type: string, maxLength: 10000, description: Markdown}
    TaughtAnswer:
      type: object
      required: [id, question, answer, author, updated_at]
      properties:
        id: {type: string}
        question: {type: string}
        answer: {type: string}
        author: {type: string, description: The operator who changed it last}
        updated_at: {type: string, format: date-time}
    TaughtAnswerList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/TaughtAnswer'}}
        next_cursor: {type: string, nullable: true}
    Asking:
      type: object
      required: [id, channel, seq, question, at]
      properties:
        id: {type: string, description: "The conversation's"}
        channel: {type: string}
        seq: {type: integer, format: int64}
        question: {type: string}
        at: {type: string, format: date-time}
        answer: {type: string, description: What a person then answered}
        answered_by: {type: string}
    Gap:
      type: object
      required: [id, question, count, last_asked_at, conversations]
      properties:
        id: {type: string}
        question: {type: string, description: As it was first asked}
        count: {type: integer}
        last_asked_at: {type: string, format: date-time}
        answer: {type: string, description: The latest that a person gave in conversations}
        conversations: {type: array, maxItems: 5, description: The latest askings, items: {$ref: '#/components/schemas/Asking'}}
    GapList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Gap'}}
        next_cursor: {type: string, nullable: true}
    Turn:
      properties:
        passages: {type: array, description: What its agent was given from the knowledge, items: {$ref: '#/components/schemas/GivenPassage'}}
    AgentTurn:
      properties:
        passages: {type: array, description: 'For an agent with knowledge: what fits, best first', items: {$ref: '#/components/schemas/Passage'}}
        rehearsal: {type: boolean, description: 'A past turn, tried again. Its reply goes to nobody, and nothing should be done for it'}
    Reply:
      properties:
        gap: {type: boolean, description: The knowledge had no answer}
