// All takes of a file go to one run of the player. That ends at the first that goes wrong, and the
// next run goes on behind it. A fault counts only where its function has run first in its process.
#include "bridge/llc/trial.h"

#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/stage/filter.h"
#include "core/base/format.h"
#include "core/base/stream.h"

enum { TAKES_A_FILE = 768, MOST_TAKES = 96, WATCH_EVERY = 7, PLAYER_SECONDS = 60 };

// A take, as it stands in the script.
typedef struct entry {
    size_t offset;
    uint32_t function, number;
    bool is_watched;
} entry;

typedef struct player {
    sp_llc_trial *trial;
    SP_VEC(entry) entries;
    char *script;
    size_t size;
} player;

static void cut_short(sp_tried *tried, const char *why) {
    tried->obstacle = why;
    tried->is_cut_short = true;
}

// A function's own features may change how vectors are passed to it, and the glue lacks those.
static const char *obstacle_to(const sp_llc_trial *trial, const sp_func *func) {
    const sp_symbol *symbol = sp_image_symbol(&trial->image, func->name);
    sp_arena arena = {0};
    const char *why = func->unsupported       ? func->unsupported
                      : trial->image.obstacle ? trial->image.obstacle
                                              : sp_signature_of_func(&arena, func).obstacle;
    sp_arena_free(&arena);
    if (why || !strstr(trial->program->data, "\"target-"))
        return why ? why : symbol ? NULL : "it has no address";
    bool has_vectors = func->result->kind == SP_TYPE_VECTOR;
    for (uint32_t i = 0; i < func->params.count; i++)
        has_vectors |= func->params.at[i]->type->kind == SP_TYPE_VECTOR;
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(call, block)
            for (uint32_t i = 0; call->op == SP_OP_CALL && i < call->arg_count; i++)
                has_vectors |= (i ? call->args[i] : call)->type->kind == SP_TYPE_VECTOR;
    return has_vectors ? "it passes vectors, and has target features of its own" : NULL;
}

static void add_takes(player *p, FILE *out, sp_runner *runner, uint32_t function, uint32_t count) {
    sp_llc_trial *trial = p->trial;
    sp_tried *tried = &trial->tried.at[function];
    tried->obstacle = obstacle_to(trial, tried->func);
    if (tried->obstacle)
        return;
    for (uint32_t number = 0; number < count; number++) {
        sp_arena arena = {0};
        sp_take take = sp_plan_take(&arena, runner, trial->llc, &trial->image, tried->func, number);
        bool watches = take.can_watch && (take.due.count || number % WATCH_EVERY == 0);
        if (!tried->obstacle)
            tried->obstacle = sp_strdup(&trial->arena, take.scene.obstacle);
        for (int watched = 0; !take.scene.obstacle && watched <= watches; watched++) {
            entry next = {(size_t)ftell(out), function, number, watched};
            sp_write_take(out, &trial->image, &take, p->entries.count, watched);
            SP_PUSH(&trial->arena, p->entries, next);
        }
        sp_arena_free(&arena);
    }
}

// The mishap's number is that of an entry.
static sp_mishap play_from(player *p, uint32_t first, const char **complaint) {
    sp_llc_trial *trial = p->trial;
    const char *path = trial->image.program.path, *qemu = trial->llc->qemu;
    size_t offset = p->entries.at[first].offset;
    sp_child_result ran = sp_child_run(&(sp_child){
        qemu ? (const char *[]){qemu, path, NULL} : (const char *[]){path, NULL},
        .input = p->script + offset, .input_size = p->size - offset, .timeout = PLAYER_SECONDS});
    uint64_t said[4];
    char *at = ran.output;
    size_t count = 0;
    while (count < SP_COUNT_OF(said) && *at == ' ')
        said[count++] = strtoull(at, &at, 16);
    free(ran.output);
    if (count == SP_COUNT_OF(said) && said[0] < SP_CANNOT_RUN && said[1] >= first &&
        said[1] < p->entries.count)
        return (sp_mishap){(sp_outcome)said[0], (uint32_t)said[1], false, said[2], said[3]};
    *complaint = sp_format(&trial->arena, "its code cannot be run here%s%.*s",
                           *ran.errors ? ": " : "", (int)strcspn(ran.errors, "\n"), ran.errors);
    return (sp_mishap){.outcome = SP_CANNOT_RUN};
}

static uint32_t end_of_function(const player *p, uint32_t index) {
    uint32_t function = p->entries.at[index].function;
    while (index < p->entries.count && p->entries.at[index].function == function)
        index++;
    return index;
}

