// A first run of the interpreter completes an input, and tells how large its objects must be. They
// are then moved to where they will really lie, each up against a page that is not mapped, and a
// second run says what is to be expected there.
#include "bridge/llc/take.h"

#include <string.h>

#include "bridge/llc/runtime/protocol.h"
#include "core/base/map.h"
#include "verify/concrete/world.h"

enum { NEIGHBOURS = 32, MOST_TAMINGS = 6, STEPS = 20000, LARGEST_FRAME = 1 << 20 };

// All but the two styles that are mostly about poison, and about callees that never return.
static uint64_t seed_of(uint32_t number) {
    static const uint8_t styles[] = {7, 1, 2, 6, 0, 4};
    uint64_t high = sp_hash_mix(number, 1) / SP_STYLE_COUNT | 1;
    return high * SP_STYLE_COUNT + styles[number % SP_COUNT_OF(styles)];
}

// A real callee returns, and real memory is no device. Returns whether anything had to change.
static bool tame(sp_input *input) {
    bool was_wild = false;
    for (sp_script *script = input->scripts.at; script < input->scripts.at + input->scripts.count;
         script++) {
        bool is_call = script->site.op == SP_OP_CALL;
        was_wild |= script->ending || script->frees.count || (!is_call && script->writes.count);
        script->ending = SP_RETURNS;
        script->frees.count = 0;
        script->writes.count *= is_call;
    }
    for (uint32_t i = 0; was_wild && i < input->objects.count; i++)
        input->objects.at[i].fitted = true;
    return was_wild;
}

static const char *draw_input(sp_arena *arena, sp_runner *runner, const sp_func *func,
                              uint32_t number, sp_input *input) {
    *input = (sp_input){.seed = seed_of(number)};
    sp_run_options options = {.cautious = true, .steps = STEPS + (uint64_t)func->value_limit};
    for (int round = 0; round < MOST_TAMINGS; round++) {
        sp_run run = sp_run_func(runner, func, input, &options);
        *input = sp_input_copy(arena, run.input);
        if (!tame(input))
            return run.end == SP_RUN_RETURNED ? NULL : run.why ? run.why : "it does not return";
    }
    return "it makes too many calls";
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t largest_claim(const sp_func *func) {
    uint64_t align = 1;
    for (uint32_t i = 0; i < func->params.count; i++)
        align = larger(align, sp_result_attrs(func->params.at[i])->align);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->op != SP_OP_LOCAL)
                align = larger(larger(align, sp_result_attrs(value)->align),
                               larger(value->align, value->source_align));
            for (uint32_t i = 0; value->arg_attrs && i < value->arg_count; i++)
                align = larger(align, value->arg_attrs[i].align);
        }
    }
    return align;
}

// Each object moves by a multiple of `step`, to the end of its room or to the start.
static const char *place(sp_input *input, const sp_input *drawn, const sp_image *image,
                         uint64_t step, uint64_t ends) {
    uint64_t slot = 0;
    for (uint32_t i = 0; i < input->objects.count; i++) {
        sp_input_object *object = &input->objects.at[i];
        const sp_symbol *symbol = object->global ? sp_image_symbol(image, object->global) : NULL;
        if (object->global && !symbol)
            return "it uses a global that has no plain address";
        if (symbol) {
            object->address = symbol->address;
            continue;
        }
        if (slot == SP_SLOTS || object->size > SP_ROOM / 2 || step > SP_PAGE)
            return "it uses too much memory";
        uint64_t room = SP_ROOM_OF(slot),
                 first = drawn->objects.at[i].address + (uint64_t)object->start;
        uint64_t last = room + SP_ROOM - object->size;
        first = ends >> slot++ & 1 ? last - ((last - first) & (step - 1))
                                   : room + ((first - room) & (step - 1));
        object->address = first - (uint64_t)object->start;
        if (!object->address)
            return "an object would lie at null";
    }
    return NULL;
}

