C_FILES := $(SOURCES) $(shell find daemon dbus tests -name node_modules -prune -o -name '*.h' -print)
SHELL_FILES = $(shell grep -rlE '^#!.*/(ba)?sh$$' .ci packaging tests --exclude-dir=node_modules)
NODE_TOOLS := tests/lint/node_modules/.bin

LINTERS := lint-format lint-includes lint-python lint-shell lint-javascript lint-types lint-c
PRETTIER := $(NODE_TOOLS)/prettier --config tests/lint/prettier.json --log-level warn "{daemon,tests/bench,tests/mcp}/**/*.{js,mjs}"

.PHONY: lint format $(LINTERS)

lint:
	@packaging/install-packages build test lint
	@$(MAKE) $(IN_PARALLEL) --silent --keep-going BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' $(LINTERS)

format: $(NODE_TOOLS)
	clang-format-22 -i $(C_FILES)
	$(PRETTIER) --write

lint-format: $(NODE_TOOLS)
	clang-format-22 --dry-run --Werror $(C_FILES)
	$(PRETTIER) --check

lint-c: $(SOURCES:%.c=$(BUILD)/%.tidy)

# By way of the object, a file is checked again only when it or one of its headers has changed.
$(SOURCES:%.c=$(BUILD)/%.tidy): $(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	clang-tidy-22 --quiet $< -- $(CPPFLAGS) -std=gnu23 -fno-caret-diagnostics
	touch $@

lint-includes:
	tests/lint/check-includes

lint-python:
	$(PYTHON) -m flake8 --max-line-length=120 --extend-exclude=node_modules tests

lint-shell:
	shellcheck $(SHELL_FILES)

$(NODE_TOOLS): tests/lint/package-lock.json
	npm --prefix tests/lint ci --silent --ignore-scripts --no-audit --no-fund
	touch $@

lint-javascript: $(NODE_TOOLS)
	$(NODE_TOOLS)/eslint --config tests/lint/eslint.config.mjs --max-warnings 0 daemon tests

lint-types: $(NODE_TOOLS)
	$(NODE_TOOLS)/tsc --project tests/lint/tsconfig.json
	$(NODE_TOOLS)/tsc --project tests/lint/tsconfig.viewer.json
