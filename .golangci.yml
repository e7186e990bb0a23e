version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    rules:
      # The JSON package spells this option `embed`; staticcheck knows only its earlier name, `inline`.
      - {linters: [staticcheck], text: "SA5008: invalid appearance of unknown `embed` tag option"}
  settings:
    misspell:
      ignore-rules: [colour]
    depguard:
      rules:
        chat-is-the-core:
          files: ["**/chat/*.go"]
          deny:
            - {pkg: chathub/, desc: package chat imports nothing of ours}
            - {pkg: net/http, desc: package chat knows no HTTP}
        chat-is-below-repo:
          files: ["**/chat/**"]
          deny:
            - {pkg: chathub/repo, desc: "imports run from ui to repo to chat"}
        ui-is-on-top:
          files: ["**/chat/**", "**/repo/**"]
          deny:
            - {pkg: chathub/ui, desc: "imports run from ui to repo to chat"}
            - {pkg: github.com/charmbracelet, desc: Charm stays under ui}
        gitstore-knows-no-chats:
          files: ["**/repo/gitstore/**"]
          deny:
            - {pkg: chathub/chat, desc: gitstore knows nothing of chats}
        storage-stays-under-repo:
          files: ["$all", "!**/repo/**"]
          deny:
            - {pkg: github.com/go-git, desc: go-git stays under repo}
            - {pkg: modernc.org/sqlite, desc: SQLite stays under repo}
        openai-stays-under-backend:
          files: ["$all", "!**/chat/backend/**", "!$test"]
          deny:
            - {pkg: github.com/sashabaranov/go-openai, desc: go-openai stays under chat/backend}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