uint64_t sp_take_address(const sp_take *take, sp_datum pointer) {
    return take->scene.bases.at[pointer.base].address + pointer.bits;
}

static void mark(char *uses, const sp_guard *guard, const sp_bytes *bytes, bool writes) {
    size_t length = strlen(uses);
    for (uint64_t i = 0; bytes->at.base == guard->at.base && i < bytes->size; i++) {
        uint64_t index = bytes->at.bits + i - guard->at.bits;
        if (index < length && writes)
            uses[index] = uses[index] == SP_UNUSED || uses[index] == SP_ONLY_WRITTEN
                              ? SP_ONLY_WRITTEN
                              : SP_READ_AND_WRITTEN;
        else if (index < length)
            uses[index] = SP_ONLY_READ;
    }
}

// The bytes of a variable that shares its pages are compared, but have no neighbours of their own.
static const char *add_guard(sp_arena *arena, sp_take *take, const sp_image *image,
                             uint32_t index) {
    const sp_scene *scene = &take->scene;
    const sp_base *base = &scene->bases.at[index];
    uint64_t first = base->address + (uint64_t)base->start,
             end = base->address + (uint64_t)base->end;
    uint64_t page = (first & -(uint64_t)SP_SLOT_SIZE) + (SP_SLOT_SIZE - SP_ROOM) / 2;
    uint64_t limit = page + SP_ROOM;
    if (base->global) {
        const sp_symbol *symbol = sp_image_symbol(image, base->global->name);
        if ((uint64_t)base->end > larger(symbol->room ? SP_EXTERNAL_SIZE : 0, base->global->size))
            return "it uses too much memory";
        if (!symbol->room && (base->global->flags & SP_GLOBAL_CONSTANT))
            return "it uses a constant that another module may replace";
        if (!symbol->room || base->end > SP_ROOM / 2)
            return NULL;
        page = first;
        limit = (end + SP_PAGE - 1) & -(uint64_t)SP_PAGE;
    } else if (first < SP_FIRST_SLOT || first >= SP_ROOM_OF((uint64_t)SP_SLOTS)) {
        return "its input is not complete";
    }
    uint64_t from = first - page < NEIGHBOURS ? page : first - NEIGHBOURS;
    uint64_t to = limit - end < NEIGHBOURS ? limit : end + NEIGHBOURS;
    if (base->global && to - first > sp_image_symbol(image, base->global->name)->room)
        return NULL;
    if (take->guards.count == SP_MOST_GUARDS)
        return "it uses too much memory";
    char *uses = memset(sp_alloc(arena, to - from + 1, 1), SP_UNUSED, to - from);
    sp_guard guard = {{from - base->address, UINT64_MAX, index},
                      {page - base->address, UINT64_MAX, index},
                      limit - page,
                      uses};
    for (uint32_t i = 0; i < scene->entry.count; i++)
        mark(uses, &guard, &scene->entry.at[i], false);
    for (uint32_t i = 0; i < scene->sights.count; i++)
        if (!scene->stops.at[scene->sights.at[i].stop].op)
            mark(uses, &guard, &scene->sights.at[i].bytes, true);
    if (to > from)
        SP_PUSH(arena, take->guards, guard);
    return NULL;
}

static const sp_guard *guard_of(const sp_take *take, uint32_t base) {
    for (uint32_t i = 0; i < take->guards.count; i++)
        if (take->guards.at[i].at.base == base)
            return &take->guards.at[i];
    return NULL;
}

// A volatile copy may read in any way, or take its bytes from a constant.
static bool is_due(const sp_scene_access *access) {
    return (access->op->flags & SP_VOLATILE) && (access->writes || access->op->op == SP_OP_LOAD);
}

