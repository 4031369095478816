# make interface     add what is new in the program to tests/interface/interface.txt

PACKAGES_interface = python3-jsonschema python3-yaml
PACKAGES_test += $(PACKAGES_interface)

.PHONY: interface

# Debian's modules are for Debian's Python, which need not be the first on the PATH.
interface: $(BUILD)/triage
	/usr/bin/python3 -B tests/interface/interface.py --extend $<
