paths:
  /v1/operators:
    get:
      operationId: listOperators
      summary: Every operator, configured or stored, by id, all on one page (owner)
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorList'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: inviteOperator
      summary: Store an operator. The answer has their invitation, which is not shown again (owner)
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Newcomer'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorAccount'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/operators/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    patch:
      operationId: changeOperator
      summary: Change the given fields of a stored operator. Null sets a field's default (owner)
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorFields'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorAccount'}}}}
        default: {$ref: '#/components/responses/Problem'}
    delete:
      operationId: removeOperator
      summary: Remove a stored operator. What they hold becomes a request (owner)
      security: [{operator: []}, {session: []}]
      responses:
        '204': {description: Done}
        default: {$ref: '#/components/responses/Problem'}
  /v1/operators/{id}/invitation:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: reinviteOperator
      summary: Issue a new invitation. It ends their sessions, password, single sign-on and earlier link (owner)
      security: [{operator: []}, {session: []}]
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorAccount'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/account-changes:
    get:
      operationId: listAccountChanges
      summary: The record of changes to accounts, newest first (owner)
      security: [{operator: []}, {session: []}]
      parameters:
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AccountChangeList'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/account:
    get:
      operationId: getAccount
      summary: Your own account
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorAccount'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/account/password:
    put:
      operationId: changePassword
      summary: Change your password, which ends your other sessions
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/PasswordChange'}}}}
      responses:
        '204': {description: Done}
        default: {$ref: '#/components/responses/Problem'}
  /v1/account/tokens:
    get:
      operationId: listTokens
      summary: Your API tokens, newest first, all on one page
      security: [{operator: []}, {session: []}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/APITokenList'}}}}
        default: {$ref: '#/components/responses/Problem'}
    post:
      operationId: makeToken
      summary: Make a token with your rights. It is not shown again
      security: [{operator: []}, {session: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/APITokenName'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/APIToken'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/account/tokens/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    delete:
      operationId: revokeToken
      summary: Revoke a token of yours, with the sessions made from it
      security: [{operator: []}, {session: []}]
      responses:
        '204': {description: Done}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sign-in-methods:
    get:
      operationId: getSignInMethods
      summary: What the sign-in page should offer beside a token
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SignInMethods'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/invitation:
    post:
      operationId: readInvitation
      summary: Whom an invitation is for. This does not spend it
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/InvitationSecret'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TeamMember'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sso:
    post:
      operationId: beginSingleSignOn
      summary: Set the cookie of an attempt, and return the provider's address for the browser
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/InvitationSecret'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ProviderAddress'}}}}
        default: {$ref: '#/components/responses/Problem'}
  /v1/sso/callback:
    get:
      operationId: endSingleSignOn
      summary: Where the provider sends the browser back to
      parameters:
        - {name: code, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string}}
        - {name: error, in: query, schema: {type: string}}
      responses:
        '302': {description: 'To the console, with a session cookie if the person is an operator'}
        default: {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Credentials:
      properties:
        login: {type: string, description: 'An id or an email, with password'}
        invitation: {type: string, description: 'What follows #invitation= in a link, with the password to set'}
        password: {type: string, format: password}
    Session:
      properties:
        read_only: {type: boolean}
    OperatorFields:
      type: object
      properties:
        name: {type: string, nullable: true, maxLength: 80, description: The default is the id}
        email: {type: string, nullable: true, description: 'Another name to sign in by, and how single sign-on first knows them'}
        roles: {type: array, nullable: true, maxItems: 20, items: {type: string}}
        channels: {type: array, nullable: true, items: {type: string}, description: 'Null is all, and [] is none'}
        read_only: {type: boolean, nullable: true}
        accounts: {type: object, nullable: true, additionalProperties: {type: string}, description: User ids by kind of channel}
    Newcomer:
      type: object
      required: [id]
      properties:
        id: {type: string, pattern: '^[a-z0-9][a-z0-9_-]{0,63}$'}
        name: {type: string, nullable: true, maxLength: 80, description: The default is the id}
        email: {type: string, nullable: true, description: 'Another name to sign in by, and how single sign-on first knows them'}
        roles: {type: array, nullable: true, maxItems: 20, items: {type: string}}
        channels: {type: array, nullable: true, items: {type: string}, description: 'Null is all, and [] is none'}
        read_only: {type: boolean, nullable: true}
        accounts: {type: object, nullable: true, additionalProperties: {type: string}, description: User ids by kind of channel}
    OperatorAccount:
      type: object
      required: [id, name, email, roles, channels, read_only, accounts, configured, has_password, has_identity, hides_stored, invited_until]
      properties:
        id: {type: string}
        name: {type: string}
        email: {type: string}
        roles: {type: array, items: {type: string}}
        channels: {type: array, nullable: true, items: {type: string}, description: Null is all}
        read_only: {type: boolean}
        accounts: {type: object, additionalProperties: {type: string}}
        configured: {type: boolean, description: 'They are in the configuration, and cannot be changed here'}
        has_password: {type: boolean}
        has_identity: {type: boolean, description: They have used single sign-on}
        hides_stored: {type: boolean, description: 'A stored operator has the id of this configured one, and DELETE removes that'}
        invited_until: {type: string, format: date-time, nullable: true, description: When their unused invitation expires}
        invitation: {type: string, description: 'The link, only in the answer that issues it'}
    OperatorList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/OperatorAccount'}}
        next_cursor: {type: string, nullable: true}
    AccountChange:
      type: object
      required: [id, at, by, operator, action, detail]
      properties:
        id: {type: string}
        at: {type: string, format: date-time}
        by: {type: string}
        operator: {type: string}
        action:
          type: string
          enum: [invited, reinvited, changed, removed, password_set, password_changed, identity_linked, token_made, token_revoked, away, back]
        detail: {type: string, description: For people to read}
    AccountChangeList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/AccountChange'}}
        next_cursor: {type: string, nullable: true}
    PasswordChange:
      type: object
      required: [current, password]
      properties:
        current: {type: string, format: password}
        password: {type: string, format: password, minLength: 12, maxLength: 256}
    APITokenName:
      type: object
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 80}
    APIToken:
      type: object
      required: [id, name, created_at, used_at]
      properties:
        id: {type: string}
        name: {type: string}
        created_at: {type: string, format: date-time}
        used_at: {type: string, format: date-time, nullable: true, description: 'Its last use, to within an hour'}
        token: {type: string, description: Only in the answer that makes it}
    APITokenList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/APIToken'}}
        next_cursor: {type: string, nullable: true}
    SignInMethods:
      type: object
      required: [password, sso]
      properties:
        password: {type: boolean, description: Someone has been invited}
        sso: {type: boolean}
    InvitationSecret:
      type: object
      properties:
        invitation: {type: string, description: 'What follows #invitation= in a link'}
    ProviderAddress:
      type: object
      required: [url]
      properties:
        url: {type: string}
