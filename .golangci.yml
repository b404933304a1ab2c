version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - noctx
    - revive
    - rowserrcheck
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        parsers-stay-in-their-dialects:
          files: ["!**/internal/dialect/**"]
          deny:
            - pkg: github.com/sqlc-dev/
              desc: only a dialect imports a parser
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
