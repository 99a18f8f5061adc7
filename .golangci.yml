version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, copyloopvar, intrange, usestdlibvars, wastedassign]
  settings:
    misspell:
      mode: restricted
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
