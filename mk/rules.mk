# The assembler reads these texts into the program, which the compiler's dependency lists miss.
$(BUILD)/core/rules/texts.o: $(wildcard core/rules/*.rules)
$(BUILD)/verify/rules/claims.o: $(wildcard verify/rules/*.proof)
$(BUILD)/verify/rules/small.o: verify/rules/small.programs
