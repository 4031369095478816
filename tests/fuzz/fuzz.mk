# make fuzz         fuzz each of FUZZ_TARGETS for FUZZ_SECONDS
# make fuzz-check   replay the kept inputs, and make a short pass that is the same each time
# docs/fuzzing.md has the rest.

FUZZ_TARGETS ?= $(notdir $(basename $(wildcard tests/fuzz/targets/*.c)))
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_BUILD ?= $(BUILD)/fuzz
# Tracing comparisons costs more than it finds: the dictionaries have the words.
FUZZ_CFLAGS ?= -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
               -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth \
               -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c tests/fuzz/targets/*.c)
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(BUILD)/%.o)
FUZZ_REPLACED := $(shell sed -n 's/^DECLARE_REPLACEMENT(\(.*\));/\1/p' tests/fuzz/replacements.c)

PACKAGES_fuzz = clang libclang-rt-dev llvm python3 g++ gdb
PACKAGES_fuzz-check = $(PACKAGES_fuzz)
PACKAGES_lint += libclang-rt-dev

.PHONY: fuzz fuzz-check fuzzers fuzz-objects lint-fuzz
.SECONDARY: $(FUZZ_OBJECTS)

fuzz: fuzzers $(BUILD)/fuzz-seeds/complete
	@tests/fuzz/run.sh $(FUZZ_BUILD) $(BUILD)/fuzz-seeds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-check: fuzzers $(BUILD)/fuzz-seeds/complete
	@tests/fuzz/run.sh $(FUZZ_BUILD) $(BUILD)/fuzz-seeds check $(FUZZ_TARGETS)

fuzzers: | $(SETUP)
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)' \
	    $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%-fuzzer)

$(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/targets/%.o $(TESTED_OBJECTS) \
                   $(filter-out $(BUILD)/tests/fuzz/targets/%,$(FUZZ_OBJECTS))
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_REPLACED:%=-Wl,--wrap=%) $(LDFLAGS) \
	    -o $@ $^ $(LIBRARIES)

# The cores and thread dumps that `make test` leaves are used if they are there.
$(BUILD)/fuzz-seeds/complete: tests/fuzz/make_seeds.py $(wildcard tests/fuzz/seeds/*) \
                              $(BUILD)/bp/complete $(rule_files) \
                              $(wildcard $(BUILD)/cores/complete $(BUILD)/java/complete) | $(SETUP)
	rm -rf $(@D)
	python3 -B tests/fuzz/make_seeds.py $(BUILD) $(@D)
	touch $@

fuzz-objects: $(FUZZ_OBJECTS)

lint: lint-fuzz

lint-fuzz: | $(SETUP)
	clang-format --dry-run --Werror $(FUZZ_SOURCES)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' fuzz-objects
	printf '%s\n' $(FUZZ_SOURCES) | xargs -I FILE clang-tidy --quiet FILE -- $(LANGUAGE) $(WARNINGS)

-include $(wildcard $(FUZZ_OBJECTS:.o=.d))
