# Installing, and the Debian package.

.PHONY: install

install: $(BUILD)/triage
	install -D -m 755 $(BUILD)/triage '$(DESTDIR)$(PREFIX)/bin/triage'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/triage' README.md LICENSE
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/doc/triage/docs' docs/*.md docs/*.png
