paths:
  /console:
    get:
      operationId: getConsole
      summary: The operator console's page
      responses:
        '200': {description: OK, content: {text/html: {}}}
        '304': {description: Not Modified}
        default: {$ref: '#/components/responses/Problem'}
  /console/assets/{name}:
    get:
      operationId: getConsoleAsset
      summary: One of the console's scripts, style sheets or pictures
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {'*/*': {}}}
        '304': {description: Not Modified}
        default: {$ref: '#/components/responses/Problem'}
  /console/assets/{folder}/{name}:
    get:
      operationId: getConsoleAssetInFolder
      summary: One of the console's scripts, style sheets or pictures that lies in a folder
      parameters:
        - {name: folder, in: path, required: true, schema: {type: string}}
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200': {description: OK, content: {'*/*': {}}}
        '304': {description: Not Modified}
        default: {$ref: '#/components/responses/Problem'}
  /v1/session:
    get:
      operationId: getSession
      summary: Who you are, and your team
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: signIn
      summary: Trade a token, a one-time link, a login and password, or an invitation and a new password for a session cookie
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Credentials'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: signOut
      summary: End the cookie's session
      security: [{session: []}]
      responses:
        '204': {description: Ended}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sign-in-links:
    post:
      operationId: createSignInLink
      summary: A link that signs you in to the console, once. A session cookie cannot ask for one
      security: [{operator: []}]
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/SignInLink'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/stream:
    get:
      operationId: watchChanges
      summary: Server-sent events without data. "changed" comes first and then whenever there is something to read again; "heartbeat" after 15 quiet seconds
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {text/event-stream: {}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/saved-replies:
    get:
      operationId: listSavedReplies
      summary: The team's saved replies, by title, all on one page
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SavedReplyList'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: addSavedReply
      summary: Save a reply for the team
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Wording'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/SavedReply'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/saved-replies/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    put:
      operationId: rewordSavedReply
      summary: Change a saved reply (its author or an owner)
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Wording'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SavedReply'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: deleteSavedReply
      summary: Delete a saved reply (its author or an owner)
      security: [{operator: []}, {session: []}]
      responses:
        '204': {description: Deleted}
        default: {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    session:
      type: apiKey
      in: cookie
      name: gateway_session
      description: The console's cookie, which stands in for an operator's token on its own origin. Under https its name has the prefix __Host-
  schemas:
    EntryDelivery:
      properties:
        reason: {type: string, description: 'The last error of one that has not arrived, or why it was withdrawn'}
        fenced: {type: boolean, description: 'The fence withdrew it, so an operator may approve it as their own reply'}
    Credentials:
      type: object
      properties:
        token: {type: string}
        link: {type: string, description: 'What follows #link= in a sign-in link'}
    TeamMember:
      type: object
      required: [id, name]
      properties:
        id: {type: string}
        name: {type: string}
    Session:
      type: object
      required: [operator, roles, team, public_url]
      properties:
        operator: {$ref: '#/components/schemas/TeamMember'}
        roles: {type: array, items: {type: string}}
        team: {type: array, items: {$ref: '#/components/schemas/TeamMember'}}
        public_url: {type: string}
    SignInLink:
      type: object
      required: [url, expires_at]
      properties:
        url: {type: string}
        expires_at: {type: string, format: date-time}
    Wording:
      type: object
      required: [title, text]
      properties:
        title: {type: string, minLength: 1, maxLength: 80}
        text: {type: string, minLength: 1, maxLength: 10000}
    SavedReply:
      type: object
      required: [id, title, text, author]
      properties:
        id: {type: string}
        title: {type: string}
        text: {type: string}
        author: {type: string}
    SavedReplyList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/SavedReply'}}
        next_cursor: {type: string, nullable: true}
