// Runs the user's cargo, with each run of rustc going through a command of ours.
#ifndef SP_BRIDGE_RUST_CARGO_H
#define SP_BRIDGE_RUST_CARGO_H

#include "bridge/llvm/watch/runs.h"
#include "core/base/error.h"

typedef struct sp_cargo {
    sp_words arguments;
    sp_words checker;     // the command that takes `--rustc PATH rustc ARGS...`
    const char *cache;    // a full path, under which cargo keeps what it has built
    const char *settings; // what is built under other settings is built again
} sp_cargo;

typedef enum sp_cargo_end { SP_CARGO_SUCCEEDED, SP_CARGO_FAILED, SP_CARGO_REFUTED } sp_cargo_end;

// Fails where cargo cannot be run, or is too old.
bool sp_cargo_run(const sp_cargo *cargo, sp_cargo_end *end, sp_error *error);

#endif
