# The pins hold for these. PYTHON names one; by default it is the first of them that starts.
PYTHONS := 3.11 3.12 3.13
SUPPORTED := import sys; sys.exit("%d.%d" % sys.version_info[:2] not in "$(PYTHONS)".split())
PYTHON ?= $(shell for name in $(PYTHONS:%=python%) python3 python; do \
	$$name -c '$(SUPPORTED)' 2>/dev/null && echo $$name && exit; done; echo python3)
CORES ?= all
BIN := .venv/bin
READY := .venv/.ready
INSTALL := $(BIN)/python workflow/envs/install.py
PINS := workflow/envs/requirements.txt
# Apptainer and conda, for the tests alone.
TOOLS := .venv/tools
# nkululeko, for the benchmarks alone. It needs an older torch.
PEER := .venv/peer
BENCH ?= encoder short_clips demo speakers features grid peer training gpu overheads scale encoder_memory long_recording
TAKE_A_CORPUS := encoder short_clips features grid peer
SIF = $(shell $(BIN)/python -c "from voxaudit.workflow.deployment import *; print(image_name(Path('workflow/envs')))")

.PHONY: demo install install-cpu install-evaluate venv cuda12 image test test-quick lint test-slurm test-cluster bench evidence

demo: install
	$(BIN)/voxaudit run --cores $(CORES)

install: $(READY) workflow/envs/voxaudit.yaml
ifeq ($(MAKECMDGOALS),install)
	@! test -d .venv/lib/*/site-packages/torch-*+cpu.dist-info || \
		echo "This .venv has torch for the CPU. For a GPU, delete .venv and run this again."
endif

# torch without the GPU's libraries. Later installs into this .venv keep to that build.
install-cpu: venv
	$(INSTALL) cpu $(CPU_INDEX)
	touch $(READY)

# What `voxaudit evaluate`, `gaps` and `compare` need. Any other target then adds the rest.
install-evaluate: venv
	$(INSTALL) evaluate

# One list of pins serves .venv, conda, the image and the archive, so that list is what changes.
cuda12:
	{ grep -Ev '^(cuda-|nvidia-|torch|triton)' $(PINS); grep -v '^#' $(PINS:.txt=-cuda12.txt); } \
		>$(PINS).new
	mv $(PINS).new $(PINS)
	rm -rf .venv
	$(MAKE) install

image: install
	workflow/envs/build_image.sh $(SIF)

# Each of the two workers has a core, where idle threads would spin against the other's.
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 2 --dist loadfile

test: lint
	$(PYTEST)

test-quick: install
	$(PYTEST) -m 'not cluster and not workflow'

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

evidence: install
	$(BIN)/python benchmarks/evidence.py "$${CORPORA:?name the folder of the corpora}" \
		$(if $(PAGES),--pages $(PAGES))

$(PEER)/.ready: | $(READY)
	$(BIN)/python -m venv $(PEER)
	$(PEER)/bin/pip install --quiet nkululeko==1.14.1 torch==2.8.0 torchaudio==2.8.0
	touch $@

$(TOOLS)/bin/apptainer: | $(READY)
	$(firstword $(shell command -v micromamba) conda) create --yes --quiet \
		--prefix $(abspath $(TOOLS)) --override-channels --channel conda-forge apptainer conda

workflow/envs/voxaudit.yaml: workflow/envs/requirements.txt
	{ sed '/^  - pip:$$/q' $@; sed -n 's/^[a-z]/      - &/p' $<; } >$@.new
	mv $@.new $@

$(READY): pyproject.toml workflow/envs/requirements.txt workflow/envs/requirements-dev.txt | venv
	$(INSTALL)
	touch $@

# Debian's Python without its venv package stops halfway, which must not count as done.
venv:
	@test -x $(BIN)/python || { \
		python='$(PYTHON)'; \
		$$python -c '$(SUPPORTED)' 2>/dev/null || { \
			echo "voxaudit needs one of Python $(PYTHONS), but $$python is" \
				"$$($$python --version 2>/dev/null || echo not found)." \
				"Install one, or name it: make PYTHON=/path/to/python. See docs/install.md."; \
			exit 1; } >&2; \
		$$python -m venv .venv || { rm -f $(BIN)/python*; exit 1; }; }
