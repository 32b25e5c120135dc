// Finds out which versions of the compiler on PATH have the fault, and whether all of the optimizer
// shows it.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/filing/papers.h"
#include "bridge/system/child.h"
#include "bridge/system/path.h"

enum { VERSION_SECONDS = 30 };

// The first number with a dot in it that is not in brackets, or NULL.
static char *version_in(sp_arena *arena, const char *text) {
    for (int depth = 0; *text; text++) {
        depth += (*text == '(') - (*text == ')');
        size_t length = strspn(text, "0123456789.");
        if (!depth && isdigit((unsigned char)*text) && memchr(text, '.', length))
            return sp_strndup(arena, text, length);
    }
    return NULL;
}

// Starting a compiler takes as long as what it is then asked, so each tells its version once.
static const char *version_of(sp_filer *filer, sp_demo *demo, const char *program) {
    const char *own = sp_map_get(&filer->versions, program, strlen(program));
    if (own)
        return *own ? own : NULL;
    const char *argv[] = {program, demo->version_word ? demo->version_word : "--version", NULL};
    sp_child_result said = sp_child_run(&(sp_child){argv, .timeout = VERSION_SECONDS});
    char *version = version_in(&filer->arena, said.output);
    free(said.output);
    *sp_map_slot(&filer->arena, &filer->versions, program, strlen(program)) =
        version ? version : "";
    return version;
}

static sp_presence by_script(sp_demo *demo, const char *script, sp_demo_mode mode,
                             const char *program) {
    int status = script ? sp_run_script(demo, script, mode, program).status : -1;
    return status == SP_SCRIPT_SHOWS   ? SP_PRESENT
           : status == SP_SCRIPT_FIXED ? SP_ABSENT
                                       : SP_CANNOT_TELL;
}

static json_t *answer(sp_presence presence) {
    return presence == SP_CANNOT_TELL ? json_null() : json_boolean(presence == SP_PRESENT);
}

static void survey_versions(sp_filer *filer, sp_demo *demo, const char *script) {
    sp_arena *arena = &demo->arena;
    sp_names programs = sp_programs_like(arena, demo->namesakes);
    const char *own = sp_find_program(arena, demo->tools.at[0].text);
    json_t *versions = json_array();
    for (uint32_t i = 0; i < programs.count; i++) {
        const char *program = programs.at[i];
        const char *version = sp_text_equal(own, sp_find_program(arena, program)) && script
                                  ? NULL
                                  : version_of(filer, demo, program);
        if (!version)
            continue;
        sp_presence has = demo->look ? demo->look(demo, program, version, SP_DEMO_FAULTY)
                                     : by_script(demo, script, SP_DEMO_FAULTY, program);
        json_array_append_new(versions, json_pack("{so ss so}", "program", sp_json_text(program),
                                                  "version", version, "has", answer(has)));
    }
    json_object_set_new(demo->finding->facts, "versions", versions);
}

void sp_survey(sp_filer *filer, sp_demo *demo, const char *script) {
    json_t *facts = demo->finding->facts;
    if (!demo->tools.count || (!script && !demo->look))
        return;
    if (demo->namesakes)
        survey_versions(filer, demo, script);
    if (!demo->whole)
        return;
    sp_presence whole = !demo->words[SP_DEMO_WHOLE] ? SP_PRESENT
                        : script ? by_script(demo, script, SP_DEMO_WHOLE, NULL)
                                 : demo->look(demo, demo->tools.at[0].text,
                                              sp_json_member(facts, "version"), SP_DEMO_WHOLE);
    json_object_set_new(facts, "whole", answer(whole));
}
