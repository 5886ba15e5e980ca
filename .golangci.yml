version: "2"
run:
  build-tags: [conformance]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [signoff]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
