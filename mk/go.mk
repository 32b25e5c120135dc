# The assembler reads the exporter into the program, which the compiler's dependency lists miss.
$(BUILD)/bridge/go/exporter.o: $(wildcard bridge/go/exporter/*.go)
