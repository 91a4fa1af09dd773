# make                build/browserused and build/browserusectl, with man pages and completions in build/share
# make demo [URL=…]   a walk through a page, or the snapshot of any other
# make test           all tests, under ASan and UBSan; TESTS='-k cli' picks among the end-to-end ones
# make bench          against the peers, on an idle machine; BENCH='--tools browseruse' picks
# make lint, format   check and fix the style
# make reference      rewrite the files that derive from the command table
# make install        into $(DESTDIR)$(PREFIX); install-user: into ~/.local; uninstall and uninstall-user undo them
# make deb            the Debian package, in build/

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
# Debian's own, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3

LIBRARIES := libsystemd libwebsockets jansson inih liburiparser libidn2 sqlite3 liblz4
LIBRARY_CFLAGS := $(shell pkg-config --silence-errors --cflags $(LIBRARIES) 2>/dev/null)
LIBRARY_LIBS = $(or $(shell pkg-config --libs $(LIBRARIES)),$(error Libraries are missing: run `make packages`))

override CPPFLAGS += -D_GNU_SOURCE -Idaemon -Idbus --embed-dir=$(BUILD)/embedded $(LIBRARY_CFLAGS)
override CFLAGS += -std=gnu23 -pthread -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes
override LDLIBS += -Wl,--as-needed $(LIBRARY_LIBS) -lm

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
IN_PARALLEL := --no-print-directory -j$(shell nproc) --output-sync

LIBRARY_SOURCES := $(wildcard daemon/*/*.c daemon/*/*/*.c) daemon/scripts.c
CLIENT_SOURCES := $(wildcard dbus/client/*.c)
UNIT_SOURCES := $(wildcard tests/unit/test-*.c)
SOURCES := $(LIBRARY_SOURCES) daemon/main.c $(CLIENT_SOURCES) $(wildcard dbus/*.c) $(UNIT_SOURCES)

PROGRAMS := $(BUILD)/browserused $(BUILD)/browserusectl
GENERATORS := $(BUILD)/manual $(BUILD)/completion
MAN_PAGES := $(addprefix $(BUILD)/share/,browserusectl.1 browseruse.conf.5 browserused.8)
COMPLETIONS := $(addprefix $(BUILD)/share/browserusectl.,bash zsh fish)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)

.PHONY: all bench packages demo test test-programs test-unit test-e2e reference clean
.DELETE_ON_ERROR:

all: $(PROGRAMS) $(MAN_PAGES) $(COMPLETIONS)

# Each program takes from the archive only what it uses, so the client starts without the daemon's libraries.
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/browserused: $(BUILD)/daemon/main.o $(BUILD)/libbrowseruse.a
	$(LINK)

$(BUILD)/browserusectl: $(CLIENT_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libbrowseruse.a
	$(LINK)

$(BUILD)/reference: $(BUILD)/dbus/reference.o $(BUILD)/libbrowseruse.a
	$(LINK)

$(UNIT_TESTS): %: %.o $(BUILD)/libbrowseruse.a
	$(LINK) -lcmocka

$(BUILD)/libbrowseruse.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
	$(RM) $@
	$(AR) rcs $@ $^

# An older compiler would stop at the options, before macro.h can say what is needed.
$(BUILD)/compiler.i:
	@mkdir -p $(@D)
	$(CC) -E -o $@ -include daemon/base/macro.h -x c /dev/null

$(BUILD)/%.o: %.c | $(BUILD)/compiler.i
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The files of the page script share one function scope; all build on dom.js, and api.js on all.
SCRIPTS := daemon/page/script
PAGE_SCRIPT := $(SCRIPTS)/dom.js $(filter-out %/dom.js %/api.js,$(sort $(wildcard $(SCRIPTS)/*.js))) $(SCRIPTS)/api.js

STRIP_SCRIPT := sed -E 's/^ +//; /^(\/\/|\/\*|\*|$$)/d'

$(BUILD)/embedded/page.js: $(PAGE_SCRIPT)
	@mkdir -p $(@D)
	{ echo '(() => { "use strict";'; $(STRIP_SCRIPT) $^; echo '})()'; } >$@

$(BUILD)/embedded/herald.js: daemon/engine/bidi/herald.js
$(BUILD)/embedded/result.js: daemon/commands/result.js
$(addprefix $(BUILD)/embedded/,herald.js result.js):
	@mkdir -p $(@D)
	$(STRIP_SCRIPT) $^ >$@

$(BUILD)/daemon/scripts.o: $(addprefix $(BUILD)/embedded/,page.js herald.js result.js)

-include $(SOURCES:%.c=$(BUILD)/%.d)

packages:
	@packaging/install-packages build

demo:
	@packaging/install-packages build
	@$(MAKE) $(IN_PARALLEL) --silent all
	@tests/demo $(BUILD)

test:
	@packaging/install-packages build deb test
	@$(MAKE) $(IN_PARALLEL) --silent BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test-programs
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test-unit test-e2e

test-programs: all $(BUILD)/reference $(UNIT_TESTS)

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

tests/mcp/node_modules: tests/mcp/package-lock.json
	npm --prefix tests/mcp ci --silent --ignore-scripts --no-audit --no-fund
	touch $@

test-e2e: all $(BUILD)/reference tests/mcp/node_modules
	cd tests/e2e && BUILD=$(BUILD) $(PYTHON) -B -m pytest -q -n 3 $(TESTS)

bench:
	@packaging/install-packages build test lint
	@$(MAKE) $(IN_PARALLEL) --silent all
	npm --prefix tests/bench ci --silent --ignore-scripts --no-audit --no-fund
	BUILD=$(BUILD) $(PYTHON) -B tests/bench/bench.py $(BENCH)

reference: $(BUILD)/reference
	$< xml >dbus/org.browseruse.Instance1.xml
	$< markdown >docs/commands.md

clean:
	$(RM) -r $(BUILD)

include packaging/manual.mk packaging/install.mk $(wildcard tests/*/*.mk)
