PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
GPU_VENV := $(if $(shell command -v nvidia-smi),.venv-gpu,.venv)

.PHONY: demo test lint gpu install

demo: $(INSTALLED)
	$(BIN)/intentry demo

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# ONNX Runtime's and FAISS's GPU builds cannot share an environment with their CPU builds.
gpu: $(GPU_VENV)/installed
	$(GPU_VENV)/bin/pytest -rs tests/gpu
	$(GPU_VENV)/bin/python -m loadtests.gpu

install: $(INSTALLED)

$(INSTALLED): EXTRA := cpu
.venv-gpu/installed: EXTRA := gpu
$(INSTALLED) .venv-gpu/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --constraint constraints.txt --editable ".[$(EXTRA),train,dev]"
	touch $@
