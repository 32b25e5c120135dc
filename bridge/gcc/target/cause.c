#include "bridge/gcc/target/cause.h"

#include <string.h>

#include "core/base/format.h"

// The rarest first, since that is the likeliest to matter.
typedef enum feature {
    REVERSED,
    THROWS,
    WIDE_FIELD,
    SUMMARY,
    STRING,
    VOLATILE,
    BIT_FIELD,
    BLOCK,
    COPY,
    CLEAR,
    PARTS,
    SCALAR
} feature;

static const char *const words[] = {"a reversed storage order",
                                    "a statement that throws",
                                    "a bit-field of over 64 bits",
                                    "a callee's summary",
                                    "a string function",
                                    "a volatile access",
                                    "a bit-field",
                                    "memset or memcpy",
                                    "an aggregate copy",
                                    "a cleared aggregate",
                                    "a vector or complex number",
                                    "scalars"};

static feature of_node(const sp_gcc_node *it) {
    if (sp_gcc_is(it, "ref")) {
        const sp_gcc_node *type = sp_gcc_nth(it, 0);
        return sp_gcc_is(type, "aggregate")            ? COPY
               : !sp_gcc_find(it->first, "region")     ? (type->is_list ? PARTS : SCALAR)
               : sp_gcc_number(sp_gcc_nth(it, 3)) > 64 ? WIDE_FIELD
                                                       : BIT_FIELD;
    }
    if (sp_gcc_is(it, "builtin"))
        return strstr(sp_gcc_nth(it, 0)->word, "mem") ? BLOCK : STRING;
    return sp_gcc_is(it, "reversed")   ? REVERSED
           : sp_gcc_is(it, "throws")   ? THROWS
           : sp_gcc_is(it, "summary")  ? SUMMARY
           : sp_gcc_is(it, "volatile") ? VOLATILE
                                       : SCALAR;
}

static feature rarest(const sp_gcc_node *list) {
    feature found = of_node(list);
    SP_GCC_EACH(it, list->first) {
        feature own = rarest(it);
        found = own < found ? own : found;
    }
    if (found == COPY && sp_gcc_is(list, "assign") && !sp_gcc_is(sp_gcc_nth(list, 2), "ref"))
        return sp_gcc_is(sp_gcc_nth(list, 2), "clobber") ? SCALAR : CLEAR;
    return found;
}

// Among the statements of both sides on the lines that the counterexample names.
static feature blamed(const sp_gcc_node *pair, const sp_counterexample *found) {
    uint32_t lines[] = {found->fault.position.line, found->before.writer.position.line,
                        found->after.writer.position.line};
    feature rare = SCALAR;
    for (uint32_t side = 2; side <= 3; side++) {
        SP_GCC_EACH(block, sp_gcc_nth(sp_gcc_nth(pair, side), 1)->first) {
            SP_GCC_EACH(it, block->first) {
                int64_t line = it->first ? sp_gcc_number(it->first) : 0;
                bool is_named = line && (line == lines[0] || line == lines[1] || line == lines[2]);
                rare = is_named && rarest(it) < rare ? rarest(it) : rare;
            }
        }
    }
    return rare;
}

const char *sp_gcc_cause(sp_arena *arena, const sp_gcc_node *pair, const sp_counterexample *found) {
    if (strstr(found->summary, "another type"))
        return "bytes get another effective type";
    const char *what = found->harm == SP_HARM_RACE         ? "an invented store"
                       : found->kind == SP_AFTER_UNDEFINED ? "undefined behaviour"
                       : found->harm == SP_HARM_UNDEFINED  ? "an indeterminate value"
                                                           : "a wrong value";
    return sp_format(arena, "%s, with %s", what, words[blamed(pair, found)]);
}

// As in "internal compiler error: in fold_convert_loc, at fold-const.cc:2552".
const char *sp_gcc_crash_cause(sp_arena *arena, const char *errors) {
    static const char lead[] = "internal compiler error: ";
    const char *text = strstr(errors, lead);
    if (!text)
        return "the compiler dies";
    text += strlen(lead);
    return sp_strndup(arena, text, strcspn(text, ",\n"));
}