// Returns the entry to go on with. A race may hide a wrong value, but seldom in the very next take.
static uint32_t note_mishap(player *p, sp_mishap mishap) {
    uint32_t index = mishap.number, end = end_of_function(p, index);
    const entry *at = &p->entries.at[index];
    sp_tried *tried = &p->trial->tried.at[at->function];
    mishap.number = at->number;
    mishap.was_watched = at->is_watched;
    if (mishap.outcome == SP_LACKS_FUNCTION || mishap.outcome == SP_LACKS_INSTRUCTION) {
        cut_short(tried, mishap.outcome == SP_LACKS_FUNCTION
                             ? "its code calls a library function that is not at hand"
                             : "its code has an instruction that this processor lacks");
        return end;
    }
    if (mishap.outcome == SP_TOO_BUSY)
        return index + 1;
    bool is_race = mishap.outcome == SP_REWRITES_BYTE;
    if (!is_race || !tried->fault.outcome)
        tried->fault = mishap;
    return is_race ? index + 1 : end;
}

// Where the player says nothing, no take can be blamed. It is then given one function at a time.
static uint32_t play_alone(player *p, uint32_t first, sp_mishap *mishap) {
    const char *complaint = NULL;
    uint32_t end = end_of_function(p, first);
    size_t stop = end < p->entries.count ? p->entries.at[end].offset : p->size - 1;
    char cue = p->script[stop];
    p->script[stop] = SP_CUE_DONE;
    *mishap = play_from(p, first, &complaint);
    p->script[stop] = cue;
    if (complaint)
        cut_short(&p->trial->tried.at[p->entries.at[first].function], complaint);
    return end;
}

static void play(player *p) {
    bool goes_singly = false;
    for (uint32_t first = 0; first < p->entries.count;) {
        const char *complaint = NULL;
        sp_mishap mishap = {0};
        uint32_t end = p->entries.count;
        if (goes_singly)
            end = play_alone(p, first, &mishap);
        else
            mishap = play_from(p, first, &complaint);
        goes_singly |= complaint != NULL;
        if (mishap.outcome == SP_CANNOT_RUN) {
            first = complaint ? first : end;
            continue;
        }
        end = mishap.outcome ? mishap.number : end;
        for (uint32_t i = first; i < end; i++)
            p->trial->tried.at[p->entries.at[i].function].agreed += !p->entries.at[i].is_watched;
        bool is_sure =
            mishap.outcome && (mishap.outcome >= SP_LACKS_FUNCTION ||
                               p->entries.at[end].function == p->entries.at[first].function);
        first = is_sure ? note_mishap(p, mishap) : end;
    }
}

static void run_functions(sp_llc_trial *trial, uint32_t least_takes) {
    uint32_t count = TAKES_A_FILE / (trial->tried.count + 1);
    count = count > MOST_TAKES ? MOST_TAKES : count < least_takes ? least_takes : count;
    player p = {.trial = trial};
    sp_runner *runner = sp_runner_new();
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    for (uint32_t i = 0; i < trial->tried.count; i++)
        add_takes(&p, out, runner, i, count);
    fputc(SP_CUE_DONE, out);
    p.script = sp_text_close(&stream);
    p.size = stream.size;
    sp_runner_free(runner);
    play(&p);
    free(p.script);
}

// llc gives the text its machine's layout, whatever that says itself.
bool sp_llc_try(sp_llc_trial *trial, sp_llc *llc, const sp_trial_plan *plan, sp_error *error) {
    *trial = (sp_llc_trial){.llc = llc};
    const char *text = sp_with_layout(&trial->arena, plan->text, llc->layout);
    trial->program = sp_program_read(plan->file, text, strlen(text), SP_LANGUAGE_LL, error);
    if (!trial->program)
        return false;
    const sp_module *module = sp_program_module(trial->program, false);
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (!plan->function || !strcmp(plan->function, module->funcs.at[i]->name))
            SP_PUSH(&trial->arena, trial->tried, (sp_tried){.func = module->funcs.at[i]});
    sp_image_build(&trial->image, llc, module, plan->text, plan->flag, plan->seconds);
    if (trial->image.status == SP_TARGET_RAN)
        run_functions(trial, plan->least_takes);
    return true;
}

void sp_llc_trial_free(sp_llc_trial *trial) {
    sp_image_free(&trial->image);
    sp_program_free(trial->program);
    sp_arena_free(&trial->arena);
    *trial = (sp_llc_trial){0};
}
