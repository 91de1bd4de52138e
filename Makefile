PYTHON ?= python3
BIN := .venv/bin
BUILT := .venv/built
CPP := $(wildcard cpp/*/*.cpp cpp/*/*.hpp)

.PHONY: build demo test lint format clean

build: $(BUILT)

demo: $(BUILT) .venv/plot-tools
	$(BIN)/epicore demo --report demo.html

test: .venv/test-tools
	$(BIN)/pytest -q

lint: .venv/test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)

format: .venv/test-tools
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .
	$(BIN)/clang-format -i $(CPP)

clean:
	rm -rf .venv build demo.html

# Building inside the environment keeps build/ valid, so only changed files are compiled again.
INSTALL := $(BIN)/pip install -q --no-build-isolation -Cbuild-dir=build -e

.venv/build-tools:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q scikit-build-core pybind11 cmake ninja
	touch $@

$(BUILT): .venv/build-tools pyproject.toml CMakeLists.txt $(CPP)
	$(INSTALL) .
	touch $@

.venv/plot-tools: pyproject.toml | $(BUILT)
	$(INSTALL) ".[plot]"
	touch $@

.venv/test-tools: pyproject.toml | $(BUILT)
	$(INSTALL) ".[test,lint]"
	touch $@
