version: 2
project_name: chathub

before:
  hooks:
    - go run ./ui/manual .release

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X chathub/ui/cli.version={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - wrap_in_directory: true
    files:
      - README.md
      - LICENSE
      - config.example.toml
      - docs/*
      - {src: .release/man/*, dst: man}
      - {src: .release/completions/*, dst: completions}

changelog:
  disable: true
