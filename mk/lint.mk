# `make lint` checks all C and shell code, tests included. Each check is also a goal of its own.
CODE_FOLDERS := core verify bridge results fuzz checks library cli examples tests
# The cases are inputs, some in GCC's own dialect, so they are only formatted.
LINTED := $(filter-out $(LEFT_OUT) tests/cases/%,$(call sources,$(CODE_FOLDERS)))
HEADERS = $(shell find $(CODE_FOLDERS) -name '*.h') $(shell find bridge -name '*.cpp')
SCRIPTS = $(shell grep -rlE '^\#!.*(sh|bats)$$' .ci .clusterfuzzlite mk $(CODE_FOLDERS)) \
          $(shell find cli tests -name '*.bash' -o -name '*.bats')
LINTS := lint-format lint-shell lint-layers lint-warnings lint-tidy lint-gcc

lint:
	$(call install,build lint)
	@$(MAKE) $(JOBS) -k $(LINTS)

# The examples are written as if the library were installed.
$(BUILD)/examples/%.o $(BUILD)/tidy/examples/%.ok: private SP_CFLAGS += -Ilibrary

lint-format:
	@clang-format-22 --dry-run -Werror $(call sources,$(CODE_FOLDERS)) $(HEADERS)

lint-shell:
	@shellcheck -x $(sort $(SCRIPTS))

lint-layers:
	@mk/check-layers

# A build that already has warnings as errors, as CI's does, is not made a second time.
STRICT := $(if $(filter -Werror,$(CFLAGS)),$(BUILD),$(BUILD)/strict)
lint-warnings:
	@$(MAKE) -s BUILD=$(STRICT) CFLAGS='$(filter-out -Werror,$(CFLAGS)) -Werror' $(LINTED:%.c=$(STRICT)/%.o)

lint-tidy: $(LINTED:%.c=$(BUILD)/tidy/%.ok)

# The object stands for the headers that the file includes.
$(BUILD)/tidy/%.ok: %.c $(BUILD)/%.o .clang-tidy
	@clang-tidy-22 --quiet $< -- $(SP_CFLAGS) $(LLVM_CFLAGS) $(TIDY_BUDGET) -fno-caret-diagnostics \
	    $(if $(filter-out core/base/error.c,$<),-include mk/analyzer.h)
	@mkdir -p $(@D) && touch $@

# The analyzer's default of 225,000 steps a function would take most of an hour on two cores.
TIDY_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=10000

.PHONY: lint $(LINTS)
