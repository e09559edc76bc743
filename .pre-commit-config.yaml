# After `make test`, run `pre-commit install`. The hooks use the pinned tools in .venv.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types_or: [python, jupyter]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types_or: [python, jupyter]
      - id: notebook-sources
        name: notebooks have no outputs
        entry: .venv/bin/pytest --quiet tests/publishing/test_notebook_sources.py
        language: system
        types: [jupyter]
        pass_filenames: false
