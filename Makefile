# make            build build/triage
# make demo       diagnose a sample hang
# make test       unit and command-line tests, plain and under the sanitizers
# make lint       formatting, static analysis, and warnings as errors
# make bench      speed and memory against grep, gdb, drgn and nm
# make install    install under $(DESTDIR)$(PREFIX)
# make setup GOAL install the Debian packages that GOAL needs, then make it

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# A directory of real dumps for `test` and `bench`; docs/testing.md has its layout.
CORPUS ?= $(wildcard ../shared/corpus)

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
           -Wmissing-prototypes -Wwrite-strings -Wundef -Wvla -Wno-missing-field-initializers
LANGUAGE = -std=c11 -D_GNU_SOURCE -I.
SANITIZERS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LIBRARIES = -lsqlite3 -lpcre2-8 -ldw -lelf -lZydis -lz -liberty -lm

SOURCES := $(wildcard base/*.c schema/*.c parsers/*.c parsers/*/*.c analyzers/*.c cli/*.c)
TEST_SOURCES := $(wildcard tests/unit/*.c)
SCENARIOS := $(wildcard tests/cores/programs/*.c tests/cores/programs/*.cc)
HEADERS := $(wildcard */*.h */*/*.h tests/cores/programs/*.h)
SCRIPTS := .ci/run $(wildcard scripts/*.sh tests/*.sh tests/*/*.sh tests/*/*.bash tests/*/*.bats)

# SQL that is compiled into the program.
schema_files := $(sort $(wildcard schema/*.sql))
view_files := $(sort $(wildcard analyzers/views/*.sql))
rule_files := $(sort $(wildcard analyzers/rules/*.sql))
given_files := $(sort $(wildcard cli/given/*.sql))
EMBEDDED := $(patsubst %,$(BUILD)/embedded/%.o,schema_files view_files rule_files given_files)

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(EMBEDDED)
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o) $(filter-out %/main.o,$(OBJECTS))

PACKAGES = gcc libc6-dev libsqlite3-dev libpcre2-dev libxxhash-dev libiberty-dev \
           libdw-dev libzydis-dev libarchive-dev zlib1g-dev
PACKAGES_test = libcmocka-dev bats jq sqlite3 bsdutils python3 xz-utils zstd \
                g++ clang gdb dwz libc6-dbg libdebuginfod1 default-jdk-headless coz-profiler qemu-user \
                gcc-aarch64-linux-gnu gcc-powerpc64-linux-gnu gcc-powerpc64le-linux-gnu \
                gcc-riscv64-linux-gnu $(patsubst %,libc6-dev-%-cross,arm64 ppc64 ppc64el riscv64)
PACKAGES_lint = libcmocka-dev g++ clang-format clang-tidy shellcheck flake8 mypy
PACKAGES_bench = g++ python3 python3-drgn gdb libc6-dbg

# When `setup` is among the goals, all else waits for it.
SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all setup demo test test-programs lint bench install clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.SECONDARY: $(EMBEDDED:.o=.c)

all: $(BUILD)/triage

$(BUILD)/triage: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/unit-tests: $(TEST_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The folder is a prerequisite so that a removed file is noticed.
$(BUILD)/embedded/%.c: scripts/embed.sh $$($$*) $$(dir $$(firstword $$($$*)))
	@mkdir -p $(@D)
	scripts/embed.sh $* $($*) > $@

$(BUILD)/embedded/%.o: $(BUILD)/embedded/%.c | $(SETUP)
	$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

setup:
	scripts/install-packages.sh $(PACKAGES) $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal)))

demo: $(BUILD)/triage
	$(BUILD)/triage --fail-on never tests/fixtures/stuck-compile.txt

test-programs: $(BUILD)/triage $(BUILD)/unit-tests

$(BUILD)/cores/complete: $(wildcard tests/cores/*.py tests/cores/*.sh tests/cores/programs/*) | $(SETUP)
	tests/cores/make_cores.sh $(@D)

test: test-programs $(BUILD)/cores/complete
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)' test-programs
	@CORPUS='$(CORPUS)' CORES='$(abspath $(BUILD)/cores)' tests/run.sh $(BUILD) $(BUILD)/sanitized

lint: | $(SETUP)
	clang-format --dry-run --Werror $(SOURCES) $(TEST_SOURCES) $(SCENARIOS) $(HEADERS)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' test-programs
	printf '%s\n' $(SOURCES) $(TEST_SOURCES) | \
	    xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- $(LANGUAGE) $(WARNINGS)
	clang-tidy --quiet $(SCENARIOS) -- -D_GNU_SOURCE -Wall
	shellcheck $(SCRIPTS)
	flake8 --max-line-length 100 bench tests
	mypy --strict --cache-dir $(BUILD)/mypy bench

bench: $(BUILD)/triage
	python3 -B bench/javacore.py $(BUILD)/triage $(if $(CORPUS),$(CORPUS)/java/liberty-series)
	python3 -B bench/core.py $(BUILD)/triage

install: $(BUILD)/triage
	install -D -m 755 $(BUILD)/triage '$(DESTDIR)$(PREFIX)/bin/triage'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/triage' README.md LICENSE
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/triage/docs' docs/*.md

clean:
	rm -rf $(BUILD)

-include $(wildcard $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d))
