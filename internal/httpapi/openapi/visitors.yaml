paths:
  /widget.js:
    get:
      operationId: getWidgetLoader
      summary: The script that a site embeds
      security: []
      responses:
        '200': {description: JavaScript}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Problem'}
  /widget-assets/{version}/{name}:
    get:
      operationId: getVersionedWidgetAsset
      summary: A script or style sheet of the chat, which a browser may keep
      security: []
      parameters:
        - {name: version, in: path, required: true, schema: {type: string}}
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: The file}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Problem'}
  /widget-assets/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getWidgetAsset
      summary: A script or style sheet of the widget
      security: []
      responses:
        '200': {description: JavaScript or CSS}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/frame:
    parameters: [{$ref: '#/components/parameters/widget'}]
    get:
      operationId: getWidgetFrame
      summary: The chat, for the channel's origins to frame
      security: []
      responses:
        '200': {description: HTML}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/demo:
    parameters: [{$ref: '#/components/parameters/widget'}]
    get:
      operationId: getWidgetDemo
      summary: A page with the widget, if the channel has demo set
      security: []
      responses:
        '200': {description: HTML}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/config:
    parameters: [{$ref: '#/components/parameters/widget'}]
    get:
      operationId: getWidgetLook
      summary: How the widget looks, and its words
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/WidgetLook'}}}}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/visitors:
    parameters: [{$ref: '#/components/parameters/widget'}]
    post:
      operationId: createVisitor
      summary: A token for a new visitor, or for the user that an identity names
      security: []
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/VisitorRequest'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/VisitorPass'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/messages:
    parameters: [{$ref: '#/components/parameters/widget'}]
    get:
      operationId: listVisitorMessages
      summary: What the visitor may see of their conversation, oldest first
      security: [{visitor: []}]
      parameters:
        - {name: after, in: query, description: The seq of the last item that you have, schema: {type: integer, format: int64, minimum: 0}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
        - {name: wait, in: query, description: 'How long to wait for an item, up to 1m', schema: {type: string, example: 25s}}
        - {name: status, in: query, description: The tag of the status that you know. Any other status also ends the wait., schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/VisitorUpdate'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: sendVisitorMessage
      summary: Write as the visitor
      security: [{visitor: []}]
      parameters:
        - name: whole
          in: query
          description: A form that breaks off stores nothing and gets 408, so it can be sent again under the same id.
          schema: {type: boolean}
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/VisitorMessage'}}
          multipart/form-data:
            schema:
              type: object
              description: Without whole, an id and a text before the files arrive even if a file breaks off.
              properties:
                id: {type: string}
                text: {type: string}
                page: {type: string}
                missing: {type: array, maxItems: 5, items: {type: string}}
                file: {type: array, maxItems: 5, description: 10 MiB in all, items: {type: string, format: binary}}
      responses:
        '202': {description: Stored, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        '200': {description: Seen before, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/stream:
    parameters: [{$ref: '#/components/parameters/widget'}]
    get:
      operationId: streamVisitorMessages
      summary: The same items as server-sent events
      security: [{visitor: []}]
      parameters:
        - {name: after, in: query, description: The seq of the last item that you have, schema: {type: integer, format: int64, minimum: 0}}
        - {name: previews, in: query, description: 'Adds events named preview, with the text and html of the answer so far. An empty text takes it away', schema: {type: boolean}}
        - {name: Last-Event-ID, in: header, description: Overrides after, schema: {type: string}}
      responses:
        '200':
          description: Each unnamed event is a VisitorItem, with its seq as id. A VisitorStatus, named status, follows each run of them.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/handoff:
    parameters: [{$ref: '#/components/parameters/widget'}]
    post:
      operationId: askForPerson
      summary: Ask for a person. The text, if any, is the reason.
      security: [{visitor: []}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/VisitorMessage'}}}}
      responses:
        '202': {description: Stored, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        '200': {description: Seen before, content: {application/json: {schema: {$ref: '#/components/schemas/Receipt'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/email:
    parameters: [{$ref: '#/components/parameters/widget'}]
    post:
      operationId: leaveVisitorAddress
      summary: Have operators' replies that the visitor does not see mailed to an address
      description: Taken while the status has takes_email. A conversation takes three addresses, each in place of the last.
      security: [{visitor: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [address], properties: {address: {type: string}}}}}
      responses:
        '204': {description: Stored}
        default: {$ref: '#/components/responses/Problem'}
  /widget/{channel}/seen:
    parameters: [{$ref: '#/components/parameters/widget'}]
    post:
      operationId: markVisitorSeen
      summary: Say that the visitor has seen the items up to a seq, so that they count as read and are not mailed
      security: [{visitor: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [seq], properties: {seq: {type: integer, format: int64}}}}}
      responses:
        '204': {description: Noted}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    visitor: {type: http, scheme: bearer, description: A visitor's token}
  parameters:
    widget: {name: channel, in: path, required: true, description: The id of a widget channel, schema: {type: string}}
  schemas:
    VisitorRequest:
      type: object
      properties:
        identity: {type: string, description: 'An HS256 JWT with sub and exp, and optionally name, email and metadata'}
    VisitorPass:
      type: object
      required: [token, visitor_id]
      properties:
        token: {type: string}
        visitor_id: {type: string}
        expires_at: {type: string, format: date-time}
    VisitorMessage:
      type: object
      properties:
        id: {type: string, description: The visitor's own. A repeat is harmless.}
        text: {type: string}
        page: {type: string, description: The address of the page that the visitor is on}
        choice: {$ref: '#/components/schemas/Press'}
        missing:
          type: array
          maxItems: 5
          description: The names of files that could not be sent. Each becomes an attachment with an error.
          items: {type: string}
    VisitorAuthor:
      type: object
      required: [role, name]
      properties:
        role: {type: string, enum: [party, agent, operator, system]}
        name: {type: string}
    VisitorItem:
      type: object
      required: [seq, author, text, at]
      properties:
        seq: {type: integer, format: int64}
        id: {type: string, description: The id under which the visitor sent it}
        author: {$ref: '#/components/schemas/VisitorAuthor'}
        text: {type: string}
        html: {type: string, description: A reply's Markdown as safe HTML}
        at: {type: string, format: date-time}
        attachments: {type: array, items: {$ref: '#/components/schemas/Attachment'}}
        choices: {type: array, maxItems: 10, items: {$ref: '#/components/schemas/Choice'}}
        sources: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/Source'}}
        choice: {$ref: '#/components/schemas/Press'}
        erased: {type: boolean, description: An owner has removed its words and files}
    VisitorStatus:
      type: object
      required: [handoff, typing, tag]
      properties:
        conversation_id: {type: string, description: 'If it changes the history was erased, so read again from 0'}
        handoff: {type: string, enum: [agent, requested, person]}
        operator: {type: string, description: The name of the person who holds the conversation}
        typing: {type: boolean}
        closed: {type: boolean, description: An operator has ended the conversation. A message opens it again.}
        seen: {type: integer, format: int64, description: 'The seq up to which the visitor has read, on any browser'}
        erasures: {type: integer, description: 'When it grows an item may have been erased, so read again from 0'}
        takes_email: {type: boolean, description: The visitor may now leave an address}
        email: {type: string, description: The address that the visitor left}
        tag: {type: string}
    VisitorUpdate:
      type: object
      required: [items, next_cursor, status]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/VisitorItem'}}
        next_cursor: {type: string, nullable: true}
        status: {$ref: '#/components/schemas/VisitorStatus'}
    WidgetLook:
      type: object
      required: [title, greeting_html, color, on_color, position, theme, language, direction, strings]
      properties:
        title: {type: string}
        greeting_html: {type: string}
        suggestions: {type: array, items: {type: string}}
        color: {type: string}
        on_color: {type: string}
        position: {type: string, enum: [left, right]}
        theme: {type: string, enum: [auto, light, dark]}
        language: {type: string}
        direction: {type: string, enum: [ltr, rtl]}
        strings: {type: object, additionalProperties: {type: string}}
        require_identity: {type: boolean}
        max_chars: {type: integer, format: int64}
        max_files: {type: integer}
        max_file_bytes: {type: integer}
