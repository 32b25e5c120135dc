# Builds the fuzz targets for one engine. Run it from the project's root, with OSS-Fuzz's variables:
# CC, CFLAGS, CXX, CXXFLAGS, LIB_FUZZING_ENGINE, WORK and OUT. mk/fuzz.mk sets them for local builds.
TARGETS := fuzz_passes fuzz_proofs fuzz_parser
# Compiles the code whose coverage guides the engine. Without it, CC and CFLAGS decide.
COVERED_CC ?= $(CC)
# AFL++ ignores libFuzzer's mutator, and loads afl_mutator.so.
MUTATOR ?= $(WORK)/fuzz/targets/libfuzzer_mutator.o
WORD_MUTATOR = $(if $(MUTATOR),$(WORK)/fuzz/targets/word_mutator.o)
Z3_LIBS ?= -lz3
LLVM_CONFIG ?= llvm-config-22

objects = $(patsubst %.c,$(WORK)/%.o,$(sort $(shell find $1 -name '*.c')))
LIBC_ONLY := $(call objects,core verify/concrete fuzz/generate fuzz/mutate \
             fuzz/campaign/encoding.c bridge/core/rewrites.c fuzz/targets/harness.c \
             fuzz/targets/signals.c bridge/llvm/target/lineups.c)
CHECKER := $(filter-out $(LIBC_ONLY) $(WORK)/verify/rules/%,$(call objects,verify))
COMPARISON_HOOKS := $(foreach n,1 2 4 8,-Xlinker --defsym=__sanitizer_cov_trace_const_cmp$n=sp_compared_$n)
LINK = mkdir -p $(@D) && $(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(LIB_FUZZING_ENGINE)

all: $(TARGETS:%=$(OUT)/%)

$(OUT)/fuzz_passes: $(WORK)/fuzz/targets/fuzz_passes.o $(MUTATOR) $(WORK)/base.a
	@$(LINK)
$(OUT)/fuzz_proofs: $(WORK)/fuzz/targets/fuzz_proofs.o $(MUTATOR) $(WORK)/checker.a $(WORK)/base.a
	@$(LINK) $(Z3_LIBS)
$(OUT)/fuzz_parser: $(WORK)/fuzz/targets/fuzz_parser.o $(WORD_MUTATOR) $(WORK)/base.a
	@$(LINK)
# These three are built only on request, since they need LLVM.
$(OUT)/fuzz_llvm $(OUT)/fuzz_go_pairs $(OUT)/fuzz_replay: $(OUT)/%: $(WORK)/fuzz/targets/%.o \
        $(WORD_MUTATOR) $(WORK)/readers.a $(WORK)/checker.a $(WORK)/base.a
	@$(LINK) -Wl,--as-needed -lxxhash -ljansson $(Z3_LIBS)
# The subject here is LLVM, so ARCHIVE is the libstoreproof.a of an ordinary build, whose own edges
# would only mislead the engine. What it loads finds the engine's hooks, and may lie in lib/ beside it.
$(OUT)/fuzz_opt: $(WORK)/fuzz/targets/fuzz_opt.o $(WORK)/fuzz/targets/signals.o $(MUTATOR) $(ARCHIVE)
	@$(LINK) -Wl,--dynamic-list=fuzz/targets/coverage.list,--disable-new-dtags,--as-needed \
	    -Wl,-rpath,'$$ORIGIN/lib' -lxxhash -ljansson -lz3 -lm $(if $(MUTATOR),$(COMPARISON_HOOKS))
$(OUT)/afl_mutator.so: $(WORK)/fuzz/targets/afl_mutator.o $(WORK)/base.a
	@$(CC) $(CFLAGS) -shared -Wl,-z,defs -o $@ $^

$(WORK)/core/rules/texts.o: $(wildcard core/rules/*.rules)
$(WORK)/base.a: $(LIBC_ONLY)
$(WORK)/checker.a: $(CHECKER)
$(WORK)/readers.a: $(call objects,bridge/llvm bridge/go bridge/input bridge/system results)
$(WORK)/%.a:
	@rm -f $@ && $(AR) rcs $@ $^

$(WORK)/core/passes/%.o $(WORK)/core/analysis/%.o $(WORK)/core/rules/%.o: COMPILE = $(COVERED_CC)
$(WORK)/core/text/%.o $(WORK)/core/machine/%.o $(WORK)/fuzz/targets/fuzz_%.o: COMPILE = $(COVERED_CC)
$(WORK)/bridge/%.o: COMPILE = $(COVERED_CC) -isystem $(shell $(LLVM_CONFIG) --includedir) \
    -DSP_LLVM_LIBRARY='"$(shell $(LLVM_CONFIG) --link-shared --libfiles)"'
$(WORK)/bridge/llvm/target/lineups.o $(WORK)/fuzz/targets/fuzz_opt.o: COMPILE = $(CC)
# Its hooks must not call themselves.
$(WORK)/fuzz/targets/libfuzzer_mutator.o: override CFLAGS += -fno-sanitize=fuzzer-no-link
# AFL++ takes no program without instrumentation.
$(WORK)/fuzz/targets/signals.o: COMPILE = $(COVERED_CC)
COMPILE = $(CC)
$(WORK)/%.o: %.c
	@mkdir -p $(@D)
	@$(CCACHE) $(COMPILE) -std=c11 -D_GNU_SOURCE -I. -MMD -MP $(CFLAGS) -c -o $@ $<

.PHONY: all
.SECONDARY:
-include $(shell find $(WORK) -name '*.d' 2>/dev/null)
