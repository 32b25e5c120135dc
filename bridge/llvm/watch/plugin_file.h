// The plugin and its log, as files in this process's memory. Other processes open them through
// /proc, so there is nothing to install and nothing to clean up.
#ifndef SP_BRIDGE_LLVM_WATCH_PLUGIN_FILE_H
#define SP_BRIDGE_LLVM_WATCH_PLUGIN_FILE_H

#include "bridge/llvm/watch/runs.h"

// Whether a host of this version of LLVM, such as "22.1.0", may be able to load it.
bool sp_plugin_fits(const char *version);

// A zeroed one is closed.
typedef struct sp_plugin {
    FILE *image, *log;
    char path[64];
} sp_plugin;

// Fails in a build that has no plugin, and without /proc. log.h says what `watched` may list.
bool sp_plugin_open(sp_plugin *plugin, const char *watched);
// Empties the log, and returns whether it held anything.
bool sp_plugin_was_heard(sp_plugin *plugin);
// An entry that is cut short is left out.
void sp_plugin_read_log(sp_plugin *plugin, sp_pass_runs *runs);
void sp_plugin_close(sp_plugin *plugin);

// Loads the plugin into this process for good, and gives one of the functions of log.h, or NULL.
void *sp_plugin_function(const char *path, const char *name);

// An empty file in memory, or NULL.
FILE *sp_memory_file(const char *name);

#endif
