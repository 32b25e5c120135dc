// Counts a folder's findings by harm.
#include "fuzz/campaign/standing.h"

#include "results/harm.h"

void sp_count_findings(sp_standing *standing, json_t *findings, const sp_known *known,
                       sp_harms fail_on) {
    const char *name;
    const json_t *facts;
    json_object_foreach(findings, name, facts) {
        if (sp_known_name(known, facts))
            continue;
        standing->findings++;
        standing->harms[sp_finding_harm(facts)]++;
        standing->failing += sp_finding_fails(facts, fail_on);
    }
}

void sp_findings_to_json(const sp_standing *standing, json_t *object) {
    json_t *harms = json_object();
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        json_object_set_new(harms, sp_harm_name(harm), json_integer(standing->harms[harm]));
    json_object_update_new(object, json_pack("{si si so}", "findings", (int)standing->findings,
                                             "failing", (int)standing->failing, "harms", harms));
}
