# libstoreproof as it is installed. The shared one shows only what library/storeproof.h declares.
VERSION := $(shell sed -n 's/.*SP_VERSION "\(.*\)"/\1/p' core/base/version.h)
SONAME := libstoreproof.so.$(firstword $(subst ., ,$(VERSION)))
PUBLIC := $(call objects,$(call sources,library))

$(BUILD)/lib/$(SONAME): $(PUBLIC) $(BUILD)/libstoreproof.a library/exports.map
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=library/exports.map \
	    -Wl,--no-undefined -o $@ $(filter-out %.map,$^) $(LIBS)

# The build's own archive only names its objects.
$(BUILD)/lib/libstoreproof.a: $(LIBRARY)
	@mkdir -p $(@D) && rm -f $@ && $(AR) qcsD $@ $^

libraries: $(BUILD)/lib/$(SONAME) $(BUILD)/lib/libstoreproof.a
	@:

ifeq ($(findstring -fsanitize,$(CFLAGS)),)
test-programs: libraries
endif

.PHONY: libraries
