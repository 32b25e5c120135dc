#include "bridge/llvm/target/host.h"

#include "bridge/llvm/watch/log.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "core/base/words.h"

static bool list_plugins(sp_arena *arena, const sp_target_spec *spec, sp_words *paths,
                         sp_error *error) {
    static const char option[] = "load-pass-plugin";
    for (uint32_t i = 0; i < spec->opt_arg_count; i++) {
        const char *arg = spec->opt_args[i], *name = arg + strspn(arg, "-");
        const char *rest = name > arg && sp_starts_with(name, option) ? name + strlen(option) : "?";
        if (*rest != '=' && (*rest || i + 1 == spec->opt_arg_count))
            return sp_fail(error, NULL, 0,
                           "--opt-arg needs --opt, unless it is -load-pass-plugin=PATH");
        SP_PUSH(arena, *paths, *rest ? rest + 1 : spec->opt_args[++i]);
    }
    SP_PUSH(arena, *paths, NULL);
    return true;
}

sp_llvm_host *sp_open_host(sp_arena *arena, const sp_target_spec *spec, sp_error *error) {
    sp_llvm_host *host = SP_NEW(arena, sp_llvm_host);
    sp_words paths = {0};
    if (!spec->opt_arg_count)
        return host;
    if (!list_plugins(arena, spec, &paths, error))
        return NULL;
    host->plugins = paths.at;
    sp_plugin own;
    if (sp_plugin_fits(sp_llvm_version()) && sp_plugin_open(&own, "")) {
        host->run = sp_plugin_function(own.path, SP_PLUGIN_RUN);
        sp_plugin_close(&own);
    }
    if (host->run)
        return host;
    sp_fail(error, NULL, 0,
            "this storeproof cannot load a plugin into LLVM %s: give --opt, or build it for that "
            "LLVM with a C++ compiler",
            sp_llvm_version());
    return NULL;
}
