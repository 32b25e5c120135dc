# The programs that the benchmarks on LLVM's code use.
bench-programs: $(call programs,tests/bench/tools/*.c)
