# Builds against an installed storeproof. If pkg-config does not find it, set PKG_CONFIG_PATH.
CFLAGS ?= -O2 -Wall

dead-stores: dead_stores.c
	$(CC) $(CFLAGS) -o $@ $< $$(pkg-config --cflags --libs storeproof)
