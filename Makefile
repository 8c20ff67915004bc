PYTHON ?= python3
PIP ?= python -m pip
BIN := .venv/bin
INSTALLED := .venv/installed
GPU_VENV := $(if $(shell command -v nvidia-smi),.venv-gpu,.venv)

# The tests start Python a hundred times, and each would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

# The tests' programs that Debian lacks, from conda-forge.
TOOLS := docker-compose etcd kubernetes-client kubernetes-server kustomize seaweedfs
TOOLS += $(if $(shell command -v node),,nodejs)

.PHONY: demo test lint gpu image install tools

demo: $(INSTALLED)
	$(BIN)/intentry demo

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# ONNX Runtime's and FAISS's GPU builds cannot share an environment with their CPU builds.
gpu: $(GPU_VENV)/installed
	$(GPU_VENV)/bin/pytest tests/gpu
	$(GPU_VENV)/bin/python -m loadtests.gpu

image: $(INSTALLED)
	BENTOML_DO_NOT_TRACK=True $(BIN)/bentoml build
	BENTOML_DO_NOT_TRACK=True $(BIN)/bentoml containerize intentry:latest -t intentry:latest

install: $(INSTALLED)

tools: .venv/tools/installed

.venv/tools/installed: Makefile
	@command -v micromamba >/dev/null || { echo "Install micromamba: https://mamba.readthedocs.io"; exit 1; }
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge $(TOOLS)
	touch $@

$(INSTALLED): EXTRA := cpu
.venv-gpu/installed: EXTRA := gpu
$(INSTALLED) .venv-gpu/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/$(PIP) install --constraint constraints.txt --editable ".[$(EXTRA),train,dev]"
	touch $@
