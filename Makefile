BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := libsystemd libwebsockets jansson inih liburiparser libidn2 sqlite3

override CPPFLAGS += -D_GNU_SOURCE -Idaemon -MMD -MP $(shell pkg-config --cflags $(PACKAGES))
override CFLAGS += -std=gnu17 -pthread -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes
override LDLIBS += -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -lm

SOURCES := $(filter-out daemon/main.c,$(wildcard daemon/*/*.c daemon/engine/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/page-script.o

all: $(BUILD)/browserused

$(BUILD)/browserused: $(BUILD)/daemon/main.o $(BUILD)/libbrowseruse.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/libbrowseruse.a: $(OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# The files of the page script share one function scope; api.js, which runs code at once, comes last.
PAGE_SCRIPT := $(filter-out %/api.js,$(sort $(wildcard daemon/page/script/*.js))) daemon/page/script/api.js

$(BUILD)/page-script.js: $(PAGE_SCRIPT)
	@mkdir -p $(@D)
	{ echo '(() => { "use strict";'; sed -E 's/^ +//; /^(\/\/|\/\*|\*|$$)/d' $^; echo '})()'; } >$@

$(BUILD)/page-script.o: $(BUILD)/page-script.js
	{ echo 'const char page_script[] = {'; od -An -v -tu1 $< | sed -E 's/[0-9]+/&,/g'; echo '0 };'; } | \
		$(CC) $(CFLAGS) -funsigned-char -x c -c -o $@ -

-include $(OBJECTS:.o=.d) $(BUILD)/daemon/main.d
