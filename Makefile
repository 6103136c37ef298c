PYTHON ?= python3
BIN := .venv/bin
# Python compiles the modules that are imported, a small share of those installed, and keeps them for later processes.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# glibc then reuses the memory of freed arrays, and does not ask the kernel for new pages each time.
KEEP_MEMORY := MALLOC_TRIM_THRESHOLD_=1000000000 MALLOC_MMAP_THRESHOLD_=33554432

.PHONY: demo test lint pytest bench simulate

demo: .venv/.installed
	$(BIN)/realgap demo

test: .venv/.installed-dev
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/.installed-dev
	$(ONE_THREAD) $(KEEP_MEMORY) $(BIN)/pytest --numprocesses 2 --dist loadfile

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.outcome_speed
	$(BIN)/python -m benchmarks.sweep_speed
	$(BIN)/python -m benchmarks.study_speed
	$(BIN)/python -m benchmarks.census_speed
	$(BIN)/python -m benchmarks.text_speed
	$(BIN)/python -m benchmarks.cluster_speed
	$(BIN)/python -m benchmarks.scale

simulate: .venv/.installed-dev
	$(BIN)/python -m benchmarks.simulate
	$(BIN)/python -m benchmarks.harder_simulate
	$(BIN)/python -m benchmarks.outcome_simulate
	$(BIN)/python -m benchmarks.advice
	$(BIN)/python -m benchmarks.plan_simulate
	$(BIN)/python -m benchmarks.level_simulate
	$(BIN)/python -m benchmarks.calibration_simulate
	$(BIN)/python -m benchmarks.change_simulate
	$(BIN)/python -m benchmarks.study_simulate
	$(BIN)/python -m benchmarks.study_metrics_simulate
	$(BIN)/python -m benchmarks.compare_simulate
	$(BIN)/python -m benchmarks.cluster_simulate

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@

.venv/.installed-bench: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[dev,bench]'
	touch $@
