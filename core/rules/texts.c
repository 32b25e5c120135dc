// The texts of the definitions. They are alone in this file so that a test build can wrap them.
#include "core/base/embed.h"
#include "core/rules/definitions.h"

SP_EMBED(sp_memory_rules, "core/rules/memory.rules");
SP_EMBED(sp_dead_rules, "core/rules/dead.rules");
SP_EMBED(sp_locals_rules, "core/rules/locals.rules");
SP_EMBED(sp_merge_rules, "core/rules/merge.rules");
SP_EMBED(sp_counts_rules, "core/rules/counts.rules");
SP_EMBED(sp_reshape_rules, "core/rules/reshape.rules");
SP_EMBED(sp_machine_rules, "core/rules/machine.rules");

sp_rule_text sp_rules_text(sp_arena *arena, uint32_t index) {
    static const sp_rule_text texts[] = {
        {"core/rules/memory.rules", sp_memory_rules},
        {"core/rules/dead.rules", sp_dead_rules},
        {"core/rules/locals.rules", sp_locals_rules},
        {"core/rules/merge.rules", sp_merge_rules},
        {"core/rules/reshape.rules", sp_reshape_rules},
        {"core/rules/counts.rules", sp_counts_rules},
        {"core/rules/machine.rules", sp_machine_rules},
    };
    (void)arena;
    return index < SP_COUNT_OF(texts) ? texts[index] : (sp_rule_text){0};
}