// The LangRef forbids a back end to split or merge these, as each machine has them.
static bool is_one_instruction(const sp_scene_access *access) {
    const sp_value *op = access->op;
    if (!is_due(access) || (op->op != SP_OP_LOAD && op->op != SP_OP_STORE))
        return false;
    const sp_type *type = op->op == SP_OP_LOAD ? op->type : op->args[1]->type;
    return sp_type_is_scalar(type) && type->bits == 8 * access->size && access->size <= 8 &&
           !(access->size & (access->size - 1)) && larger(op->align, 1) >= access->size;
}

static bool is_dereferenceable(const sp_attrs *attrs) {
    return sp_attrs_dereferenceable(attrs) || attrs->dereferenceable_or_null;
}

// Whether the code may read the object's bytes where the interpreter has not.
static bool may_read_unasked(const sp_scene *scene, const sp_base *base) {
    bool is_safe = base->global, reads = false;
    for (uint32_t i = 0; i < scene->func->params.count; i++) {
        const sp_attrs *attrs = sp_result_attrs(scene->func->params.at[i]);
        is_safe |= is_dereferenceable(attrs);
        reads |= (attrs->flags & SP_ATTR_BYVAL) != 0;
    }
    SP_EACH_BLOCK(block, scene->func) {
        SP_EACH_VALUE(value, block) {
            is_safe |= is_dereferenceable(sp_result_attrs(value));
            reads |= value->op == SP_OP_LOAD && !(value->flags & SP_VOLATILE);
        }
    }
    return is_safe && reads;
}

static bool overlaps(const sp_due *due, const sp_scene_access *access) {
    return access->at.base == due->at.base && (access->at.bits - due->at.bits < due->size ||
                                               due->at.bits - access->at.bits < access->size);
}

// A fault does not tell a volatile access from a plain one, so there is a limit only where no plain
// one can be among them. A plain load may be widened to any of its object's bytes.
static sp_due due_for(const sp_take *take, const sp_llc *llc, const sp_scene_access *access) {
    const sp_scene *scene = &take->scene;
    sp_due due = {access, access->at, access->size, access->writes ? SP_STORES : SP_LOADS, 0};
    if (llc->machine->faults_tell_only_page) {
        uint64_t skew = sp_take_address(take, due.at) % SP_PAGE;
        due.at.bits -= skew;
        due.size = (due.size + skew + SP_PAGE - 1) & -(uint64_t)SP_PAGE;
    }
    bool is_exact = access->writes || !may_read_unasked(scene, &scene->bases.at[due.at.base]);
    for (const sp_scene_access *other = scene->accesses.at;
         other < scene->accesses.at + scene->accesses.count; other++) {
        bool is_near = overlaps(&due, other);
        if (!access->writes && other->writes && other > access && is_near)
            due.kind = SP_LOADS_AND_MAY_STORE;
        if (other->writes != access->writes || other->at.base != due.at.base)
            continue;
        due.most += is_near;
        is_exact &= is_one_instruction(other) || (!is_near && access->writes);
    }
    due.most *= is_exact;
    return due;
}

// Stepping through an atomic update would break the reservation that it may need.
static void add_due(sp_arena *arena, sp_take *take, const sp_llc *llc) {
    const sp_scene *scene = &take->scene;
    take->can_watch = true;
    for (const sp_scene_access *access = scene->accesses.at;
         access < scene->accesses.at + scene->accesses.count; access++) {
        if (access->op->op == SP_OP_RMW || access->op->op == SP_OP_CMPXCHG ||
            (access->op->ordering && access->size > 8))
            take->can_watch = false;
        if (take->due.count < SP_MOST_VOLATILE && is_due(access) && guard_of(take, access->at.base))
            SP_PUSH(arena, take->due, due_for(take, llc, access));
    }
}

