# make install       install under $(DESTDIR)$(PREFIX); `make uninstall` removes it
# make deb           build $(BUILD)/triage_VERSION_ARCHITECTURE.deb
# make fresh-check   try the README and the package in a fresh Debian 12; CHECKS chooses among them

GENERATED := $(patsubst %.in,$(BUILD)/%,$(wildcard packaging/*.in))
CHECKS ?= demo deb test

PACKAGES_deb = dpkg-dev
PACKAGES_fresh-check = debootstrap git
PACKAGES_test += dpkg-dev lintian man-db zsh bash-completion
PACKAGES_lint += clang

.PHONY: install uninstall deb fresh-check lint-packaging lint-clang

# So that `sudo make install` after any of these leaves nothing of root's in $(BUILD).
all demo test: $(GENERATED)

$(BUILD)/packaging/fill-template: $(BUILD)/packaging/fill_template.o $(TESTED_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(GENERATED): $(BUILD)/%: %.in $(BUILD)/packaging/fill-template
	$(BUILD)/packaging/fill-template $< > $@

# Through the environment, a path needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all
	packaging/install.sh install $(BUILD)

uninstall:
	packaging/install.sh uninstall $(BUILD)

debian_flags = "$$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --get $(1))"

deb: | $(SETUP)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/hardened CFLAGS=$(call debian_flags,CFLAGS) \
	    CPPFLAGS=$(call debian_flags,CPPFLAGS) LDFLAGS=$(call debian_flags,LDFLAGS) all
	packaging/make-deb.sh $(BUILD)/hardened $(BUILD)

fresh-check: | $(SETUP)
	packaging/fresh-check.sh $(CHECKS)

lint: lint-packaging lint-clang

lint-packaging: $(GENERATED)
	clang-format --dry-run --Werror packaging/*.c
	clang-tidy --quiet packaging/*.c -- $(LANGUAGE) $(WARNINGS)
	shellcheck packaging/*.sh
	shellcheck --shell=bash $(BUILD)/packaging/triage.bash

# Fortified, glibc also warns of each result that is ignored.
lint-clang: | $(SETUP)
	clang -fsyntax-only -Werror -O2 -D_FORTIFY_SOURCE=2 $(LANGUAGE) $(WARNINGS) $(SOURCES) packaging/*.c

-include $(BUILD)/packaging/fill_template.d
