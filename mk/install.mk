# `make install`, `uninstall`, `dist` and `deb`. docs/installing.md describes them.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# The engines to install: by default, those whose compilers are there.
INSTALL_ENGINES ?= $(ENGINES)
PACKAGED_TARGETS = fuzz_passes fuzz_proofs $(LLVM_TARGET)

# The scripts get their settings from the environment, where no path needs quoting.
PLACING := install uninstall place deb package
$(PLACING): export SP_PREFIX = $(PREFIX)
$(PLACING): export SP_LIBDIR = $(LIBDIR)
$(PLACING): export SP_DESTDIR = $(DESTDIR)
$(PLACING): export SP_BUILD = $(BUILD)
$(PLACING): export SP_SONAME = $(SONAME)
$(PLACING): export SP_VERSION = $(VERSION)
$(PLACING): export SP_ENGINES = $(INSTALL_ENGINES)
$(PLACING): export SP_LIBS = $(LIBS)
$(PLACING): export SP_LLVM_LIBRARY = $(LLVM_LIBRARY)

install:
	$(call install,build engines)
	@$(MAKE) $(JOBS) place

uninstall:
	@mk/place-files remove

deb:
	$(call install,build engines deb)
	@$(MAKE) $(JOBS) package

dist:
	@mk/make-dist storeproof-$(VERSION) $(BUILD)

installables: $(BUILD)/storeproof libraries
	+@for engine in $(INSTALL_ENGINES); do \
	    $(MAKE) $$engine FUZZ_TARGETS='$(PACKAGED_TARGETS)' || exit; done

place: installables
	@mk/place-files put

package: installables
	@mk/make-deb

.PHONY: $(PLACING) dist installables