static const char *check_stops(sp_arena *arena, const sp_scene *scene, const sp_image *image) {
    for (const sp_stop_point *stop = scene->stops.at; stop->op; stop++) {
        if (stop->ending || (stop->op->op != SP_OP_CALL && stop->writes.count))
            return "its input is not complete";
        if (stop->op->op != SP_OP_CALL)
            continue;
        const sp_global *global = scene->bases.at[stop->at.base].global;
        const sp_symbol *callee = global ? sp_image_symbol(image, global->name) : NULL;
        if (!callee || !callee->callee)
            return !global ? "it calls through a pointer"
                   : sp_module_func(image->module, global->name)
                       ? "it calls a function that the file defines"
                       : "it calls a function that cannot be stood in for";
        sp_signature signature = sp_signature_of_call(arena, stop->op);
        if (!sp_signatures_agree(&signature, &callee->signature))
            return "it calls one function in two ways";
        if ((sp_call_effects(stop->op)->flags & SP_FN_NO_WRITE) == SP_FN_NO_WRITE ||
            (sp_call_effects(stop->op)->flags & SP_FN_SPECULATABLE))
            return "it makes a call that may rightly be dropped";
    }
    return scene->bases.count > SP_MOST_POINTERS || scene->made_size > LARGEST_FRAME
               ? "it uses too much memory"
               : NULL;
}

static const char *complete(sp_arena *arena, sp_take *take, const sp_llc *llc,
                            const sp_image *image) {
    const sp_scene *scene = &take->scene;
    const char *obstacle = check_stops(arena, scene, image);
    for (uint32_t i = 1; !obstacle && i < scene->bases.count; i++) {
        const sp_base *base = &scene->bases.at[i];
        uint32_t flags = base->global ? base->global->flags : 0;
        const sp_symbol *symbol = base->global ? sp_image_symbol(image, base->global->name) : NULL;
        if (!base->address) // a pointer that is learnt, or a global that the run has not used
            continue;
        if (base->global && (!symbol || symbol->address != base->address))
            obstacle = "its input is not complete";
        else if (!(flags & SP_GLOBAL_FUNCTION) &&
                 (flags & (SP_GLOBAL_CONSTANT | SP_GLOBAL_EXTERNAL)) != SP_GLOBAL_CONSTANT)
            obstacle = add_guard(arena, take, image, i);
    }
    if (!obstacle)
        add_due(arena, take, llc);
    return obstacle;
}

// The caller's copy of such an argument takes the original to be as well aligned.
static const char *check_copied_arguments(const sp_take *take) {
    const sp_func *func = take->scene.func;
    for (uint32_t i = 0, word = 0; i < func->params.count; i++) {
        const sp_attrs *attrs = sp_result_attrs(func->params.at[i]);
        if ((attrs->flags & SP_ATTR_BYVAL) &&
            sp_take_address(take, take->scene.args.at[word]) % larger(attrs->align, 1))
            return "a `byval` argument is not aligned as its copy is";
        word += sp_word_count(func->params.at[i]->type);
    }
    return NULL;
}

// An object moves by as little as its alignment allows.
sp_take sp_plan_take(sp_arena *arena, sp_runner *runner, const sp_llc *llc, const sp_image *image,
                     const sp_func *func, uint32_t number) {
    sp_input drawn;
    sp_take take = {.scene = {func, .obstacle = draw_input(arena, runner, func, number, &drawn)}};
    if (take.scene.obstacle)
        return take;
    uint64_t steps[] = {1, largest_claim(func), SP_PAGE};
    uint64_t ends = number % 3 == 0 ? UINT64_MAX : number % 3 == 1 ? 0 : sp_hash_mix(number, 2);
    for (size_t i = 0; i < SP_COUNT_OF(steps); i++) {
        sp_input input = sp_input_copy(arena, &drawn);
        take.scene.obstacle = place(&input, &drawn, image, steps[i], ends);
        if (take.scene.obstacle)
            return take;
        take.scene = sp_scene_of_run(arena, runner, func, sp_memdup(arena, &input, sizeof input));
        if (!take.scene.obstacle)
            take.scene.obstacle = check_copied_arguments(&take);
        if (!take.scene.obstacle) {
            take.scene.obstacle = complete(arena, &take, llc, image);
            break;
        }
    }
    return take;
}
