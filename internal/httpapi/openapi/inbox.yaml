paths:
  /v1/inbox:
    get:
      operationId: listAlerts
      summary: Your alerts, newest first
      security: [{operator: []}]
      parameters:
        - {name: severity_min, in: query, schema: {type: string, enum: [info, warning, urgent, critical]}}
        - {name: kind, in: query, schema: {type: string}}
        - {name: unread, in: query, schema: {type: boolean}}
        - {name: archived, in: query, schema: {type: boolean, default: false}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AlertList'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: raiseAlert
      summary: Raise an alert for exactly one of an operator and a role
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AlertRequest'}}}}
      responses:
        '200': {description: The source event had made this alert already, content: {application/json: {schema: {$ref: '#/components/schemas/RaisedAlert'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/RaisedAlert'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/count:
    get:
      operationId: countAlerts
      summary: How many of your alerts are neither read nor archived
      security: [{operator: []}]
      parameters:
        - {name: severity_min, in: query, schema: {type: string, enum: [info, warning, urgent, critical]}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/UnreadCount'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/metrics:
    get:
      operationId: alertMetrics
      summary: Totals of your alerts
      security: [{operator: []}]
      parameters:
        - {name: kind, in: query, schema: {type: string}}
        - {name: from, in: query, schema: {type: string, format: date-time}}
        - {name: to, in: query, schema: {type: string, format: date-time}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AlertMetrics'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/archive:
    post:
      operationId: archiveAlerts
      summary: Archive all of these alerts, or none
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AlertIDs'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ArchivedCount'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/{id}:
    get:
      operationId: getAlert
      summary: One of your alerts
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Alert'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/{id}/read:
    post:
      operationId: readAlert
      summary: Mark it read
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Alert'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/{id}/unread:
    post:
      operationId: unreadAlert
      summary: Mark it unread, and bring it back from the archive
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Alert'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/inbox/{id}/archive:
    post:
      operationId: archiveAlert
      summary: Archive it
      security: [{operator: []}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Alert'}}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    AlertRequest:
      type: object
      required: [subject]
      properties:
        operator: {type: string}
        role: {type: string}
        kind: {type: string, default: custom, maxLength: 64}
        severity: {type: string, enum: [info, warning, urgent, critical], default: info}
        subject: {type: string, maxLength: 200}
        body: {type: string, maxLength: 4000}
        payload: {type: object, description: At most 16 KiB}
        source_event_id: {type: string, maxLength: 200}
    RaisedAlert:
      type: object
      required: [id, kind, severity, subject, body, payload, source_event_id, raised_by, count, created_at, updated_at]
      properties:
        id: {type: string}
        kind: {type: string}
        severity: {type: string, enum: [info, warning, urgent, critical]}
        subject: {type: string}
        body: {type: string}
        payload: {type: object, description: "The raiser's own. The gateway's holds channel and, if it is about one, conversation_id"}
        source_event_id: {type: string, nullable: true}
        raised_by: {type: string, nullable: true}
        count: {type: integer, format: int64}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time, description: When the trouble that it tells of was mended}
        words: {type: string, description: "The party's latest words as they are now, if it is about one conversation"}
        thread_url: {type: string, description: Where that conversation is on its platform}
    Alert:
      type: object
      required: [id, kind, severity, subject, body, payload, source_event_id, raised_by, count, created_at, updated_at, read_at, archived_at]
      properties:
        id: {type: string}
        kind: {type: string}
        severity: {type: string, enum: [info, warning, urgent, critical]}
        subject: {type: string}
        body: {type: string}
        payload: {type: object, description: "The raiser's own. The gateway's holds channel and, if it is about one, conversation_id"}
        source_event_id: {type: string, nullable: true}
        raised_by: {type: string, nullable: true}
        count: {type: integer, format: int64}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time, description: When the trouble that it tells of was mended}
        words: {type: string, description: "The party's latest words as they are now, if it is about one conversation"}
        thread_url: {type: string, description: Where that conversation is on its platform}
        read_at: {type: string, format: date-time, nullable: true}
        archived_at: {type: string, format: date-time, nullable: true}
    AlertList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Alert'}}
        next_cursor: {type: string, nullable: true}
    AlertIDs:
      type: object
      required: [ids]
      properties:
        ids: {type: array, minItems: 1, maxItems: 500, items: {type: string}}
    ArchivedCount:
      type: object
      required: [archived]
      properties:
        archived: {type: integer}
    UnreadCount:
      type: object
      required: [unread]
      properties:
        unread: {type: integer, format: int64}
    AlertMetrics:
      type: object
      required: [total, by_kind, by_severity, by_state, median_time_to_read_ms]
      properties:
        total: {type: integer, format: int64}
        by_kind: {type: object, additionalProperties: {type: integer, format: int64}}
        by_severity: {type: object, additionalProperties: {type: integer, format: int64}}
        by_state: {type: object, additionalProperties: {type: integer, format: int64}}
        median_time_to_read_ms: {type: integer, format: int64, nullable: true}
