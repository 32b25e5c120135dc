// mk/watch.mk defines SP_WATCH_PLUGIN as the path of the file to take in.
#include "bridge/llvm/watch/plugin_file.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bridge/llvm/llvm.h"

#ifdef SP_WATCH_PLUGIN
#define CONTENTS ".incbin \"" SP_WATCH_PLUGIN "\"\n"
#else
#define CONTENTS ""
#endif

__asm__(".pushsection .rodata\n.globl sp_plugin_start, sp_plugin_end\n"
        ".hidden sp_plugin_start, sp_plugin_end\n"
        "sp_plugin_start:\n" CONTENTS "sp_plugin_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char sp_plugin_start[], sp_plugin_end[];

bool sp_plugin_fits(const char *version) {
    return version && strtoul(version, NULL, 10) == sp_llvm_built_for();
}

FILE *sp_memory_file(const char *name) {
    int file = memfd_create(name, MFD_CLOEXEC);
    return file < 0 ? NULL : fdopen(file, "r+");
}

bool sp_plugin_open(sp_plugin *plugin, const char *watched) {
    size_t size = (uintptr_t)sp_plugin_end - (uintptr_t)sp_plugin_start;
    char self[32] = "";
    *plugin =
        (sp_plugin){sp_memory_file("storeproof-plugin"), sp_memory_file("storeproof-log"), ""};
    if (size && plugin->image && plugin->log && readlink("/proc/self", self, sizeof self - 1) > 0 &&
        fwrite(sp_plugin_start, 1, size, plugin->image) == size &&
        fprintf(plugin->image, "\n/proc/%s/fd/%d\n%s", self, fileno(plugin->log), watched) > 0 &&
        !fflush(plugin->image) &&
        snprintf(plugin->path, sizeof plugin->path, "/proc/%s/fd/%d", self,
                 fileno(plugin->image)) &&
        !access(plugin->path, R_OK))
        return true;
    sp_plugin_close(plugin);
    return false;
}

bool sp_plugin_was_heard(sp_plugin *plugin) {
    return lseek(fileno(plugin->log), 0, SEEK_END) > 0 && !ftruncate(fileno(plugin->log), 0);
}

void sp_plugin_close(sp_plugin *plugin) {
    if (plugin->image)
        fclose(plugin->image);
    if (plugin->log)
        fclose(plugin->log);
    *plugin = (sp_plugin){0};
}

void *sp_plugin_function(const char *path, const char *name) {
    void *loaded = dlopen(path, RTLD_NOW);
    return loaded ? dlsym(loaded, name) : NULL;
}

typedef struct reader {
    sp_pass_runs *runs;
    const char *next, *end; // in a copy of the log, which the runs keep
    const char *field;      // the last that was read
    const char *last_after;
} reader;

// Fails where the log ends first.
static bool read_field(reader *r) {
    const char *zero = memchr(r->next, 0, (size_t)(r->end - r->next));
    r->field = r->next;
    r->next = zero ? zero + 1 : r->end;
    return zero;
}

static bool keep_field(reader *r, const char **kept) {
    bool read = read_field(r);
    *kept = read && *r->field ? r->field : NULL;
    return read;
}

static bool read_pair(reader *r) {
    sp_pass_run run = {0};
    const char *traits;
    const char **fields[] = {&run.pass, &run.function, &run.demangled, &run.source,
                             &traits,   &run.before,   &run.after};
    for (size_t i = 0; i < SP_COUNT_OF(fields); i++)
        if (!keep_field(r, fields[i]))
            return false;
    if (run.demangled && !strcmp(run.demangled, run.function))
        run.demangled = NULL;
    run.before = run.before || !run.after ? run.before : r->last_after;
    r->last_after = run.after;
    run.changes_memory = traits && strchr(traits, SP_TRAIT_MEMORY);
    run.is_named = traits && strchr(traits, SP_TRAIT_NAMED);
    run.on_call_graph = traits && strchr(traits, SP_TRAIT_CALL_GRAPH);
    SP_PUSH(&r->runs->arena, r->runs->pairs, run);
    return true;
}

static bool read_function(reader *r) {
    const char *name;
    if (!keep_field(r, &name) || !read_field(r))
        return false;
    sp_add_name(&r->runs->arena, &r->runs->functions, name ? name : "");
    if (*r->field)
        SP_PUSH(&r->runs->arena, r->runs->optnone, name ? name : "");
    return true;
}

static bool read_end(reader *r) {
    if (!read_field(r))
        return false;
    r->runs->unchanged += strtoull(r->field, NULL, 10);
    if (!read_field(r))
        return false;
    r->runs->plugin_seconds += strtod(r->field, NULL) / 1e6;
    r->runs->pipelines++;
    return true;
}

static bool read_entry(reader *r) {
    if (!read_field(r))
        return false;
    if (!strcmp(r->field, SP_LOG_PAIR))
        return read_pair(r);
    if (!strcmp(r->field, SP_LOG_FUNCTION))
        return read_function(r);
    if (!strcmp(r->field, SP_LOG_BEGIN))
        return keep_field(r, &r->runs->last_begun);
    if (!strcmp(r->field, SP_LOG_END))
        return read_end(r);
    if (!strcmp(r->field, SP_LOG_LOOPS))
        return r->runs->has_loops = true;
    if (strcmp(r->field, SP_LOG_RAN) != 0 || !read_field(r))
        return false;
    sp_add_name(&r->runs->arena, &r->runs->passes, r->field);
    return true;
}

void sp_plugin_read_log(sp_plugin *plugin, sp_pass_runs *runs) {
    off_t size = lseek(fileno(plugin->log), 0, SEEK_END);
    if (size <= 0 || fseek(plugin->log, 0, SEEK_SET))
        return;
    char *log = sp_alloc(&runs->arena, (size_t)size, 1);
    reader r = {runs, log, .end = log + fread(log, 1, (size_t)size, plugin->log)};
    while (read_entry(&r)) {
    }
}
