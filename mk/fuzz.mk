# `make libfuzzer` and `make afl` build the fuzz targets in $(BUILD)/libfuzzer and $(BUILD)/afl.
# `storeproof fuzz --engine` runs them itself, with FUZZ_TARGETS set to the one that it needs.
LLVM_TARGET := $(if $(LLVM_LIBS),fuzz_opt)
FUZZ_TARGETS ?= fuzz_passes fuzz_proofs fuzz_parser $(LLVM_TARGET)
# Such as -fsanitize=address,undefined. Use another BUILD for each setting.
FUZZ_CFLAGS ?=
CLANG ?= clang
AFL_CC ?= afl-clang-fast
FUZZ_OUT ?= $(BUILD)

# All three builds have the same flags, so that ccache compiles the uninstrumented code once.
fuzz_make = $(MAKE) -s -f fuzz/targets/Makefile WORK=$(BUILD)/$1/objects OUT=$(FUZZ_OUT)/$1 \
            ARCHIVE=$(BUILD)/libstoreproof.a CC=$(CLANG) CCACHE=$(CCACHE) CFLAGS='-O2 -g1 -fPIC $(FUZZ_CFLAGS)' \
            CXXFLAGS='$(FUZZ_CFLAGS)' LDFLAGS='$(FUZZ_LDFLAGS)' LIB_FUZZING_ENGINE=-fsanitize=fuzzer

# Tracing comparisons is slow, and of no use to a mutator that works on the IR.
libfuzzer:
	+@$(call fuzz_make,libfuzzer) CXX=$(CLANG) \
	    COVERED_CC='$(CLANG) -fsanitize-coverage=inline-8bit-counters,pc-table' \
	    $(FUZZ_TARGETS:%=$(FUZZ_OUT)/libfuzzer/%)

# afl-fuzz itself loads the mutator, so that is built apart, without instrumentation.
afl:
	+@AFL_QUIET=1 $(call fuzz_make,afl) CXX=$(AFL_CC) COVERED_CC=$(AFL_CC) MUTATOR= \
	    $(FUZZ_TARGETS:%=$(FUZZ_OUT)/afl/%)
	+@$(call fuzz_make,afl) WORK=$(BUILD)/afl/mutator CFLAGS='-O2 -g1 -fPIC' \
	    $(FUZZ_OUT)/afl/afl_mutator.so

libfuzzer afl: $(if $(filter fuzz_opt,$(FUZZ_TARGETS)),$(BUILD)/libstoreproof.a)

.PHONY: libfuzzer afl planted-engines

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

# The engines that are installed, with planted faults. They take no CFLAGS, so the sanitized tests
# use those of the plain build.
LIBFUZZER_RUNTIME = $(wildcard $(shell $(CLANG) -print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*.a)
ENGINES = $(if $(LIBFUZZER_RUNTIME),libfuzzer $(if $(shell command -v $(AFL_CC)),afl))
ifeq ($(findstring -fsanitize,$(CFLAGS)),)
test-programs bench-programs: planted-engines
endif

# A pass whose fault lies behind several conditions, with each engine's coverage.
ifneq ($(and $(LLVM_LIBS),$(ENGINES)),)
planted-engines: $(ENGINES:%=$(BUILD)/tests/plugin/deep-%.so) $(BUILD)/libstoreproof.a
endif
$(BUILD)/tests/plugin/deep-libfuzzer.o: COVERING := $(CLANG) -fsanitize=fuzzer-no-link
$(BUILD)/tests/plugin/deep-afl.o: COVERING := AFL_QUIET=1 $(AFL_CC)
$(BUILD)/tests/plugin/deep-libfuzzer.o $(BUILD)/tests/plugin/deep-afl.o: tests/plugin/deep.c
	@mkdir -p $(@D) && $(COVERING) $(LLVM_CFLAGS) -I. -O1 -fPIC -c -o $@ $<
$(BUILD)/tests/plugin/deep-%.so: $(BUILD)/tests/plugin/plugin.o tests/plugin/fault.c \
                                 $(BUILD)/tests/plugin/deep-%.o
	@$(CC) -shared -fPIC -o $@ $^

planted-engines: $(BUILD)/planted/plant.o
	+@for engine in $(ENGINES); do $(MAKE) $$engine FUZZ_TARGETS='fuzz_passes $(LLVM_TARGET)' \
	    FUZZ_OUT=$(BUILD)/planted FUZZ_LDFLAGS='$< $(FAULT_LINK)' || exit; done

$(BUILD)/planted/plant.o: tests/faults/plant.c tests/faults/faults.def
	@rm -rf $(@D) && mkdir -p $(@D) && $(CC) $(SP_CFLAGS) -c -o $@ $<
