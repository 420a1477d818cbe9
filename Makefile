PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint lock

install: $(INSTALLED)

demo: install
	$(BIN)/matinee demo

# Many tests wait for a lease or a worker, so more run at once than there may be cores.
# Libraries' threads would then spend their time spinning for each other.
# The slowest files come first by name, and keeping that order lets all end together.
test: install
	OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 \
		$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: install
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Matinee needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-deps $(PIP_OPTIONS) --requirement requirements.txt
	$(BIN)/python -m pip install --no-deps --quiet --editable .
	$(BIN)/python -m compileall -q matinee schemas storage tasks workers
	touch $@
