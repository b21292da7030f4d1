- id: bn-check
  name: bn check
  description: Check .bn files, with their asserts.
  entry: bn check
  language: python
  files: \.bn$
  require_serial: true
- id: bn-fmt
  name: bn fmt
  description: Lay .bn files out in the canonical way.
  entry: bn fmt
  language: python
  files: \.bn$
  require_serial: true
