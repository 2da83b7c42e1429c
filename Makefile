PYTHON ?= python3
VENV ?= .venv
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := $(VENV)/bin
PARALLEL := -n auto --dist worksteal
RESOLVE = $(UV) pip compile --quiet --no-header --no-annotate \
	--no-emit-package interfaze-core --no-emit-package langchain-interfaze \
	--no-emit-package llama-index-interfaze
COMPILE = $(RESOLVE) --universal --python-version 3.11
PROJECTS := pyproject.toml $(wildcard libs/*/pyproject.toml)

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help demo docs test test-install test-lowest test-peers test-ray test-real test-live soak bench bench-layout lint format typecheck build constraints

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

ifeq ($(origin FILE),command line)
# These travel in the environment, so that neither make nor the shell reads anything into them.
unexport FILE QUESTION
demo: export DEMO_FILE := $(value FILE)
demo: export DEMO_QUESTION := $(value QUESTION)
demo: .venv-real/.ready
	@.venv-real/bin/python -m examples.demo_file "$$DEMO_FILE" "$$DEMO_QUESTION"
else
demo: $(VENV)/.ready ## Run an agent, a query engine and an extraction (FILE=path: on your file)
	@$(BIN)/python examples/demo.py
endif

docs: .venv-docs/.ready ## Build the manual and the reference into site/, and check them
	PATH="$(CURDIR)/.venv-docs/bin:$$PATH" NO_MKDOCS_2_WARNING=1 mkdocs build --strict

test: $(VENV)/.ready ## Run the tests on all cores, against the local stand-in
	$(BIN)/pytest $(PARALLEL) $(ARGS)

test-install: build ## Install each adapter alone, from wheels and from git, and call it
	PYTHON=$(PYTHON) UV=$(UV) tests/project/install.sh

test-lowest: .venv-lowest/.ready ## Run the tests on the lowest versions that the libraries allow
	.venv-lowest/bin/pytest $(PARALLEL) $(ARGS)

test-peers: .venv-peers/.ready ## Run our client and middleware inside other libraries
	.venv-peers/bin/pytest tests/peers $(ARGS)

test-ray: .venv-ray/.ready ## Load a folder on a local Ray, and kill one of its workers
	.venv-ray/bin/pytest tests/ray $(ARGS)

test-real: .venv-real/.ready ## Run the main job on small open engines: OCR, speech and a model
	.venv-real/bin/python -m engines
	.venv-real/bin/pytest tests/real $(ARGS)

test-live: $(VENV)/.ready ## Run a few billed calls against the service (needs INTERFAZE_API_KEY)
	@test -n "$$INTERFAZE_API_KEY" || { echo "Set INTERFAZE_API_KEY to run the live tests."; exit 1; }
	$(BIN)/pytest -o addopts=--import-mode=importlib -m live tests/live $(ARGS)

soak: $(VENV)/.ready ## Make 10,000 calls, 500 at a time, one in five with a fault
	$(BIN)/python -m tests.soak $(ARGS)

bench: .venv-bench/.ready .venv-vendor/.ready ## Measure CPU and memory beside the peers
	@.venv-bench/bin/python -m benchmarks --vendor-python .venv-vendor/bin/python $(ARGS)

bench-layout: .venv-layout/.ready ## Measure tables, order and chunks on data sets (ARGS=FOLDER)
	@.venv-layout/bin/python -m benchmarks.layout $(ARGS)

lint: $(VENV)/.ready ## Check all code with ruff, and the layers with import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/ruff check --preview --select PLC2701 libs
	$(BIN)/lint-imports --no-cache

format: $(VENV)/.ready ## Format all code, and apply ruff's fixes
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

typecheck: $(VENV)/.ready ## Check the libraries with mypy --strict
	$(BIN)/mypy --strict

build: | $(UV) ## Build wheels and source archives into dist/
	$(UV) build --all-packages --python $(PYTHON) --out-dir dist

constraints: | $(UV) ## Pin new dependencies in constraints.txt (ARGS=--upgrade moves all pins)
	$(COMPILE) --group dev --group docs --group ray --group engines \
		--output-file constraints.txt $(ARGS)
	$(COMPILE) --group peers --output-file tests/peers/constraints.txt $(ARGS)

# Set-up is silent, so that the first line of `make demo` is the demo's own.
# $(1) is what to install, and $(2) the pins to set free. The first prerequisite has the pins.
define environment
@$(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D)
@grep -Ev '^($(2))==' $< >$(@D)/constraints.txt
@$(UV) pip install --quiet --python $(@D) --constraint $(@D)/constraints.txt $(1)
@touch $@
endef

$(VENV)/.ready: constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group dev)

.venv-lowest/.ready: .venv-lowest/pins.txt
	$(call environment,--group dev --exact --requirements $(@D)/bounds.txt)

# Each lower bound is pinned exactly, so this fails on one that cannot be installed.
# All else keeps its pin from constraints.txt, unless a bound rules that out.
.venv-lowest/pins.txt: constraints.txt $(PROJECTS) tests/project/requirements.py | $(UV)
	@$(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D)
	@$(PYTHON) tests/project/requirements.py >$(@D)/bounds.txt
	@cp $< $@
	@$(RESOLVE) --python $(@D) --group dev --constraint $(@D)/bounds.txt --output-file $@

.venv-peers/.ready: tests/peers/constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group peers)

.venv-ray/.ready: constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group dev --group ray)

.venv-real/.ready: constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group engines)

.venv-docs/.ready: constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group dev --group docs)

.venv-bench/.ready: constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group dev llama-index-llms-openai-like==0.8.1 langextract==1.7.1 matplotlib,tenacity|websockets)

.venv-layout/.ready: constraints.txt $(PROJECTS) | $(UV)
	$(call environment,--group engines liteparse==2.18.0)

# The vendor's package needs openai 2.
.venv-vendor/.ready: constraints.txt | $(UV)
	$(call environment,interfaze-langchain==1.0.0 interfaze==1.0.3 openai==2.54.0,openai)

# Some distributions ship a Python with pip but without venv.
.tools/bin/uv:
	@mkdir -p .tools
	@{ { $(PYTHON) -m venv .tools && .tools/bin/pip install uv; } \
		|| $(PYTHON) -m pip install --upgrade --target .tools uv; } >.tools/install.log 2>&1 \
		|| { cat .tools/install.log; echo "Could not install uv. Install it, then run make again."; exit 1; }
