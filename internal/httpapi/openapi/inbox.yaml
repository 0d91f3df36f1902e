paths:
  /v1/inbox:
    get:
      operationId: listAlerts
      summary: Your alerts, newest first
      security: [{operator: []}]
      parameters:
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AlertList'}}}}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    AlertPayload:
      type: object
      required: [channel]
      properties:
        channel: {type: string}
        conversation_id: {type: string}
    Alert:
      type: object
      required: [id, kind, severity, subject, body, payload, count, created_at, updated_at]
      properties:
        id: {type: string}
        kind: {type: string}
        severity: {type: string, enum: [info, warning, urgent, critical]}
        subject: {type: string}
        body: {type: string}
        payload: {$ref: '#/components/schemas/AlertPayload'}
        count: {type: integer, format: int64}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    AlertList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Alert'}}
        next_cursor: {type: string, nullable: true}
