PYTHON := python$(shell cat .python-version)
TORCH = 2.16
TRITON = 3.9
# What the GPU machines have, on Python 3.12. This torch brings Triton 3.6.
OLDER_TORCH = 2.11
# These have no build for the newest Python, so they are laid over .venv-3.12.
OTHER_TRITONS = 3.4.0 3.5.1 3.7.1 3.8.0

# The tests start hundreds of interpreters, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

BIN = .venv/bin
NODE_BIN = node_modules/.bin
RECORDING_TESTS = tests/capture tests/reproducer
EXAMPLE = site_example/logs --title "Example report" --notes site_example/notes.md

pytest_in = PATH="$(CURDIR)/$(1)/bin:$(CURDIR)/.tools/bin:$$PATH" $(1)/bin/pytest -q -n 2
APT_INSTALL = sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); $$sudo apt-get update -qq && $$sudo apt-get install -y -qq
CONDA_CREATE = micromamba create -q -y -c conda-forge

.PHONY: demo test test-3.12 test-tritons lint lint-web format docs example benchmark browser

demo: .venv-demo/installed
	.venv-demo/bin/tpreport build $(EXAMPLE) -o site

test: .venv/installed .venv-3.12/installed node_modules/installed browser .tools/bin/actionlint
	$(call pytest_in,.venv) --cov

test-3.12: .venv-3.12/installed
	$(call pytest_in,.venv-3.12) $(RECORDING_TESTS) tests/project/test_install.py

test-tritons: $(OTHER_TRITONS:%=test-triton-%) test-3.12 .venv/installed
	$(call pytest_in,.venv) $(RECORDING_TESTS)

test-triton-%: .venv-3.12/installed .tritons/%
	PYTHONPATH="$(CURDIR)/.tritons/$*" $(call pytest_in,.venv-3.12) $(RECORDING_TESTS)

# Triton 3.4 links AMD code with the system's linker.
test-triton-3.4.0: export TRITON_HIP_LLD_PATH = /usr/bin/ld.lld-19
test-triton-3.4.0: /usr/bin/ld.lld-19

lint: .venv/installed lint-web
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-web: node_modules/installed
	$(NODE_BIN)/biome ci --error-on-warnings
	$(NODE_BIN)/tsc

format: .venv/installed node_modules/installed
	$(BIN)/ruff format .
	$(NODE_BIN)/biome format --write

docs: .venv/installed
	$(BIN)/mkdocs build --strict --quiet

example: .venv/installed
	$(BIN)/python site_example/record.py
	$(BIN)/tpreport build $(EXAMPLE) -o site_example/site

benchmark: .venv/installed
	$(BIN)/python benchmarks/commands.py $(LOGS)

.venv-demo/installed: pyproject.toml
	python3 -m venv --clear .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@

# Named by version, so that an environment made with another Python is replaced.
$(BIN)/$(PYTHON):
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml | $(BIN)/$(PYTHON)
	$(BIN)/pip install -q "torch==$(TORCH).*" "triton==$(TRITON).*" -e ".[capture,dev]"
	touch $@

# pyenv's python3.12 runs only once a version is selected. PYENV_VERSION means nothing to any other Python.
# Before 3.12.3, Python cannot start a thread while it exits, and torch.compile's worker pool then hangs.
.venv-3.12/bin/python3.12: export PYENV_VERSION = 3.12
.venv-3.12/bin/python3.12:
	python3.12 -c "import sys; sys.exit(sys.version_info < (3, 12, 3))" && python3.12 -m venv --clear .venv-3.12 || { \
	  $(CONDA_CREATE) -p "$(CURDIR)/.python-3.12" python=3.12 && \
	  .python-3.12/bin/python -m venv --clear .venv-3.12; }

.venv-3.12/installed: pyproject.toml | .venv-3.12/bin/python3.12
	.venv-3.12/bin/pip install -q "torch==$(OLDER_TORCH).*" -e ".[capture,test]"
	touch $@

.PRECIOUS: .tritons/%
.tritons/%: | .venv-3.12/installed
	.venv-3.12/bin/pip install -q --no-deps --target $@ triton==$*

node_modules/installed: package-lock.json
	npm ci
	touch $@

browser:
	@command -v chromium || command -v chromium-browser || command -v google-chrome || { $(APT_INSTALL) chromium; }

/usr/bin/ld.lld-19:
	$(APT_INSTALL) lld-19

# Without micromamba, the tests that need actionlint are skipped, or fail in CI.
.tools/bin/actionlint:
	@if command -v micromamba; then $(CONDA_CREATE) -p "$(CURDIR)/.tools" actionlint; fi
