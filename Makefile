# make            build build/triage
# make demo       diagnose a sample hang
# make test       unit and command-line tests, plain and under the sanitizers
# make lint       formatting, static analysis, warnings as errors, and which folder uses which
# make bench      speed and memory against grep, gdb, drgn, nm, wc, cp and bprecover
# make docs       renew docs/reference.md and the screenshot
# make install    install under $(DESTDIR)$(PREFIX)
# make setup GOAL install the packages that GOAL needs, then make it
# The files that are included at the end have more: deb, fuzz and interface among them.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# A directory of real dumps for `test` and `bench`; docs/testing.md has its layout.
CORPUS ?= $(wildcard ../shared/corpus)
# Where `setup` puts conda-forge's builds of ADIOS and actionlint.
ADIOS1 ?= $(BUILD)/peers/adios1
ADIOS2 ?= $(BUILD)/peers/adios2
ACTIONLINT ?= $(BUILD)/peers/actionlint

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
           -Wmissing-prototypes -Wwrite-strings -Wundef -Wvla -Wno-missing-field-initializers
LANGUAGE = -std=c11 -D_GNU_SOURCE -I.
SANITIZERS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
LIBRARIES = -lsqlite3 -lpcre2-8 -ldw -lelf -lZydis -lz -liberty -lm -pthread

SOURCES := $(wildcard base/*.c schema/*.c parsers/*.c parsers/*/*.c analyzers/*.c \
                      analyzers/*/*.c analyzers/*/*/*.c cli/*.c cli/*/*.c)
UNIT_SOURCES := $(wildcard tests/unit/*.c) tests/instructions/dice.c
INSTRUCTION_SOURCES := $(wildcard tests/instructions/*.c)
TEST_SOURCES := $(sort $(UNIT_SOURCES) $(INSTRUCTION_SOURCES))
RUNNER_SOURCES := $(wildcard tests/instructions/runner/*.c)
BP_WRITERS := $(wildcard tests/bp/programs/*)
SCENARIOS := $(filter-out $(BP_WRITERS),$(wildcard tests/*/programs/*.c tests/*/programs/*.cc bench/*.c))
HEADERS := $(wildcard */*.h */*/*.h */*/*/*.h)
SCRIPTS := .ci/run tests/limits/capped $(wildcard scripts/*.sh tests/*.sh tests/docs/bin/* \
                                                  tests/*/*.sh tests/*/*.bash tests/*/*.bats)

