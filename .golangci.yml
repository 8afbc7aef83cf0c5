version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - lll
    - misspell
    - nakedret
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^json\.(Marshal|MarshalIndent|Unmarshal|NewEncoder|NewDecoder|Valid|Compact|Indent)$
          pkg: ^encoding/json$
          msg: use github.com/go-json-experiment/json; encoding/json only lends the types RawMessage and Number
    lll:
      line-length: 140
      tab-width: 4
    nakedret:
      max-func-lines: 0
    misspell:
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: unreachable-code
        - name: unused-parameter
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be broken over lines.
      - linters: [lll]
        source: '`(json|query):"[^`]*(doc|enum|instead):"[^`]*`$'
      # The exported packages have no dependencies, and tests and examples read JSON as users' programs do.
      - linters: [forbidigo]
        path-except: internal/
      - linters: [forbidigo]
        path: (_test\.go|test/[^/]+\.go)$

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
