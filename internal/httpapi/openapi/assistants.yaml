paths:
  /mcp:
    post:
      operationId: callMCP
      summary: One JSON-RPC message of the Model Context Protocol, under an operator's bearer token
      security: [{operator: []}]
      requestBody: {required: true, content: {application/json: {schema: {type: object}}}}
      responses:
        '200': {description: The answer, content: {application/json: {schema: {type: object}}}}
        '202': {description: A notification was taken}
        '400': {description: The message breaks the protocol}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Entry:
      properties:
        tool:
          type: object
          description: Marks a note that holds a tool call's arguments or, with `of`, its result
          required: [name, epoch]
          properties:
            name: {type: string}
            changes: {type: boolean, description: The tool is not marked as read-only}
            epoch: {type: integer, format: int64, description: That of the attempt which called it}
            failed: {type: boolean}
