format: jb-book
root: book/index
parts:
  - caption: Foundations
    chapters:
      - glob: notebooks/foundations/*
  - caption: Fuzzy clustering with CF
    chapters:
      - {file: notebooks/fuzzy_cf/1_paper, title: The paper}
      - {file: notebooks/fuzzy_cf/2_math, title: The math}
      - {file: notebooks/fuzzy_cf/3_model, title: The model}
      - {file: notebooks/fuzzy_cf/4_reproduction, title: The reproduction}
      - {file: notebooks/fuzzy_cf/5_harder_look, title: A harder look}
  - caption: Reference
    chapters:
      - file: book/claims
      - file: book/running
      - file: book/data
      - file: book/library
      - file: book/benchmarks
      - file: book/contributing
      - file: book/references
