# A test build of the command, in which STOREPROOF_FAULT=NAME plants one of tests/faults/faults.def,
# and STOREPROOF_FAULT=list lists them. Any program that is linked in this way does the same.
FAULT_OBJECT := $(BUILD)/tests/faults/plant.o
FAULT_LINK := -Wl,--wrap=sp_rules_text

$(BUILD)/storeproof-faults: $(FAULT_OBJECT) $(COMMAND) $(BUILD)/libstoreproof.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $(FAULT_LINK) -o $@ $^ $(LIBS)

$(FAULT_OBJECT): tests/faults/faults.def
test-programs bench-programs: $(BUILD)/storeproof-faults
