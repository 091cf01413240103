PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test check bench screenshots

run: .venv/has-plot
	@$(BIN)/tracetui $(ARGS)

test: .venv/has-dev
	$(BIN)/pytest -n auto --maxprocesses 8 $(ARGS)

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-dev .venv/has-bench
	$(BIN)/python -m tests.benchmarks $(ARGS)

screenshots: .venv/has-screenshots
	$(BIN)/python -m tests.screenshots

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Each stamp stands for an extra of pyproject.toml.
.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[$*]'
	@touch $@
