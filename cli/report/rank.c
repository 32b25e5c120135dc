// Puts the findings in the order of their harm, and decides which of them fail.
#include <stdlib.h>
#include <string.h>

#include "cli/report/facts.h"
#include "results/harm.h"

// A browser cannot cope with thousands of listings, so the later findings of a harm go without.
enum { MOST_DRAWN = 250 };

// A wrong program does more harm than a compiler that stops.
static int worst_first(const void *a, const void *b) {
    const sp_digest_finding *first = a, *second = b;
    const json_t *facts[] = {first->kept.facts, second->kept.facts};
    if (first->harm != second->harm)
        return first->harm < second->harm ? -1 : 1;
    if (sp_facts_are_miscompile(facts[0]) != sp_facts_are_miscompile(facts[1]))
        return sp_facts_are_miscompile(facts[0]) ? -1 : 1;
    int order =
        strcmp(sp_json_member(facts[0], "looseness"), sp_json_member(facts[1], "looseness"));
    return order ? order
                 : strcmp(sp_json_member(facts[0], "name"), sp_json_member(facts[1], "name"));
}

void sp_digest_rank(sp_digest *digest, sp_harms fail_on) {
    digest->fail_on = fail_on;
    for (uint32_t i = 0; i < digest->findings.count; i++) {
        sp_digest_finding *finding = &digest->findings.at[i];
        const json_t *facts = finding->kept.facts;
        finding->harm = sp_finding_harm(facts);
        finding->fails = sp_finding_fails(facts, fail_on) && !*sp_facts_excuse(facts);
        digest->harms[finding->harm]++;
        digest->failing += finding->fails;
        const char *pass = sp_facts_pass(facts);
        sp_digest_row_for(digest, &digest->passes, pass, pass)->failing += finding->fails;
    }
    if (digest->findings.count)
        qsort(digest->findings.at, digest->findings.count, sizeof *digest->findings.at,
              worst_first);
    uint32_t seen[SP_HARMS] = {0};
    for (uint32_t i = 0; i < digest->findings.count; i++)
        digest->findings.at[i].is_drawn = seen[digest->findings.at[i].harm]++ < MOST_DRAWN;
}
