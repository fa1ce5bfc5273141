- id: memtui-check
  name: memtui check
  description: Find rules and memories that a coding agent would not load as meant.
  entry: memtui check
  language: python
  # Moving any file can leave a pattern without a match.
  always_run: true
  pass_filenames: false
