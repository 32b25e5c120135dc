// Embeds the two Go files of exporter/ in the library.
#include "bridge/go/exporter.h"

#include <string.h>

#include "core/base/embed.h"

SP_EMBED(sp_go_hook_text, "bridge/go/exporter/hook.go");
SP_EMBED(sp_go_export_text, "bridge/go/exporter/export.go");

sp_go_exporter_file sp_go_exporter(unsigned index) {
    const char *path =
        index ? "src/cmd/compile/storeproof.go" : "src/cmd/compile/internal/ssa/storeproof.go";
    // The first line keeps each file out of builds of our own folder.
    const char *text = strstr(index ? sp_go_export_text : sp_go_hook_text, "\n\n");
    return (sp_go_exporter_file){path, text + 2};
}
