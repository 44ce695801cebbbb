PYTHON ?= python3
VENV ?= .venv
DATA ?= tfds:cnn_dailymail
BIN := $(VENV)/bin
# Two processes share the tests. Each takes whole files, whose tests share trained models.
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=loadfile
READY := $(VENV)/.installed
PUBLIC := deats deats.layers aes aes.layers experiments experiments.scoring data_pipeline \
	data_pipeline.batches data_pipeline.prepare data_pipeline.readers data_pipeline.rouge

.PHONY: demo test test-all lint docs benchmark results

demo: $(READY)
	$(BIN)/deats train --preset=tiny --data=demo --run=runs/demo
	$(BIN)/deats evaluate --model=runs/demo --data=demo --min_length=10
	$(BIN)/deats summarize examples/article.txt

test: $(READY)
	$(PYTEST)

# Adds the tests that start or kill other processes, install the package, or read whole corpora.
test-all: test
	$(PYTEST) -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Writes the API reference from the docstrings.
docs: $(READY)
	$(BIN)/python docs/api.py build/api $(PUBLIC)

# Times deats beside its peers, which it installs into the cache.
benchmark: $(READY)
	$(BIN)/python -m benchmarks --data=$(DATA)

# Rebuilds docs/results.md from the study's units. It needs no corpus.
results: $(READY)
	$(BIN)/deats reproduce --merge=docs/results/units --out=build/results --pages=docs

$(READY): setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[test,lint,docs,perl]'
	touch $@
