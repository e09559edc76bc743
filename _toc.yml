format: jb-book
root: book/index
parts:
  - caption: Foundations
    chapters:
      - file: notebooks/playground/1_playground
      - glob: notebooks/foundations/*
  - caption: Fuzzy clustering with CF
    chapters:
      - {file: notebooks/fuzzy_cf/1_paper, title: The paper}
      - {file: notebooks/fuzzy_cf/2_math, title: The math}
      - {file: notebooks/fuzzy_cf/3_model, title: The model}
      - {file: notebooks/fuzzy_cf/4_reproduction, title: The reproduction}
      - {file: notebooks/fuzzy_cf/5_harder_look, title: A harder look}
      - {file: notebooks/fuzzy_cf/6_assignment, title: The assignment}
  - caption: item2vec
    chapters:
      - {file: notebooks/item2vec/1_paper, title: The paper}
      - {file: notebooks/item2vec/2_math, title: The math}
      - {file: notebooks/item2vec/3_model, title: The model}
      - {file: notebooks/item2vec/4_reproduction, title: The reproduction}
      - {file: notebooks/item2vec/5_harder_look, title: A harder look}
      - {file: notebooks/item2vec/6_assignment, title: The assignment}
  - caption: Deep Matrix Factorization
    chapters:
      - {file: notebooks/dmf/1_paper, title: The paper}
      - {file: notebooks/dmf/2_math, title: The math}
      - {file: notebooks/dmf/3_model, title: The model}
      - {file: notebooks/dmf/4_reproduction, title: The reproduction}
      - {file: notebooks/dmf/5_harder_look, title: A harder look}
      - {file: notebooks/dmf/6_assignment, title: The assignment}
  - caption: MFM-HNN
    chapters:
      - {file: notebooks/mfm_hnn/1_paper, title: The paper}
      - {file: notebooks/mfm_hnn/2_math, title: The math}
      - {file: notebooks/mfm_hnn/3_model, title: The model}
      - {file: notebooks/mfm_hnn/4_reproduction, title: The reproduction}
      - {file: notebooks/mfm_hnn/5_harder_look, title: A harder look}
      - {file: notebooks/mfm_hnn/6_assignment, title: The assignment}
  - caption: What order adds
    chapters:
      - {file: notebooks/order/1_models, title: Three models of order}
      - {file: notebooks/order/2_harder_look, title: A harder look}
      - {file: notebooks/order/3_assignment, title: The assignment}
  - caption: The ranking stage
    chapters:
      - {file: notebooks/ranking/1_two_stages, title: "Retrieve, then rank"}
      - {file: notebooks/ranking/2_results, title: "What adds to what?"}
      - {file: notebooks/ranking/3_assignment, title: The assignment}
  - caption: What we learnt
    chapters:
      - file: notebooks/closing/1_all_models
      - file: book/claims
      - file: notebooks/closing/2_yardsticks
      - file: notebooks/your_data/1_compare
  - caption: Manual
    chapters:
      - file: book/running
      - file: book/teaching
      - file: book/checks
      - file: book/data
      - file: book/your_files
      - file: book/reading
      - file: book/your_model
      - file: book/your_scores
      - file: book/library
      - file: book/adding_a_paper
      - file: book/contributing
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/api
      - file: book/benchmarks
      - file: book/run_times
      - file: book/references
