# `make libfuzzer` and `make afl` build the fuzz targets in $(BUILD)/libfuzzer and $(BUILD)/afl.
# `storeproof fuzz --engine` runs them itself, with FUZZ_TARGETS set to the one that it needs.
FUZZ_TARGETS ?= fuzz_passes fuzz_proofs fuzz_parser
# Such as -fsanitize=address,undefined. Use another BUILD for each setting.
FUZZ_CFLAGS ?=
CLANG ?= clang
AFL_CC ?= afl-clang-fast

fuzz_make = $(MAKE) -s -f fuzz/targets/Makefile WORK=$(BUILD)/$1/objects OUT=$(BUILD)/$1 \
            CC=$(CLANG) CCACHE=$(CCACHE) LIB_FUZZING_ENGINE=-fsanitize=fuzzer

libfuzzer:
	+@$(call fuzz_make,libfuzzer) CFLAGS='-O2 -g $(FUZZ_CFLAGS)' CXXFLAGS='$(FUZZ_CFLAGS)' \
	    COVERED_CC='$(CLANG) -fsanitize=fuzzer-no-link' CXX=$(CLANG) \
	    $(FUZZ_TARGETS:%=$(BUILD)/libfuzzer/%)

# afl-fuzz itself loads the mutator, so that is built apart, without instrumentation.
afl:
	+@AFL_QUIET=1 $(call fuzz_make,afl) CFLAGS='-O2 -g $(FUZZ_CFLAGS)' CXXFLAGS='$(FUZZ_CFLAGS)' \
	    COVERED_CC=$(AFL_CC) CXX=$(AFL_CC) MUTATOR= $(FUZZ_TARGETS:%=$(BUILD)/afl/%)
	+@$(call fuzz_make,afl) WORK=$(BUILD)/afl/mutator CFLAGS='-O2 -fPIC' $(BUILD)/afl/afl_mutator.so

.PHONY: libfuzzer afl

# The tests' opt plugin, with and without its fault. It runs inside opt, so it takes no CFLAGS.
ifneq ($(LLVM_LIBS),)
test-programs: $(BUILD)/tests/plugin/faulty.so $(BUILD)/tests/plugin/fixed.so
endif

$(BUILD)/tests/plugin/plugin.o: tests/plugin/plugin.cpp
	@mkdir -p $(@D)
	@$(CCACHE) $(CXX) $(shell $(LLVM_CONFIG) --cxxflags) -w -fPIC -c -o $@ $<

$(BUILD)/tests/plugin/faulty.so: PLUGIN_FLAGS := -DFAULTY
$(BUILD)/tests/plugin/%.so: $(BUILD)/tests/plugin/plugin.o tests/plugin/fault.c
	@$(CC) $(PLUGIN_FLAGS) -shared -fPIC -o $@ $^
