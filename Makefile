# Each target sets up .venv itself, and again only when the dependencies change.
#   make book ARGS="--preset smoke"      make test ARGS="-m 'not model'"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready-$(shell cat pyproject.toml constraints.txt | cksum | cut -d' ' -f1)

.PHONY: book test lab lint bench compiled

book: $(READY)-base compiled
	$(BIN)/fairnb build $(ARGS)

test: $(READY)-dev compiled
	$(BIN)/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

lab: $(READY)-lab
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks $(ARGS)

lint: $(READY)-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: $(READY)-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

# Where Python may write no bytecode, each kernel would compile the package anew.
compiled: $(READY)-base
	@$(BIN)/python -m compileall -q fairnb

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "fairnb needs Python 3.11 to 3.14. Name one: make PYTHON=python3.12"; exit 2; }
	@$(PYTHON) install_torch.py --check
	$(PYTHON) -m venv $(VENV)

$(READY)-base: EXTRA =
$(READY)-lab: EXTRA = [lab]
$(READY)-dev: EXTRA = [dev]
$(READY)-base $(READY)-lab $(READY)-dev: | $(BIN)/pip
	$(BIN)/python install_torch.py
	$(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt -e ".$(EXTRA)"
	@find $(VENV) -maxdepth 1 -name '.ready-*' ! -name '$(notdir $(READY))-*' -delete
	@touch $@ $(READY)-base $(if $(findstring dev,$(EXTRA)),$(READY)-lab)
