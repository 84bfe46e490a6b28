# Each target installs what it needs into .venv first.
PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-bounds lint bench validate sweep v5 references

demo: $(VENV)/has-plain
	$(BIN)/mlgw demo

test: $(VENV)/has-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# With numba checking every index. Its cache does not notice that setting, so this has its own.
test-bounds: $(VENV)/has-dev
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(abspath $(VENV))/bounds $(MAKE) test

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench sweep: $(VENV)/has-bilby
	$(BIN)/mlgw $@

validate: $(VENV)/has-plain
	$(BIN)/mlgw validate

# pyseobnr slows every import of PyCBC beside it, so it gets an environment of its own.
v5: $(VENV)-v5/has-v5

references: $(VENV)-v5/has-v5
	$(VENV)-v5/bin/pytest tests/plugin/test_drop_in.py -k v5 --store-references

$(VENV)-v5/has-v5: setup.cfg
	@command -v gsl-config >/dev/null || { echo "pyseobnr needs GSL: install libgsl-dev (Debian, Ubuntu), gsl-devel (Fedora) or gsl (conda-forge, Homebrew)"; exit 1; }
	@command -v c++ >/dev/null || { echo "pyseobnr needs a C++ compiler: install g++"; exit 1; }
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet 'pip>=25.3'
	echo 'setuptools<80' > $(@D)/build-constraints.txt  # or pygsl-lite does not build
	$(@D)/bin/python -m pip install --quiet --build-constraint $(@D)/build-constraints.txt --editable '.[dev,v5]'
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter plain,$*),,[$*])'
	touch $@
