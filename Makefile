# PYTHON makes the environment in VENV. PINS adds requirements, such as "jax==0.10.*".
PYTHON ?= python3
VENV ?= .venv
PINS ?=
BIN = $(abspath $(VENV))/bin
RUN = PATH="$(BIN):$$PATH"

.PHONY: lab test lint bench bundle

lab: $(VENV)/.lab
	$(RUN) "$(BIN)/jupyter" lab $(if $(filter 0,$(shell id -u)),--allow-root) $(LAB_FLAGS) \
		notebooks/01-first-profile.ipynb

test: $(VENV)/.test
	$(RUN) "$(BIN)/pytest" $(PYTEST_FLAGS)

lint: $(VENV)/.test $(VENV)/.lint node_modules/.package-lock.json
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	npm run --silent lint

# The bundle is committed, so that installing needs no Node. `lint` checks that it is current.
bundle: node_modules/.package-lock.json
	npm run --silent format
	npm run --silent build

node_modules/.package-lock.json: package-lock.json
	@command -v npm >/dev/null || { echo "This needs Node 20 or later, with npm."; exit 1; }
	npm ci --silent --ignore-scripts

# A missed goal does not stop the next benchmark.
bench: $(VENV)/.bench
	-"$(BIN)/python" benchmarks/capture_cost.py
	-NBPROF_HOOK=python "$(BIN)/python" benchmarks/capture_cost.py --no-peer tiny train
	-"$(BIN)/python" -m benchmarks.capture_parts
	-"$(BIN)/python" -m benchmarks.device_cost
	-"$(BIN)/python" -m benchmarks.report_speed
	-"$(BIN)/python" benchmarks/observer_cost.py
	-"$(BIN)/python" benchmarks/load_speed.py
	-"$(BIN)/python" -m benchmarks.cluster_cost
	-"$(BIN)/python" benchmarks/check_cost.py
	-"$(BIN)/python" benchmarks/long_run.py
	-"$(BIN)/python" benchmarks/array_cost.py
	-"$(BIN)/python" benchmarks/finding_prices.py
	-"$(BIN)/python" benchmarks/kernel_counts.py
	-"$(BIN)/python" -m benchmarks.oracle
	-"$(BIN)/python" -m benchmarks.fusion_shares
	-"$(BIN)/python" -m benchmarks.loop_shares
	-"$(BIN)/python" -m benchmarks.layer_shares
	-MALLOC_MMAP_THRESHOLD_=131072 "$(BIN)/python" -m benchmarks.buffer_sums
	-"$(BIN)/python" -m benchmarks.target_sums
	-"$(BIN)/python" -m benchmarks.memory_savings
	-"$(BIN)/python" benchmarks/program_cost.py
	-"$(BIN)/python" benchmarks/compile_stages.py
	-"$(BIN)/python" -m benchmarks.thread_lines
	-"$(BIN)/python" benchmarks/diff_noise.py
	-"$(BIN)/python" benchmarks/compare_trials.py

$(VENV)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "nbprof needs Python 3.11 or later. Try: make PYTHON=python3.13 $(MAKECMDGOALS)"; exit 1; }
	$(PYTHON) -m venv "$(VENV)"

$(VENV)/.lab $(VENV)/.test $(VENV)/.lint $(VENV)/.bench: $(VENV)/.%: pyproject.toml nbprof/_jax/call_hook.c | $(VENV)/bin/python
	"$(BIN)/python" -m pip install --quiet --editable ".[$*]" $(foreach pin,$(PINS),"$(pin)")
	touch "$@"
