PYTHON ?= python3
TORCH = 2.13.0
NEWEST_TRITON = 3.9.0
OLDER_TRITONS = 3.4.0 3.5.1 3.6.0 3.7.1 3.8.0
BIN = .venv/bin
PYTEST = PATH="$(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$$PATH" $(BIN)/pytest -q -n 2
APT_INSTALL = sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); $$sudo apt-get update -qq && $$sudo apt-get install -y -qq
EXAMPLE = site_example/logs --title "Example report" --notes site_example/notes.md

.PHONY: demo test lint docs example test-tritons benchmark browser

demo: .venv-demo/installed
	.venv-demo/bin/tpreport build $(EXAMPLE) -o site

test: .venv/installed .tritons/3.6.0 browser .tools/bin/actionlint
	$(PYTEST)

test-tritons: $(OLDER_TRITONS:%=test-triton-%)
	$(PYTEST) tests/capture tests/reproducer

test-triton-%: .venv/installed .tritons/%
	PYTHONPATH="$(CURDIR)/.tritons/$*" $(PYTEST) tests/capture tests/reproducer

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/mkdocs build --strict --quiet

example: .venv/installed
	$(BIN)/python site_example/record.py
	$(BIN)/tpreport build $(EXAMPLE) -o site_example/site

benchmark: .venv/installed
	$(BIN)/python benchmarks/commands.py $(LOGS)

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@

# Triton goes in last and alone, because torch's CUDA builds pin an older one.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q torch==$(TORCH) numpy -e ".[dev]"
	$(BIN)/pip install -q --no-deps triton==$(NEWEST_TRITON)
	touch $@

.PRECIOUS: .tritons/%
.tritons/%: | .venv/installed
	$(BIN)/pip install -q --no-deps --target $@ triton==$*

browser:
	@command -v chromium || command -v chromium-browser || command -v google-chrome || { $(APT_INSTALL) chromium; }

# Triton 3.4 links AMD code with the system's linker.
test-triton-3.4.0: export TRITON_HIP_LLD_PATH = /usr/bin/ld.lld-19
test-triton-3.4.0: /usr/bin/ld.lld-19
/usr/bin/ld.lld-19:
	$(APT_INSTALL) lld-19

.tools/bin/actionlint:
	@if command -v micromamba; then micromamba create -q -y -p "$(CURDIR)/.tools" -c conda-forge actionlint; fi
