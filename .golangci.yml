version: "2"
run:
  build-tags: [conformance, heavy]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - intrange
    - lll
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
    lll:
      line-length: 120
    funlen:
      lines: 80
      statements: 50
    gocognit:
      min-complexity: 35
    gocritic:
      enabled-checks: [initClause]
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A table of cases is long, and a test's helper often has one caller.
      - path: _test\.go
        linters: [funlen, gocognit, unparam]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [signoff]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
