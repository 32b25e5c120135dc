# The assembler reads the runtime into the program, which the compiler's dependency lists miss.
$(BUILD)/bridge/llc/toolchain.o: $(wildcard bridge/llc/runtime/*)
