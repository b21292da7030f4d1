PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest lint bench

demo: .venv/.product
	$(BIN)/bn run specs/shop.bn

test: .venv/.test
	$(BIN)/pytest

test-lowest:
	PYTHON=$(PYTHON) bash .ci/lowest

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python benchmarks/mining.py $(if $(DATA),--data $(DATA)/baskets)
	$(if $(DATA),$(BIN)/python benchmarks/inference.py $(DATA)/networks)
	$(BIN)/python benchmarks/checking.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/everything.py
	$(BIN)/python benchmarks/structure.py $(if $(DATA),--data $(DATA))

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for the product and one for each extra, so that a target installs only what it needs, and only once.
.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
