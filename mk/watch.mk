# The plugin that watches LLVM's pipelines goes into the program as bytes. It runs inside Clang too,
# so it takes no CFLAGS. Without it, `cc` asks Clang to print the IR, which is slower.
WATCH := bridge/llvm/watch
WATCH_PLUGIN := $(BUILD)/$(WATCH)/plugin.so
WATCH_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard $(WATCH)/plugin/*.cpp))

ifneq ($(and $(LLVM_LIBS),$(shell command -v $(firstword $(CXX)))),)
$(BUILD)/$(WATCH)/plugin_file.o: $(WATCH_PLUGIN)
$(BUILD)/$(WATCH)/plugin_file.o: private SP_CFLAGS += -DSP_WATCH_PLUGIN='"$(WATCH_PLUGIN)"'
endif

$(WATCH_OBJECTS): $(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	@$(CCACHE) $(CXX) $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags)) -I. -fno-rtti \
	    -O1 -DNDEBUG -Wall -Wextra -fPIC -MMD -MP -c -o $@ $<
-include $(WATCH_OBJECTS:.o=.d)

# Its host supplies LLVM. Binding at once makes a host that lacks a symbol refuse the plugin early.
$(WATCH_PLUGIN): $(WATCH_OBJECTS)
	@$(CXX) -shared -s -Wl,-z,now -o $@ $^
