// The records and constants of facts.def, as the passes see them. Every field is one word, so
// that the evaluator can read a record as an array.
#ifndef SP_CORE_RULES_FACTS_H
#define SP_CORE_RULES_FACTS_H

#include <stdint.h>

#define SP_RECORD(name, ...)                                                                       \
    typedef struct sp_##name##_facts {                                                             \
        __VA_ARGS__                                                                                \
    } sp_##name##_facts;
#define SP_WORD(name) uint64_t name;
#define SP_FLAG(name) uint64_t name;
#define SP_PART(record, name) sp_##record##_facts name;
#define SP_CONSTANT(name, value) enum { SP_IS_##name = (value) };
#include "core/rules/facts.def"
#undef SP_RECORD
#undef SP_WORD
#undef SP_FLAG
#undef SP_PART
#undef SP_CONSTANT

#endif
