# Each command sets up everything they need. See book/running.md.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: book test test-site lint clean

book: .venv/book-installed
	$(BIN)/recbook build $(OPTIONS)

test: .venv/test-installed
	$(BIN)/pytest

# Needs Chromium.
test-site: .venv/test-installed book
	$(BIN)/pytest tests/published

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf _build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "recbook needs Python 3.11: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/book-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/test-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[test]'
	touch $@ .venv/book-installed
