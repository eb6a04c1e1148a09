PYTHON ?= python3
BIN := .venv/bin
NEWEST := .tools/newest
PYTEST := pytest -q -n auto --maxprocesses 4 --dist loadgroup

.PHONY: run test check test-model test-newest check-presets

run: .venv/installed
	@$(BIN)/labconsole $(ARGS)

test: .venv/installed-dev
	$(BIN)/$(PYTEST) $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests download nothing. Without this model, those that need it are skipped.
test-model: .venv/installed-dev
	$(BIN)/labconsole download local:HuggingFaceTB/SmolLM2-135M-Instruct

# In a new environment, with the newest release of every library, whatever pyproject.toml allows.
test-newest:
	$(PYTHON) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/python .ci/unbounded.py > $(NEWEST)/requirements.txt
	$(NEWEST)/bin/pip install --quiet --upgrade --requirement $(NEWEST)/requirements.txt
	$(NEWEST)/bin/pip install --quiet --no-deps --editable .
	$(NEWEST)/bin/pip freeze --exclude-editable
	$(NEWEST)/bin/$(PYTEST) $(ARGS)

# litellm is fetched for its table of models alone, and is not installed.
check-presets: .venv/installed
	rm -rf .tools/litellm
	$(BIN)/pip download --quiet --no-deps --only-binary :all: --dest .tools/litellm litellm
	$(BIN)/python -m zipfile --extract .tools/litellm/*.whl .tools/litellm
	$(BIN)/labconsole presets stale --table .tools/litellm/litellm/model_prices_and_context_window_backup.json

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("labconsole needs Python 3.11 or later: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q labconsole
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@$(BIN)/python -m compileall -q labconsole
	@touch $@ .venv/installed
