#include "fuzz/campaign/worker.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bridge/system/pool.h"
#include "core/base/clock.h"

// A worker is replaced when it is this old or has grown this much, so that memory stays flat
// whatever the target and the solver keep.
static const double LIFE_SECONDS = 60;
static const long GROWTH_KILOBYTES = 48L * 1024;

static void send_finding(void *channel, const sp_finding *finding) {
    json_t *texts = json_array();
    for (int i = 0; i < SP_FINDING_FILES; i++)
        json_array_append_new(texts,
                              finding->texts[i] ? sp_json_text(finding->texts[i]) : json_null());
    sp_pool_send(*(int *)channel, json_pack("{sO so}", "facts", finding->facts, "texts", texts));
}

sp_finding sp_finding_of_message(const json_t *message) {
    sp_finding finding = {.facts = json_incref(json_object_get(message, "facts"))};
    for (size_t i = 0; i < SP_FINDING_FILES; i++) {
        const char *text = json_string_value(json_array_get(json_object_get(message, "texts"), i));
        finding.texts[i] = text ? strdup(text) : NULL;
    }
    return finding;
}

static long peak_kilobytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

bool sp_carry_out(const sp_job *job, sp_worker_state *state, const sp_order *order, int channel,
                  sp_worker_age *age) {
    if (!age->settled_kilobytes) {
        age->born = sp_now();
        setpgid(0, 0); // what the terminal sends is for the supervisor
        sp_silence_errors();
    }
    sp_examiner examiner = {job, state, send_finding, &channel};
    job->ctx->pulse = &state->pulse;
    job->ctx->guarded = order->guarded;
    sp_examine(&examiner, order);
    if (!age->settled_kilobytes)
        age->settled_kilobytes = peak_kilobytes();
    return sp_now() - age->born <= LIFE_SECONDS &&
           peak_kilobytes() - age->settled_kilobytes <= GROWTH_KILOBYTES;
}
