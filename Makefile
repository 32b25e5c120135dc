# make          builds build/storeproof, and prints how many of its lines a proof rests on
# make run      builds it, and runs a ten-second campaign
# make install  installs it under PREFIX; mk/install.mk also has uninstall, dist and deb
# make test     runs the tests, plain and under AddressSanitizer and UBSan
# make bench    measures speed and memory
# make lint     runs the formatter's check and the linters
# Each first installs the Debian packages that it lacks, unless INSTALL=no.
BUILD ?= build
CFLAGS ?= -O2 -g
LLVM_CONFIG ?= llvm-config-22
INSTALL ?= yes
.DEFAULT_GOAL := all
MAKEFLAGS += --no-print-directory

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wvla -Wundef
# The same objects make the command and the shared library.
SP_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -fPIC -fno-semantic-interposition $(WARNINGS)
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# With these settings, clones in different folders share their objects.
CCACHE ?= $(shell command -v ccache)
export CCACHE_BASEDIR ?= $(CURDIR)
export CCACHE_NOHASHDIR ?= 1

sources = $(sort $(shell find $(wildcard $1) /dev/null -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$1)
programs = $(patsubst %.c,$(BUILD)/%,$(wildcard $1))

LLVM_INCLUDE := $(shell $(LLVM_CONFIG) --includedir 2>/dev/null)
ifneq ($(wildcard $(LLVM_INCLUDE)/llvm-c/Core.h),)
LLVM_CFLAGS := -isystem $(LLVM_INCLUDE)
# The command opens it when it needs it. Only tests link against it.
LLVM_LIBRARY := $(realpath $(shell $(LLVM_CONFIG) --link-shared --libfiles | cut -d' ' -f1))
$(if $(LLVM_LIBRARY),,$(error $(LLVM_CONFIG) has no shared library: build LLVM with -DLLVM_BUILD_LLVM_DYLIB=ON))
LLVM_LIBS := $(LLVM_LIBRARY) -Wl,-rpath,$(dir $(LLVM_LIBRARY))
$(addprefix $(BUILD)/,bridge/llvm/linked/loader.o tidy/bridge/llvm/linked/loader.ok): \
    private SP_CFLAGS += -DSP_LLVM_LIBRARY='"$(LLVM_LIBRARY)"'
else
LLVM_CFLAGS := -DSP_NO_LLVM
LEFT_OUT := bridge/llvm/linked/%
endif
LIBS := -Wl,--as-needed -lz3 -ljansson -lxxhash -lm

LIBRARY := $(call objects,$(filter-out fuzz/targets/% $(LEFT_OUT),$(call sources,core verify bridge results fuzz checks library)))
COMMAND := $(call objects,$(call sources,cli))
SUPPORT := $(call objects,$(call sources,tests/support))
UNIT_TESTS := $(call programs,tests/unit/*_test.c)
BENCHMARKS := $(call programs,tests/bench/*.c)

# A goal installs first and builds in a second make, which then sees what was installed.
install = $(if $(filter yes,$(INSTALL)),@LLVM_CONFIG='$(LLVM_CONFIG)' mk/install-packages $1)
JOBS = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

all:
	$(call install,build)
	@$(MAKE) $(JOBS) $(BUILD)/storeproof
	@mk/trusted-size

run: all
	$(BUILD)/storeproof fuzz --target core --time 10

test:
	$(call install,build test)
	@$(MAKE) $(JOBS) test-programs
	@$(MAKE) $(JOBS) test-programs BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'
	@tests/run $(BUILD) $(BUILD)/sanitized

bench:
	$(call install,build bench)
	@$(MAKE) $(JOBS) bench-programs
	@tests/bench/run $(BUILD)

# Files in mk/ add to these two what their tests and benchmarks need.
test-programs: $(BUILD)/storeproof $(UNIT_TESTS)
	@:
bench-programs: $(BUILD)/storeproof $(BENCHMARKS)
	@:

clean:
	rm -rf $(BUILD)

$(BUILD)/storeproof: $(COMMAND) $(BUILD)/libstoreproof.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--dynamic-list=fuzz/targets/coverage.list -o $@ $^ $(LIBS)
	@echo "built $@"

$(BUILD)/libstoreproof.a: $(LIBRARY)
$(BUILD)/tests/libsupport.a: $(SUPPORT)
$(BUILD)/tests/libcommand.a: $(filter-out %/main.o,$(COMMAND))
$(BUILD)/%.a:
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcsT $@ $^

# Each C file in tests/unit and tests/bench is a program.
$(BUILD)/tests/%: $(BUILD)/tests/%.o $(BUILD)/tests/libsupport.a $(BUILD)/tests/libcommand.a \
                  $(BUILD)/libstoreproof.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LLVM_LIBS) -lcmocka

# Objects are remade when the compiler's options change, as when LLVM is installed later.
SETTINGS := $(CC) $(SP_CFLAGS) $(LLVM_CFLAGS) $(LLVM_LIBRARY) $(CPPFLAGS) $(CFLAGS)
$(BUILD)/settings: FORCE
	@mkdir -p $(@D) && echo '$(SETTINGS)' | cmp -s - $@ || echo '$(SETTINGS)' >$@

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CCACHE) $(CC) $(SP_CFLAGS) $(LLVM_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

include $(sort $(wildcard mk/*.mk))
-include $(patsubst %.c,$(BUILD)/%.d,$(call sources,core verify bridge results fuzz checks library cli tests))

.PHONY: all run test bench test-programs bench-programs clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:
