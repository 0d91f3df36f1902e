version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, lll, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    lll: {line-length: 120}
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: var-naming
        - name: receiver-naming
        - name: superfluous-else
    # Imports flow one way; docs/internals/architecture.md has the layers.
    depguard:
      rules:
        ground:
          list-mode: lax
          files:
            - "**/internal/lib/**"
            - "**/webhooks/*.go"
            - "**/handoff/*.go"
            - "**/channels/*.go"
            - "**/sqlstore/*.go"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
          deny:
            - {pkg: chatgateway/, desc: these stand on lib alone}
        edges:
          list-mode: lax
          files:
            - "**/channels/*/**"
            - "**/internal/agents/**"
            - "**/internal/remote/*.go"
            - "**/internal/content/*.go"
            - "**/internal/auth/*.go"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/channels$
            - chatgateway/handoff
            - chatgateway/webhooks
            - chatgateway/internal/remote
            - chatgateway/internal/content
            - chatgateway/internal/agents$
            - chatgateway/internal/agents/modeltext
            - chatgateway/internal/agents/toolbox
            - chatgateway/internal/agents/intent
            - chatgateway/channels/discord/internal/
            - chatgateway/channels/email/internal/
          deny:
            - {pkg: chatgateway/, desc: the core calls the edges and they keep no database}
            - {pkg: database/sql, desc: this layer holds no SQL}
        ledger:
          list-mode: lax
          files:
            - "**/internal/ledger/**"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/channels$
            - chatgateway/handoff
            - chatgateway/webhooks
            - chatgateway/sqlstore
            - chatgateway/internal/ledger
          deny:
            - {pkg: chatgateway/, desc: the ledger stands on the ground alone}
            - {pkg: net/http, desc: no network call belongs near a transaction}
        record:
          list-mode: lax
          files:
            - "**/internal/record/**"
            - "**/internal/previews/*.go"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/channels$
            - chatgateway/handoff
            - chatgateway/webhooks
            - chatgateway/sqlstore
            - chatgateway/internal/ledger
            - chatgateway/internal/auth
            - chatgateway/internal/record/
            - chatgateway/internal/previews
          deny:
            - {pkg: chatgateway/, desc: the record reads what the ledger wrote}
        knowledge:
          list-mode: lax
          files:
            - "**/internal/knowledge/**"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/channels$
            - chatgateway/sqlstore
            - chatgateway/internal/ledger/stored
            - chatgateway/internal/knowledge/
          deny:
            - {pkg: chatgateway/, desc: knowledge knows no conversation}
        flow:
          list-mode: lax
          files:
            - "**/intake/*.go"
            - "**/internal/turns/*.go"
            - "**/internal/rehearsal/*.go"
            - "**/internal/sending/*.go"
            - "**/internal/outbox/*.go"
            - "**/internal/bridge/*.go"
            - "**/internal/listeners/*.go"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/channels$
            - chatgateway/handoff
            - chatgateway/webhooks
            - chatgateway/sqlstore
            - chatgateway/internal/ledger
            - chatgateway/internal/auth
            - chatgateway/internal/record/
            - chatgateway/internal/previews
            - chatgateway/internal/remote
            - chatgateway/internal/content
            - chatgateway/internal/agents$
            - chatgateway/internal/turns
            - chatgateway/internal/sending
            - chatgateway/internal/bridge
            - chatgateway/internal/knowledge$
            - chatgateway/intake
          deny:
            - {pkg: chatgateway/, desc: the flow knows no operator and no kind of channel or agent}
        people:
          list-mode: lax
          files:
            - "**/internal/operator/**"
            - "**/internal/visitor/*.go"
            - "**/internal/metrics/*.go"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/channels$
            - chatgateway/handoff
            - chatgateway/webhooks
            - chatgateway/sqlstore
            - chatgateway/internal/ledger
            - chatgateway/internal/auth
            - chatgateway/internal/record/
            - chatgateway/internal/previews
            - chatgateway/internal/remote
            - chatgateway/internal/content
            - chatgateway/internal/sending
            - chatgateway/internal/knowledge$
            - chatgateway/intake
            - chatgateway/internal/operator/
            - chatgateway/internal/visitor
            - chatgateway/channels/widget
          deny:
            - {pkg: chatgateway/, desc: only the surface and the wiring stand above these}
        surface:
          list-mode: lax
          files:
            - "**/internal/httpapi/*.go"
            - "**/internal/config/*.go"
            - "!$test"
          allow:
            - chatgateway/internal/lib/
            - chatgateway/internal/knowledge$
            - chatgateway/channels$
            - chatgateway/handoff
            - chatgateway/webhooks
            - chatgateway/sqlstore
            - chatgateway/internal/ledger
            - chatgateway/internal/auth
            - chatgateway/internal/record/
            - chatgateway/internal/previews
            - chatgateway/intake
            - chatgateway/internal/remote
            - chatgateway/internal/content
            - chatgateway/internal/agents$
            - chatgateway/internal/turns
            - chatgateway/internal/operator/
            - chatgateway/internal/visitor
            - chatgateway/internal/metrics
          deny:
            - {pkg: chatgateway/, desc: only the wiring names a kind of channel or agent}
            - {pkg: database/sql, desc: this layer holds no SQL}
        # A new package must be given a layer before it can import anything of ours.
        no-layer:
          files:
            - "!**/internal/lib/**"
            - "!**/webhooks/*.go"
            - "!**/handoff/*.go"
            - "!**/channels/*.go"
            - "!**/sqlstore/*.go"
            - "!**/channels/*/**"
            - "!**/internal/agents/**"
            - "!**/internal/remote/*.go"
            - "!**/internal/auth/*.go"
            - "!**/internal/ledger/**"
            - "!**/internal/record/**"
            - "!**/internal/content/*.go"
            - "!**/internal/previews/*.go"
            - "!**/intake/*.go"
            - "!**/internal/knowledge/**"
            - "!**/internal/rehearsal/*.go"
            - "!**/internal/turns/*.go"
            - "!**/internal/sending/*.go"
            - "!**/internal/outbox/*.go"
            - "!**/internal/bridge/*.go"
            - "!**/internal/listeners/*.go"
            - "!**/internal/operator/**"
            - "!**/internal/visitor/*.go"
            - "!**/internal/metrics/*.go"
            - "!**/internal/httpapi/*.go"
            - "!**/internal/config/*.go"
            - "!**/internal/app/*.go"
            - "!**/internal/starter/*.go"
            - "!**/cmd/**"
            - "!**/internal/tools/**"
            - "!**/internal/testkit/**"
            - "!$test"
          deny:
            - {pkg: chatgateway/, desc: add this package to a layer here and in docs/internals/architecture.md}
        pure-rules:
          files: ["**/internal/ledger/work/*.go", "**/handoff/*.go", "!$test"]
          deny:
            - {pkg: chatgateway/sqlstore, desc: these rules need no database}
        no-network-in-intake:
          files: ["**/intake/*.go", "**/internal/record/views/*.go", "!$test"]
          deny:
            - {pkg: net/http, desc: no network call belongs near a transaction}
        echo:
          files: ["!**/internal/httpapi/*.go"]
          deny:
            - {pkg: github.com/labstack/echo, desc: only the HTTP layer knows echo}
        test-kits:
          files: ["!**/internal/testkit/**", "!$test"]
          deny:
            - {pkg: chatgateway/internal/testkit, desc: only tests use the kits}
  exclusions:
    presets: [std-error-handling]
    rules:
      # An error may begin with a platform's name.
      - {linters: [staticcheck], text: ST1005, source: '"(Discord|GitHub|Slack|Telegram)\b'}
      # A method that implements an interface is documented there.
      - {linters: [revive], text: "exported method .*\\.(String|Error|Unwrap) should have comment"}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
