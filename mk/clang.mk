# The plugin that `storeproof cc` loads into Clang goes into the program as bytes. It runs inside
# Clang, so it takes no CFLAGS. Without it, `cc` asks Clang to print the IR, which is slower.
CLANG_PLUGIN := $(BUILD)/bridge/clang/plugin.so

ifneq ($(and $(LLVM_LIBS),$(shell command -v $(firstword $(CXX)))),)
$(BUILD)/bridge/clang/plugin_image.o: $(CLANG_PLUGIN)
$(BUILD)/bridge/clang/plugin_image.o: private SP_CFLAGS += -DSP_CLANG_PLUGIN='"$(CLANG_PLUGIN)"'
endif

$(BUILD)/bridge/clang/plugin.o: bridge/clang/plugin.cpp bridge/clang/log.h
	@mkdir -p $(@D)
	@$(CCACHE) $(CXX) $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags)) -I. -fno-rtti \
	    -O1 -DNDEBUG -Wall -Wextra -fPIC -c -o $@ $<

# Clang supplies LLVM. Binding at once makes a Clang that lacks a symbol refuse the plugin early.
$(CLANG_PLUGIN): $(BUILD)/bridge/clang/plugin.o
	@$(CXX) -shared -s -Wl,-z,now -o $@ $<
