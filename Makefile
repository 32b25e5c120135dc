BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wvla -Wundef
SP_CFLAGS := -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) -MMD -MP
LLVM_CONFIG ?= llvm-config-22
LIBS := -lz3 -ljansson -lxxhash -lm $(shell $(LLVM_CONFIG) --ldflags --libs)

sources = $(sort $(shell find $(wildcard $1) /dev/null -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$1)
LIBRARY := $(call objects,$(filter-out fuzz/targets/%,$(call sources,core verify fuzz bridge)))
SUPPORT := $(call objects,$(call sources,tests/support))

$(BUILD)/storeproof: $(call objects,$(call sources,cli)) $(BUILD)/libstoreproof.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/libstoreproof.a: $(LIBRARY)
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/tests/libsupport.a: $(SUPPORT)
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

# Each C file in tests/unit and tests/bench is a program.
$(BUILD)/tests/%: $(BUILD)/tests/%.o $(BUILD)/tests/libsupport.a $(BUILD)/libstoreproof.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed -lcmocka $(LIBS)

$(BUILD)/bridge/%.o: SP_CFLAGS += -isystem $(shell $(LLVM_CONFIG) --includedir)
$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(SP_CFLAGS) $(CFLAGS) -c -o $@ $<

.SECONDARY:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
