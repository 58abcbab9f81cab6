PYTHON ?= python3
PHP ?= php
BIN := .venv/bin

.PHONY: demo quick test bench real-plugins host lint test-tools php-cli

demo: .venv/installed
	$(BIN)/plugincompass test examples/vendor-login

# Lint, and the tests that need no server. Node and PHP only check syntax and run snippets.
quick: php-cli lint
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m tests.prefetch nodejs
	$(BIN)/pytest -n 2 --dist worksteal -m 'not server'

test: test-tools
	$(BIN)/pytest -n 2 --dist worksteal

# For example: make bench SECTIONS='embedded ssh'
bench: test-tools
	$(BIN)/python -m benchmarks $(SECTIONS)

# For example: make real-plugins PLUGINS=~/plugins FLAGS='--jobs 2 --require ~/woocommerce'
real-plugins: test-tools
	@test -n "$(PLUGINS)" || { echo "Name a folder of plugins: make real-plugins PLUGINS=folder"; exit 2; }
	$(BIN)/python -m benchmarks.real_plugins $(PLUGINS) $(FLAGS)

# For example: make host HOST_OPTIONS='--web apache --https'
host: test-tools
	$(BIN)/python -m tests.stack $(HOST_OPTIONS)

# Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source again.
test-tools: .venv/installed-dev
	$(BIN)/python -m compileall -q src
	scripts/install-test-packages
	$(BIN)/python -m tests.prefetch

php-cli:
	@command -v php >/dev/null || scripts/install-test-packages php-cli

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@command -v $(PHP) >/dev/null || { echo "Linting PHP needs php: install it, or set PHP=/path/to/php."; exit 1; }
	find src examples -name '*.php' -print0 | xargs -0 -n 1 $(PHP) -l

# pip is the target because a failed `venv` leaves python behind, but not pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed
