// The C library's functions. The string functions run as C says, and mathematics gives a result
// that a run does not know. Where after keeps all of before's calls of the others, no pass has used
// what it knows of those, and scripts stand in for them. Otherwise output changes nothing that a
// run looks at, and a run stops at the rest.
#include "verify/concrete/machine.h"

#include <limits.h>
#include <string.h>

#include "verify/concrete/trail.h"

enum { LONGEST_STRING = 1 << 12 };

typedef struct text {
    sp_machine *machine;
    const sp_call *call;
    uint32_t wide;     // the size of a character, where that is no byte
    sp_scalar last[3]; // the byte last read through each operand; first, the trail of comparisons
} text;

static sp_scalar advanced(const text *t, uint32_t operand, uint64_t by) {
    sp_scalar pointer = *t->call->args[operand];
    pointer.bits = (pointer.bits + by) & sp_low_bits(t->call->op->args[operand]->type->bits);
    return pointer;
}

static bool reach(text *t, uint32_t operand, uint64_t offset, sp_access *access) {
    sp_scalar pointer = advanced(t, operand, offset);
    access->by_tail_call = t->call->op->flags & SP_TAIL;
    access->tags = t->call->op->tags;
    return sp_check_access(t->machine, &pointer, access);
}

// -1 once the run has stopped.
static int character_at(text *t, uint32_t operand, uint64_t index) {
    uint32_t size = t->wide ? t->wide : 1;
    sp_type type = {.kind = SP_TYPE_INT, .bits = 8 * size, .size = size};
    sp_access access = {.size = size, .align = size};
    if (!reach(t, operand, index * size, &access))
        return -1;
    sp_need need = {.type = sp_memdup(t->machine->arena, &type, sizeof type),
                    .attrs = &sp_no_attrs,
                    .steers = true,
                    .no_poison = true};
    sp_scalar found = sp_read_scalar(t->machine, access.object, access.start, &need);
    t->machine->steps += 2;
    t->last[operand] = found;
    if (index > LONGEST_STRING)
        sp_stop_unsure(t->machine, "the string is too long");
    else if (!sp_is_known(&found))
        sp_stop_undefined(t->machine, "a library function reads poison or uninitialised bytes");
    // A loop that compares a partly initialised character with zero may be defined.
    if (t->machine->stopped && !t->machine->cautious &&
        ((found.flags & SP_IS_VAGUE) || (found.bits & ~found.unknown)))
        t->machine->end = SP_RUN_UNSURE;
    return t->machine->stopped ? -1 : found.bits < INT_MAX ? (int)found.bits : INT_MAX;
}

static uint64_t number(text *t, uint32_t operand) {
    sp_need_known(t->machine, t->call->args[operand], "an argument is poison or uninitialised");
    return (uint64_t)t->call->args[operand]->bits;
}

static uint64_t length(text *t, uint32_t operand, uint64_t most) {
    uint64_t count = 0;
    while (count < most && character_at(t, operand, count) > 0)
        count++;
    return count;
}

// Only the sign of the result is fixed, and of `bcmp` only whether it is zero.
static sp_scalar order(const text *t, int a, int b) {
    uint32_t width = t->call->op->type->bits;
    if (!t->machine->cautious)
        return (sp_scalar){.bits = (sp_u128)(a - b) & sp_low_bits(width)};
    return (sp_scalar){.bits = a < b ? sp_low_bits(width) : 1,
                       .unknown = sp_low_bits(width - 1),
                       .flags = SP_IS_NONZERO};
}

// Compilers may load all of the bytes at once, so a cautious run goes on past a difference.
static sp_scalar compare(text *t, uint64_t most, bool stops_at_zero) {
    sp_scalar result = {0};
    for (uint64_t i = 0; i < most && (t->machine->cautious || !result.bits); i++) {
        int a = character_at(t, 1, i);
        int b = a < 0 ? a : character_at(t, 2, i);
        if (a != b || !i)
            t->last->origin = sp_trail_op(t->machine, t->call->op,
                                          (sp_scalar[3]){t->last[1], t->last[2], t->last[0]});
        if (a != b && !result.bits)
            result = order(t, a, b);
        if (b < 0 || (stops_at_zero && (!a || !b)))
            break;
    }
    result.origin = t->last->origin;
    return result;
}

static sp_scalar run_memcmp(text *t) {
    uint64_t size = number(t, 3);
    for (uint32_t operand = 1; operand <= 2 && size && !t->machine->stopped; operand++) {
        sp_access access = {.size = size};
        if (!reach(t, operand, 0, &access))
            return sp_vague();
    }
    bool was_stopped = t->machine->stopped;
    sp_scalar result = compare(t, size, false);
    // C lets it compare indeterminate bytes, and the LangRef does not say what it makes of poison.
    if (t->machine->end == SP_RUN_UNDEFINED && t->machine->stopped && !was_stopped &&
        !t->machine->cautious)
        t->machine->end = SP_RUN_UNSURE;
    return result;
}

static sp_scalar run_bcmp(text *t) {
    sp_scalar result = run_memcmp(t);
    if (result.unknown)
        result.unknown = sp_low_bits(t->call->op->type->bits);
    return result;
}

static sp_scalar run_strcmp(text *t) {
    uint64_t most = t->call->op->arg_count > 3 ? number(t, 3) : UINT64_MAX;
    if (t->machine->cautious) {
        length(t, 1, most);
        length(t, 2, most);
    }
    return compare(t, most, true);
}

static sp_scalar run_strlen(text *t) {
    return (sp_scalar){.bits =
                           length(t, 1, t->call->op->arg_count > 2 ? number(t, 2) : UINT64_MAX)};
}

static sp_scalar run_wcslen(text *t) {
    const char *noted = sp_arg_attrs(t->call->op, 1)->abi;
    t->wide = sp_text_equal(noted, "wchar_size(4)")   ? 4
              : sp_text_equal(noted, "wchar_size(2)") ? 2
                                                      : 0;
    if (!t->wide)
        sp_stop_unsure(t->machine, "the size of a wide character is not known");
    return run_strlen(t);
}

static sp_scalar run_chr(text *t) {
    bool is_string = t->call->op->arg_count == 3;
    uint64_t size = is_string ? length(t, 1, UINT64_MAX) + 1 : number(t, 3);
    int wanted = (uint8_t)number(t, 2);
    for (uint64_t i = 0; i < size && !t->machine->stopped; i++)
        if (character_at(t, 1, i) == wanted)
            return advanced(t, 1, i);
    return (sp_scalar){0};
}

// Copies `size` bytes, and then writes `zeros`.
static void put(text *t, uint64_t offset, uint64_t size, uint64_t zeros) {
    sp_access to = {.size = size + zeros, .writes = true};
    sp_access from = {.size = size};
    if (t->machine->stopped || !to.size || !reach(t, 1, offset, &to) || !reach(t, 2, 0, &from))
        return;
    if (to.object == from.object && to.start <= from.start + (int64_t)size &&
        from.start < to.start + (int64_t)to.size) {
        sp_stop_doubtful(t->machine, "the strings overlap");
        return;
    }
    if (size)
        sp_write_copy(t->machine, to.object, to.start, from.object, from.start, size);
    if (zeros)
        sp_write_fill(t->machine, to.object, to.start + (int64_t)size, zeros, (sp_cell){0});
}

static sp_scalar run_stpcpy(text *t) {
    bool is_bounded = t->call->op->arg_count > 3;
    uint64_t most = is_bounded ? number(t, 3) : UINT64_MAX;
    uint64_t size = length(t, 2, most);
    put(t, 0, size, is_bounded ? most - size : 1);
    return advanced(t, 1, size);
}

static sp_scalar run_strcpy(text *t) {
    run_stpcpy(t);
    return advanced(t, 1, 0);
}

static sp_scalar run_strcat(text *t) {
    uint64_t most = t->call->op->arg_count > 3 ? number(t, 3) : UINT64_MAX;
    uint64_t offset = length(t, 1, UINT64_MAX);
    put(t, offset, length(t, 2, most), 1);
    return advanced(t, 1, 0);
}

static sp_scalar run_mempcpy(text *t) {
    uint64_t size = number(t, 3);
    put(t, 0, size, 0);
    return advanced(t, 1, size);
}

static void fill(text *t, uint64_t size, sp_cell byte) {
    sp_access to = {.size = size, .writes = true};
    if (size && !t->machine->stopped && reach(t, 1, 0, &to))
        sp_write_fill(t->machine, to.object, to.start, size, byte);
}

static sp_scalar run_bzero(text *t) {
    fill(t, number(t, 2), (sp_cell){0});
    return (sp_scalar){0};
}

static sp_scalar run_checked(text *t) {
    uint64_t size = number(t, 3);
    if (size > number(t, 4))
        sp_stop_unsure(t->machine, "a checked library function aborts");
    else if (t->call->op->args[2]->type->kind == SP_TYPE_PTR)
        put(t, 0, size, 0);
    else
        fill(t, size, (sp_cell){.bits = (uint8_t)number(t, 2)});
    return advanced(t, 1, 0);
}

// The result and then the arguments: `p` for a pointer, `i` for an integer, and `v` for none.
static bool fits(const sp_value *op, const char *signature) {
    if (strlen(signature) != op->arg_count)
        return false;
    for (uint32_t i = 0; i < op->arg_count; i++)
        if ((i ? op->args[i] : op)->type->kind != (signature[i] == 'p'   ? SP_TYPE_PTR
                                                   : signature[i] == 'v' ? SP_TYPE_VOID
                                                                         : SP_TYPE_INT))
            return false;
    return true;
}

static bool is_mathematics(const sp_value *op) {
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (!sp_type_is_scalar(op->args[i]->type) || op->args[i]->type->kind == SP_TYPE_PTR)
            return false;
    return op->type->kind == SP_TYPE_FLOAT;
}

// A format with `%n` writes through an argument.
static bool format_only_reads(text *t, uint32_t operand) {
    bool inside = false;
    for (uint64_t i = 0, size = length(t, operand, UINT64_MAX); i < size; i++) {
        int letter = character_at(t, operand, i);
        if (inside && letter == 'n')
            return false;
        inside = letter == '%' ? !inside : inside && !strchr("diouxXeEfFgGaAcsp", letter);
    }
    return true;
}

bool sp_has_sound_arguments(const sp_machine *machine, const sp_call *call) {
    const sp_value *op = call->op;
    const char *name = call->args[0]->object->global;
    for (uint32_t i = 1; i < op->arg_count; i++) {
        const sp_scalar *arg = call->args[i];
        if (!sp_type_is_scalar(op->args[i]->type) || (arg->flags & (SP_IS_UNUSABLE | SP_IS_UNDEF)))
            return false;
        bool may_be_null = i == 2 && name && (strstr(name, "strto") || strstr(name, "atexit"));
        if (op->args[i]->type->kind != SP_TYPE_PTR || (may_be_null && sp_is_null(arg)) ||
            (arg->object && sp_is_constant(arg->object) && !sp_offset_of(arg)))
            continue;
        uint64_t extent = sp_operand_extent(call, i);
        if (!arg->object || arg->object->state[machine->side].dead ||
            !sp_object_holds(arg->object, sp_offset_of(arg), extent == SP_FAR ? 1 : extent))
            return false;
    }
    return true;
}

static bool is_output(text *t, const char *name) {
    static const struct {
        const char *name;
        uint32_t format;
    } functions[] = {{"printf", 1}, {"fprintf", 2}, {"puts", 0},  {"fputs", 0},
                     {"fputc", 0},  {"putchar", 0}, {"fwrite", 0}};
    const sp_value *op = t->call->op;
    size_t which = 0;
    while (which < SP_COUNT_OF(functions) && !sp_text_equal(name, functions[which].name))
        which++;
    if (which == SP_COUNT_OF(functions))
        return false;
    if (!sp_has_sound_arguments(t->machine, t->call))
        return false;
    uint32_t format = functions[which].format;
    return !format || (format < op->arg_count && op->args[format]->type->kind == SP_TYPE_PTR &&
                       format_only_reads(t, format));
}

typedef struct function {
    const char *name, *signature;
    sp_scalar (*run)(text *);
} function;

static const function *find_function(const sp_value *op, const char *name) {
    static const function functions[] = {
        {"memcmp", "ippi", run_memcmp},
        {"bcmp", "ippi", run_bcmp},
        {"strcmp", "ipp", run_strcmp},
        {"strncmp", "ippi", run_strcmp},
        {"strlen", "ip", run_strlen},
        {"strnlen", "ipi", run_strlen},
        {"wcslen", "ip", run_wcslen},
        {"strchr", "ppi", run_chr},
        {"memchr", "ppii", run_chr},
        {"strcpy", "ppp", run_strcpy},
        {"strncpy", "pppi", run_strcpy},
        {"stpcpy", "ppp", run_stpcpy},
        {"stpncpy", "pppi", run_stpcpy},
        {"strcat", "ppp", run_strcat},
        {"strncat", "pppi", run_strcat},
        {"mempcpy", "pppi", run_mempcpy},
        {"bzero", "vpi", run_bzero},
        {"__memcpy_chk", "pppii", run_checked},
        {"__memmove_chk", "pppii", run_checked},
        {"__memset_chk", "ppiii", run_checked},
    };
    for (size_t i = 0; i < SP_COUNT_OF(functions); i++)
        if (sp_text_equal(name, functions[i].name) && fits(op, functions[i].signature))
            return &functions[i];
    return NULL;
}

bool sp_runs_as_in_c(const sp_value *call, const char *callee) {
    return find_function(call, callee);
}

// Of allocators and of some writers, passes use more than the attributes, and leave the call as it
// is.
static bool is_known_in_passing(const sp_value *op, const char *name) {
    static const char *const stems[] = {"alloc",  "free",    "_Z",      "??",   "_new",
                                        "memset", "mempcpy", "memccpy", "bcopy"};
    for (size_t i = 0; i < SP_COUNT_OF(stems); i++)
        if (strstr(name, stems[i]))
            return true;
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (sp_properties_of(op->block->func->module)->library_looks_ahead &&
            op->args[i]->op == SP_OP_PTRADD &&
            sp_arg_attrs(op, i)->flags & SP_ATTR_KEEPS_NO_ACCESS &&
            sp_arg_attrs(op, i)->flags & (SP_ATTR_NO_READ | SP_ATTR_NO_WRITE))
            return true;
    return strstr(name, "dup") && !(sp_result_attrs(op)->flags & SP_ATTR_NOALIAS);
}

bool sp_is_scripted_library(const sp_machine *machine, const sp_call *call) {
    const sp_plan *plan = machine->plan;
    const char *name = call->args[0]->object->global;
    return (call->flags & SP_FN_LIBRARY) && !sp_call_effects(call->op)->heap && name &&
           plan->rival && plan->library_calls == plan->rival->library_calls &&
           !find_function(call->op, name) && !is_mathematics(call->op) &&
           !is_known_in_passing(call->op, name);
}

static bool run_known(text *t, const char *name, sp_scalar *result) {
    const sp_value *op = t->call->op;
    const function *known = find_function(op, name);
    if (known) {
        sp_scalar found = known->run(t);
        if (op->type->lane_count)
            *result = found;
        return true;
    }
    if (sp_run_exact_function(t->machine, t->call, result))
        return true;
    if (op->type->lane_count != 1 || (!is_mathematics(op) && !is_output(t, name)))
        return false;
    *result =
        t->machine->cautious ? (sp_scalar){.unknown = sp_low_bits(op->type->bits)} : sp_vague();
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (t->call->args[i]->flags & (SP_IS_UNUSABLE | SP_IS_UNDEF))
            *result = sp_vague();
    return true;
}

void sp_run_library_call(sp_machine *machine, const sp_call *call) {
    const sp_value *op = call->op;
    text t = {.machine = machine, .call = call};
    if (!run_known(&t, call->args[0]->object->global, sp_lanes_of(machine, op)))
        sp_stop_unsure(machine, "the library function is not modelled");
    else if (!machine->stopped)
        sp_keep_result_promises(machine, op);
}
