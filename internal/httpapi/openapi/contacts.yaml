paths:
  /v1/contacts:
    get:
      operationId: listContacts
      summary: Contacts, by when their latest conversation began, newest first
      security: &operator [{operator: []}]
      parameters:
        - {name: q, in: query, description: 'Each word must begin a word of a name, id, address or attribute', schema: {type: string}}
        - {name: channel, in: query, schema: {type: string}}
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/cursor'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ContactList'}}}}
        default: &problem {$ref: '#/components/responses/Problem'}
  /v1/contacts/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getContact
      summary: One contact, or the one that it was merged into
      security: *operator
      responses: &contact
        '200': {description: The contact, content: {application/json: {schema: {$ref: '#/components/schemas/Contact'}}}}
        default: *problem
    patch:
      operationId: editContact
      summary: Name a contact, and set or remove attributes
      security: *operator
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string, maxLength: 200, description: An empty one lets the party's own stand}
                attributes: {type: object, additionalProperties: true, description: 'Null removes one, and those not named stay'}
      responses: *contact
    delete:
      operationId: forgetContact
      summary: Forget a contact's conversations, and erase what they wrote in others' (owner)
      security: *operator
      responses:
        '204': {description: No Content}
        default: *problem
  /v1/contacts/{id}/merge:
    parameters: [*id]
    post:
      operationId: mergeContacts
      summary: Take in another contact's parties
      security: *operator
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [with], properties: {with: {type: string}}}}}
      responses: *contact
  /v1/contacts/{id}/split:
    parameters: [*id]
    post:
      operationId: splitContact
      summary: Give a party a contact of its own, which is the answer
      security: *operator
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [channel, party_id], properties: {channel: {type: string}, party_id: {type: string}}}
      responses: *contact
  /v1/contacts/{id}/export:
    parameters: [*id]
    get:
      operationId: exportContact
      summary: All that is held of a contact, files included (owner)
      security: *operator
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ContactExport'}}}}
        default: *problem
components:
  schemas:
    AgentTurn:
      properties:
        contact:
          type: object
          description: Only for a verified party who wrote all of the turn's messages
          required: [id, name, attributes]
          properties: {id: {type: string}, name: {type: string}, attributes: {type: object, additionalProperties: true}}
    ListedContact:
      type: object
      required: &listed [id, name, named, parties, attributes, seen_at]
      properties: &brief
        id: {type: string}
        name: {type: string}
        named: {type: boolean, description: The team has given the name}
        attributes: {type: object, additionalProperties: true}
        seen_at: {type: string, format: date-time, description: When their latest conversation began}
        parties:
          type: array
          description: Those on your channels
          items:
            type: object
            required: [channel, party_id, name, kind, verified]
            properties:
              channel: {type: string}
              party_id: {type: string}
              name: {type: string}
              kind: {type: string}
              verified: {type: boolean}
              address: {type: string, description: A mail address that the party has given}
    Contact:
      type: object
      required: *listed
      properties:
        <<: *brief
        suggestions:
          type: array
          description: Other contacts that give one of the same addresses
          items: {$ref: '#/components/schemas/ListedContact'}
        history:
          type: array
          description: The last 100 moves of a party, newest first
          items:
            type: object
            required: [action, channel, party_id, from, to, operator, at]
            properties:
              action: {type: string, enum: [merge, split]}
              channel: {type: string}
              party_id: {type: string}
              from: {type: string}
              to: {type: string}
              operator: {type: string}
              at: {type: string, format: date-time}
    ContactList:
      type: object
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/ListedContact'}}
        next_cursor: {type: string, nullable: true}
    ContactExport:
      type: object
      required: [contact, exported_at, quarantine, bans, conversations]
      properties:
        contact: {$ref: '#/components/schemas/Contact'}
        exported_at: {type: string, format: date-time}
        quarantine: {type: array, items: {$ref: '#/components/schemas/Quarantined'}}
        bans:
          type: array
          items:
            type: object
            required: [channel, party_id, since]
            properties: {channel: {type: string}, party_id: {type: string}, since: {type: string, format: date-time}}
        conversations:
          type: array
          items:
            type: object
            required: [id, channel, url, guest, entries]
            properties:
              id: {type: string}
              channel: {type: string}
              url: {type: string}
              guest: {type: boolean, description: 'It is another party''s, so only this one''s entries are given'}
              key: {type: string}
              title: {type: string}
              metadata: {type: object}
              party: {$ref: '#/components/schemas/Party'}
              opening: {type: string}
              agent_state: {type: string}
              tags: {type: array, items: {type: string}}
              created_at: {type: string, format: date-time}
              entries:
                type: array
                description: Each is an Entry whose attachments have their bytes as Base64 in data
                items: {type: object, additionalProperties: true}
