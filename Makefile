PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

.PHONY: demo test test-all lint

demo: $(READY)
	$(BIN)/deats train --preset=tiny --data=demo --run=runs/demo
	$(BIN)/deats evaluate --model=runs/demo --data=demo
	$(BIN)/deats summarize examples/article.txt

test: $(READY)
	$(BIN)/pytest

# Adds the tests that start or kill other processes, install the package, or read whole corpora.
test-all: test
	$(BIN)/pytest -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(READY): setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[test,lint,perl]'
	touch $@
