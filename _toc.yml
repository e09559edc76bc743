format: jb-book
root: book/index
parts:
  - caption: Foundations
    chapters:
      - glob: notebooks/foundations/*
  - caption: Fuzzy clustering with CF
    chapters:
      - glob: notebooks/fuzzy_cf/*
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/running
      - file: book/data
      - file: book/library
      - file: book/benchmarks
      - file: book/contributing
      - file: book/references
