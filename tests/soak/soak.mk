.PHONY: soak soak-build soak-actions soak-tests

# SOAK='--engine firefox --actions 3000 --seed 7' goes to soak.py, and TESTS to pytest.
soak: soak-actions
	@$(MAKE) --no-print-directory soak-tests

soak-actions soak-tests: soak-build

soak-build:
	@packaging/install-packages build test
	@$(MAKE) $(IN_PARALLEL) --silent BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' all

soak-actions:
	BUILD=$(BUILD)/sanitize PYTHONPATH=tests/e2e $(PYTHON) -B tests/soak/soak.py $(SOAK)

soak-tests:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' TESTS="-m soak $(TESTS)" test-e2e
