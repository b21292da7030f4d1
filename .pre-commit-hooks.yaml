- id: bn-check
  name: bn check
  description: Check every tracked .bn file, with its asserts.
  entry: bn check --tracked
  language: python
  # A model can read any file, and pre-commit tells a hook nothing of those that a commit deletes.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: bn-fmt
  name: bn fmt
  description: Lay .bn files out in the canonical way.
  entry: bn fmt
  language: python
  files: \.bn$
  require_serial: true
