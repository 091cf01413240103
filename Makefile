PYTHON ?= python3
BIN = .venv/bin
NEEDED := $(shell cat .python-version)

.PHONY: run test check bench screenshots venv

run: .venv/has-plot .venv/tried-fast
	@$(BIN)/tracetui $(ARGS)

test: .venv/has-dev
	$(BIN)/pytest -n auto --maxprocesses 8 $(ARGS)

check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

screenshots: .venv/has-screenshots
	$(BIN)/python -m tests.screenshots

# Succeeds if this Python is new enough. An old pip would search for minutes without a word.
new_enough = $(1) -c 'import sys; \
	sys.exit(sys.version_info < tuple(map(int, "$(NEEDED)".split("."))))' 2>/dev/null
version_of = $$($(1) -c 'import sys; print(sys.version_info[:2])' 2>/dev/null)

# A .venv is kept while it is new enough and, if PYTHON was given, of that version.
wanted = $(if $(filter file,$(origin PYTHON)),$(BIN)/python,$(PYTHON))

# This recipe always runs, and the extras are installed again only if it rewrites the file.
.venv/pyvenv.cfg: venv
	@if [ -x $(BIN)/pip ] && $(call new_enough,$(BIN)/python) && \
		[ "$(call version_of,$(BIN)/python)" = "$(call version_of,$(wanted))" ]; then :; \
	elif $(call new_enough,$(PYTHON)); then $(PYTHON) -m venv --clear .venv; \
	else echo "tracetui needs Python $(NEEDED) or later, and $(PYTHON) is not." \
		"Name one, as in: make $(or $(MAKECMDGOALS),run) PYTHON=python$(NEEDED)" >&2; exit 2; fi

# Each stamp stands for an extra of pyproject.toml.
.venv/has-%: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[$*]'
	@touch $@

# Numba has no wheel for some machines, and everything works without it.
.venv/tried-fast: pyproject.toml .venv/has-plot
	@$(BIN)/pip install --quiet --disable-pip-version-check --only-binary numba,llvmlite \
		-e '.[fast]' 2>/dev/null || echo "Going on without Numba, so control sweeps are slower." >&2
	@touch $@
