PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check test-model

run: .venv/installed
	@$(BIN)/labconsole $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests download nothing. Without this model, those that need it are skipped.
test-model: .venv/installed-dev
	$(BIN)/labconsole download local:HuggingFaceTB/SmolLM2-135M-Instruct

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("labconsole needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q labconsole
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
