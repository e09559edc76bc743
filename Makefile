# Each command sets up everything that it needs. See book/running.md.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: book test test-site mutations lint lint-js references clean FORCE

book: .venv/book-installed
	$(BIN)/recbook build $(OPTIONS)

test: .venv/test-installed
	$(BIN)/pytest

# Needs Chromium.
test-site: .venv/test-installed book
	$(BIN)/pytest tests/published

# Shows that each fault in tests/mutations/faults.toml fails the build or the tests.
mutations: .venv/test-installed
	$(BIN)/python tests/mutations/run.py

# Needs npm, which installs the pinned linter.
lint-js: node_modules/.package-lock.json
	node_modules/.bin/biome ci --error-on-warnings

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# After a change to book/references.bib.
references: .venv/book-installed
	$(BIN)/recbook references

clean:
	rm -rf _build

# Unless PYTHON is given, a .venv that works is kept, whatever python3 is.
.venv/pyvenv.cfg: FORCE
	@[ "$(origin PYTHON)" = file ] && $(BIN)/python .ci/make_venv.py 2>/dev/null || $(PYTHON) .ci/make_venv.py

.venv/book-installed: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(INSTALL) .
	touch $@

.venv/test-installed: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(INSTALL) '.[test]'
	touch $@ .venv/book-installed
