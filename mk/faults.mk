# A test build of the command, in which STOREPROOF_FAULT=NAME plants one of tests/faults/faults.def,
# and STOREPROOF_FAULT=list lists them. Any program that is linked in this way does the same.
FAULT_OBJECT := $(BUILD)/tests/faults/plant.o
FAULT_LINK := -Wl,--wrap=sp_rules_text

# The command alone also has the faults of code.def, which STOREPROOF_FAULT=list-code lists. Copies
# of the files that they name are linked ahead of the library, in place of the real ones.
GRAFTED := $(sort $(shell awk -F'"' '/^CODE_FAULT/ { print $$6 }' tests/faults/code.def))
GRAFTED_OBJECTS := $(GRAFTED:%.c=$(BUILD)/grafted/%.o)
$(BUILD)/grafted/%.c: %.c tests/faults/code.def tests/faults/graft
	@mkdir -p $(@D) && tests/faults/graft $< >$@
$(BUILD)/grafted/%.o: $(BUILD)/grafted/%.c $(BUILD)/%.o
	@$(CCACHE) $(CC) $(SP_CFLAGS) $(CPPFLAGS) $(CFLAGS) -w -c -o $@ $<

$(BUILD)/storeproof-faults: $(FAULT_OBJECT) $(GRAFTED_OBJECTS) $(COMMAND) $(BUILD)/libstoreproof.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $(FAULT_LINK) -o $@ $^ $(LIBS)

$(FAULT_OBJECT): tests/faults/faults.def tests/faults/code.def
test-programs bench-programs: $(BUILD)/storeproof-faults