# Text that is compiled into the program.
schema_files := $(sort $(wildcard schema/*.sql))
unsaved_files := $(sort $(wildcard schema/unsaved/*.sql))
view_files := $(sort $(wildcard analyzers/views/*.sql))
rule_files := $(sort $(wildcard analyzers/rules/*.sql))
name_files := $(sort $(wildcard analyzers/names/*.names))
given_files := $(sort $(wildcard cli/given/*.sql))
template_files := $(sort $(wildcard cli/templates/*.sql))
style_files := cli/report/page.css
EMBEDDED := $(patsubst %,$(BUILD)/embedded/%_files.o, \
                schema unsaved view rule name given template style)

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(EMBEDDED)
TESTED_OBJECTS := $(filter-out %/main.o,$(OBJECTS))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)

# The programs that execute instructions for tests/instructions, named as their compilers are.
RUNNER_TARGETS = x86_64 aarch64 powerpc64 powerpc64le riscv64
runner_sources = $(patsubst %,tests/instructions/runner/%.c,main $(patsubst powerpc%,ppc64,$(1)))

PACKAGES = gcc libc6-dev libsqlite3-dev libpcre2-dev libxxhash-dev libiberty-dev \
           libdw-dev libzydis-dev libarchive-dev zlib1g-dev libreadline-dev libcurl4-openssl-dev
CROSS_COMPILERS = $(patsubst %,gcc-%-linux-gnu,aarch64 powerpc64 powerpc64le riscv64) \
                  $(patsubst %,libc6-dev-%-cross,arm64 ppc64 ppc64el riscv64)
PACKAGES_test = libcmocka-dev bats jq sqlite3 bsdutils python3 xz-utils zstd libadios-bin strace tmux \
                g++ clang gdb dwz libc6-dbg libdebuginfod1 default-jdk-headless coz-profiler qemu-user \
                zip bzip2 lz4 libhikaricp-java elfutils gfortran lldb procps chromium cmark-gfm \
                libxml2-utils python3-yaml libcurl4 parallel $(CROSS_COMPILERS)
PACKAGES_lint = libcmocka-dev libadios-dev g++ clang-format clang-tidy shellcheck flake8 mypy \
                $(CROSS_COMPILERS)
PACKAGES_bench = g++ python3 python3-drgn gdb libc6-dbg

# When `setup` is among the goals, all else waits for it.
SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all setup demo test test-programs runners lint bench docs clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.SECONDARY: $(EMBEDDED:.o=.c)

all: $(BUILD)/triage

$(BUILD)/triage: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/unit-tests: $(UNIT_SOURCES:%.c=$(BUILD)/%.o) $(TESTED_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/instruction-tests: $(INSTRUCTION_SOURCES:%.c=$(BUILD)/%.o) $(TESTED_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# A runner's registers are random, so it must not rely on the thread pointer or on RISC-V's gp.
$(BUILD)/runners/%: $$(call runner_sources,$$*) tests/instructions/runner/context.h \
                    tests/instructions/snapshot.h | $(SETUP)
	@mkdir -p $(@D)
	$*-linux-gnu-gcc $(LANGUAGE) $(WARNINGS) $(filter -Werror,$(CFLAGS)) -O2 -static \
	    -fno-stack-protector -Wl,--no-relax -o $@ $(filter %.c,$^)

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
ifneq ($(filter test lint,$(MAKECMDGOALS)),)
	scripts/install-peer.sh $(ADIOS2) 'adios2=2.12.*=mpi_mpich*'
	scripts/install-peer.sh $(ACTIONLINT) actionlint
endif
ifneq ($(filter bench,$(MAKECMDGOALS)),)
	scripts/install-peer.sh $(ADIOS1) 'adios=1.13.*=nompi*'
endif

demo: $(BUILD)/triage
	$(BUILD)/triage --fail-on never tests/fixtures/stuck-compile.txt

test-programs: $(BUILD)/triage $(BUILD)/unit-tests $(BUILD)/instruction-tests

runners: $(RUNNER_TARGETS:%=$(BUILD)/runners/%)

$(BUILD)/cores/complete: $(wildcard tests/cores/*.py tests/cores/*.sh tests/cores/programs/*) | $(SETUP)
	tests/cores/make_cores.sh $(@D)

# After the cores, some of which need a machine that does nothing else.
$(BUILD)/java/complete: $(wildcard tests/java/*.sh tests/java/programs/*) | $(BUILD)/cores/complete
	tests/java/make_dumps.sh $(@D)

$(BUILD)/bp/complete: $(wildcard tests/bp/samples/*.tar.xz) | $(SETUP)
	rm -rf $(@D)
	mkdir -p $(@D)
	for archive in $^; do tar -C $(@D) -xf $$archive || exit; done
	touch $@

test: test-programs runners $(BUILD)/cores/complete $(BUILD)/java/complete $(BUILD)/bp/complete
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)' test-programs
	@CORPUS='$(CORPUS)' CORES='$(abspath $(BUILD)/cores)' BP_SAMPLES='$(abspath $(BUILD)/bp)' \
	    ADIOS2='$(abspath $(ADIOS2))' RUNNERS='$(abspath $(BUILD)/runners)' \
	    JAVA_DUMPS='$(abspath $(BUILD)/java)' ACTIONLINT='$(abspath $(ACTIONLINT))' \
	    tests/run.sh $(BUILD) $(BUILD)/sanitized

lint: | $(SETUP)
	scripts/check-layers.sh
	clang-format --dry-run --Werror $(SOURCES) $(TEST_SOURCES) $(RUNNER_SOURCES) $(SCENARIOS) \
	    $(BP_WRITERS) $(HEADERS)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' test-programs runners
	printf '%s\n' $(SOURCES) $(TEST_SOURCES) | \
	    xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- $(LANGUAGE) $(WARNINGS)
	$(foreach target,$(RUNNER_TARGETS),clang-tidy --quiet $(call runner_sources,$(target)) -- \
	    --target=$(target)-linux-gnu $(LANGUAGE) $(WARNINGS) &&) true
	clang-tidy --quiet $(SCENARIOS) -- -D_GNU_SOURCE -Wall
	if [ -d $(ADIOS2)/include ]; then \
	    clang-tidy --quiet $(BP_WRITERS) -- -Wall -DADIOS2_USE_MPI -isystem $(ADIOS2)/include; \
	else echo "$(BP_WRITERS): not analysed, for want of the headers of ADIOS2"; fi
	shellcheck $(SCRIPTS)
	flake8 --max-line-length 100 bench tests
	mypy --strict --cache-dir $(BUILD)/mypy bench

# Each runs even if one before it has missed a limit.
bench: $(BUILD)/triage
	@status=0; \
	python3 -B bench/javacore.py $< $(if $(CORPUS),$(CORPUS)/java/liberty-series) || status=1; \
	python3 -B bench/scale.py $< || status=1; \
	python3 -B bench/text.py $< || status=1; \
	python3 -B bench/core.py $< || status=1; \
	python3 -B bench/capture.py $< || status=1; \
	python3 -B bench/loops.py $< || status=1; \
	python3 -B bench/bp.py $< $(ADIOS1)/bin/bprecover $(LARGE_BP) || status=1; \
	exit $$status

docs: $(BUILD)/triage
	$(BUILD)/triage rules reference -o docs/reference.md
	cd tests/fixtures && $(abspath $<) --fail-on never --format html deadlock.txt >$(abspath $(BUILD))/report.html
	python3 -B tests/ci/browser.py $(BUILD)/report.html document.title docs/report.png 700

clean:
	rm -rf $(BUILD)

include $(wildcard packaging/*.mk tests/*/*.mk)
-include $(wildcard $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d))
