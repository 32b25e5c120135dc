# A test build of the command with one more compiler: tests/toy/toy.c, and its row in a copy of the table.
$(BUILD)/toy/bridge/compilers.def: bridge/compilers.def
	@mkdir -p $(@D) && { cat $<; echo 'SP_COMPILER(toy)'; } >$@

$(BUILD)/toy/compilers.o: bridge/compilers.c $(BUILD)/toy/bridge/compilers.def $(BUILD)/bridge/compilers.o
	@$(CC) -iquote $(@D) $(SP_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/storeproof-toy: $(BUILD)/toy/compilers.o $(BUILD)/tests/toy/toy.o $(COMMAND) $(BUILD)/libstoreproof.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

test-programs: $(BUILD)/storeproof-toy
