PYTHON ?= python3.11
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready
PINS := workflow/envs/requirements.txt
# Apptainer and conda, for the tests alone.
TOOLS := .venv/tools
# nkululeko, for the benchmarks alone. It needs an older torch.
PEER := .venv/peer
BENCH ?= encoder short_clips demo speakers features grid peer training gpu overheads scale encoder_memory
TAKE_A_CORPUS := encoder short_clips features grid peer
SIF = $(shell $(BIN)/python -c "from voxaudit.workflow.deployment import *; print(image_name(Path('workflow/envs')))")

.PHONY: demo install cuda12 image test lint test-slurm test-cluster bench

demo: install
	$(BIN)/snakemake --cores $(CORES)

install: $(READY) workflow/envs/voxaudit.yaml

# One list of pins serves .venv, conda, the image and the archive, so that list is what changes.
cuda12:
	{ grep -Ev '^(cuda-|nvidia-|torch|triton)' $(PINS); grep -v '^#' $(PINS:.txt=-cuda12.txt); } \
		>$(PINS).new
	mv $(PINS).new $(PINS)
	rm -rf .venv
	$(MAKE) install

image: install
	workflow/envs/build_image.sh $(SIF)

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakemake --lint

test-slurm: install
	$(BIN)/pytest -m cluster tests/cluster/test_slurm.py

test-cluster: export PATH := $(PATH):$(abspath $(TOOLS))/bin
test-cluster: install $(TOOLS)/bin/apptainer
	test -f $(SIF) || tests/cluster/local_image.sh $(SIF)
	$(BIN)/pytest -m cluster tests/cluster

bench: install $(if $(filter peer,$(BENCH)),$(PEER)/.ready)
	@missed=0; $(foreach name,$(BENCH),$(BIN)/python -u benchmarks/$(name).py \
		$(if $(filter $(name),$(TAKE_A_CORPUS)),$${CORPUS:+--corpus "$$CORPUS"}) || missed=1;) \
		exit $$missed

$(PEER)/.ready: | $(READY)
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --quiet nkululeko==1.14.1 torch==2.8.0 torchaudio==2.8.0
	touch $@

$(TOOLS)/bin/apptainer: | $(READY)
	$(firstword $(shell command -v micromamba) conda) create --yes --quiet \
		--prefix $(abspath $(TOOLS)) --override-channels --channel conda-forge apptainer conda

workflow/envs/voxaudit.yaml: workflow/envs/requirements.txt
	{ sed '/^  - pip:$$/q' $@; sed -n 's/^[a-z]/      - &/p' $<; } >$@.new
	mv $@.new $@

$(READY): pyproject.toml workflow/envs/requirements.txt workflow/envs/requirements-dev.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r workflow/envs/requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
