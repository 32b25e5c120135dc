# The assembler reads the plugin's source into the program, which the compiler's dependency lists miss.
$(BUILD)/bridge/gcc/target/toolchain.o: $(wildcard bridge/gcc/plugin/*)

# Users' machines build the plugin. This holds it to the warnings of the system's GCC.
lint-gcc:
	@$(CXX) -fsyntax-only -fno-rtti -iquote . -Wall -Wextra -Wshadow=local -Werror \
	    -isystem "$$(gcc -print-file-name=plugin)/include" bridge/gcc/plugin/plugin.cpp

# tests/command/gcc.bats runs these two on a small scale.
test-programs: $(call programs,tests/bench/gcc_*.c)

.PHONY: lint-gcc
