# make fuzz           each target for ten minutes; FUZZ_SECONDS=60 and FUZZ_TARGETS='url ini' choose
# make test-fuzz      each for a fixed number of runs from a fixed seed; part of `make test`
# make fuzz-coverage  the lines that the seeds, and the inputs that `make fuzz` has kept, reach

FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz-%.c,%,$(wildcard tests/fuzz/fuzz-*.c))
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 3000
FUZZ_CC ?= clang-22
# Inputs that reached something new, and those that failed.
FUZZ_FINDS ?= $(BUILD)/fuzz/finds

SOURCES += $(wildcard tests/fuzz/*.c)
-include $(wildcard $(BUILD)/tests/fuzz/*.d)

FUZZED_SOURCES := $(wildcard $(addprefix daemon/,base/*.c config/*.c schema/*.c engine/*.c engine/*/*.c wire/wire.c \
	frontend/envelope.c $(patsubst %,page/%*.c,budget diff identity keys outline prose render ticking)))
FUZZERS = $(FUZZ_TARGETS:%=$(BUILD)/fuzz-%)

# How deep the stack gets depends on where it lies, so as a signal it would make runs differ.
FUZZ_CFLAGS := $(SANITIZE) -gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth
FUZZ_MAKE = $(MAKE) --no-print-directory --silent CC='$(FUZZ_CC)' FUZZ_FINDS=$(FUZZ_FINDS)
FUZZ_SANITIZED = $(FUZZ_MAKE) BUILD=$(BUILD)/fuzz CFLAGS='$(FUZZ_CFLAGS)'

.PHONY: fuzz test-fuzz fuzz-coverage fuzzers

test: test-fuzz

fuzz test-fuzz:
	@packaging/install-packages build test
	@$(FUZZ_SANITIZED) $(IN_PARALLEL) fuzzers
	@$(FUZZ_SANITIZED) $(FUZZ_TARGETS:%=run-$@-%)

fuzz-coverage:
	@$(FUZZ_MAKE) $(IN_PARALLEL) BUILD=$(BUILD)/fuzz-coverage CFLAGS='-fprofile-instr-generate -fcoverage-mapping' \
		$(FUZZ_TARGETS:%=run-$@-%)

fuzzers: $(FUZZERS)

# The mutator is no part of what is explored.
$(BUILD)/tests/fuzz/mutate.o: override CFLAGS += -fno-sanitize=all

$(BUILD)/libfuzzed.a: $(patsubst %.c,$(BUILD)/%.o,$(FUZZED_SOURCES) $(filter-out tests/fuzz/fuzz-%,$(wildcard tests/fuzz/*.c)))
	$(RM) $@
	$(AR) rcs $@ $^

$(FUZZERS): $(BUILD)/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/mutate.o $(BUILD)/libfuzzed.a
	$(LINK) -fsanitize=fuzzer -no-pie -Wl,--wrap=clock_gettime,--wrap=download_end

# The seeds are named one by one, since the order within a directory differs between machines.
comma := ,
FUZZ = mkdir -p $(FUZZ_FINDS)/$* && $< -max_len=8192 -len_control=100 -timeout=25 -reload=0 -dict=tests/fuzz/$*.dict \
	-artifact_prefix=$(FUZZ_FINDS)/$*- -seed_inputs=$(subst $() ,$(comma),$(sort $(wildcard tests/fuzz/seeds/$*/*)))

run-fuzz-%: $(BUILD)/fuzz-%
	$(FUZZ) -max_total_time=$(FUZZ_SECONDS) -print_final_stats=1 $(FUZZ_FINDS)/$*

# The values that the code compares include addresses, which differ between runs.
run-test-fuzz-%: $(BUILD)/fuzz-%
	$(FUZZ) -seed=1 -runs=$(FUZZ_RUNS) -use_cmp=0 2>$<.log || { tail -n 80 $<.log; false; }
	sed -nE 's/^#([0-9]+)\sDONE +(.*) lim:.*/fuzz-$*: \1 runs, \2/p' $<.log

run-fuzz-coverage-%: $(BUILD)/fuzz-%
	mkdir -p $(FUZZ_FINDS)/$*
	LLVM_PROFILE_FILE=$<.profraw $< -runs=0 $(FUZZ_FINDS)/$* tests/fuzz/seeds/$* 2>$<.log
	llvm-profdata-22 merge -o $<.profdata $<.profraw
	llvm-cov-22 show -instr-profile=$<.profdata $< daemon >$<.txt
	echo 'fuzz-$*, line by line in $<.txt'
	llvm-cov-22 report -instr-profile=$<.profdata $< daemon | awk '$$1 ~ /\.c$$/ && $$8 > $$9 { print "  " $$10 "\t" $$1 }'
