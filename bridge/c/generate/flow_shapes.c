// Writes that others cover, loads whose value is known, and both across branches.
#include "bridge/c/generate/writer.h"

void sp_cg_overwrites(writer *w) {
    place first =
        sp_cg_pick(w, (wish){chance(w, 70) ? sp_cg_is_aggregate : NULL, .is_written = true});
    sp_cg_store(w, first);
    for (uint32_t left = 1 + below(w, 4); left; left--) {
        sp_cg_noise(w);
        if (first.spot && first.spot->inner && chance(w, 50)) { // what trimming looks for
            const sp_c_spot *end = first.spot + (chance(w, 50) ? 1 + below(w, 2) % first.spot->inner
                                                               : first.spot->inner);
            sp_cg_store(w, sp_cg_is_usable(w, end) ? (place){first.root, end} : first);
        } else if (chance(w, 20)) {
            sp_cg_store(w, first);
        } else {
            sp_cg_write(w);
        }
    }
    if (chance(w, 30))
        sp_cg_read(w);
}

// One place is written twice. What comes between may read it, though that is hard to see.
void sp_cg_liveness(writer *w) {
    place twice = sp_cg_pick(w, (wish){chance(w, 70) ? sp_cg_is_scalar : NULL, .is_written = true});
    uint32_t variation = w->variation, form = below(w, 4);
    sp_cg_store(w, twice);
    w->variation = 80;
    if (form == 0) {
        sp_cg_outline(w, sp_cg_read);
    } else {
        scope outer = form == 1 ? sp_cg_open(w, TEXT("if (%s) {", sp_cg_condition(w)))
                                : sp_cg_open_loop(w, 2 + below(w, 5));
        if (chance(w, 30))
            sp_cg_carrier(w);
        if (twice.spot && chance(w, 60))
            sp_cg_load(w, twice);
        else
            sp_cg_read(w);
        if (chance(w, 40))
            sp_cg_store(w, twice);
        sp_cg_close(w, outer, "}");
    }
    w->variation = variation;
    sp_cg_store(w, twice);
}

void sp_cg_forwarding(writer *w) {
    for (uint32_t left = 1 + below(w, 3); left; left--) {
        sp_cg_write(w);
        sp_cg_noise(w);
    }
    for (uint32_t left = 1 + below(w, 3); left; left--) {
        sp_cg_read(w);
        sp_cg_noise(w);
    }
}

// Each arm is likely to access one place, as is the code on either side.
static void arm(writer *w, place shared) {
    sp_cg_noise(w);
    if (chance(w, 20))
        sp_cg_access(w);
    if (chance(w, 80))
        sp_cg_store(w, shared);
    else
        sp_cg_load(w, shared);
    sp_cg_noise(w);
}

void sp_cg_branches(writer *w) {
    place shared =
        sp_cg_pick(w, (wish){chance(w, 85) ? sp_cg_is_scalar : NULL, .is_written = true});
    if (chance(w, 60))
        arm(w, shared);
    scope outer = sp_cg_open(w, TEXT("if (%s) {", sp_cg_condition(w)));
    arm(w, shared);
    if (chance(w, 55)) {
        sp_cg_close(w, outer, NULL);
        sp_cg_open(w, "} else {");
        arm(w, shared);
    }
    sp_cg_close(w, outer, "}");
    if (chance(w, 50))
        sp_cg_load(w, shared);
    else if (chance(w, 50))
        sp_cg_access(w);
}

void sp_cg_nested_shape(writer *w) {
    if (w->type->traits & SP_C_HAS_VARIANT && !w->scope.when) {
        for (int c = 0; c < 2; c++) {
            scope outer = sp_cg_open_case(w, c);
            sp_cg_shape(w);
            sp_cg_close(w, outer, "}");
        }
        return;
    }
    uint32_t form = below(w, 3);
    if (chance(w, 50))
        sp_cg_write(w);
    scope outer = form == 0   ? sp_cg_open_loop(w, 0)
                  : form == 1 ? sp_cg_open(w, TEXT("if (%s) {", sp_cg_condition(w)))
                              : sp_cg_open(w, "{");
    if (form == 2 || chance(w, 30))
        sp_cg_local(w, w->type);
    if (chance(w, 30))
        sp_cg_carrier(w);
    sp_cg_shape(w);
    sp_cg_close(w, outer, "}");
    if (chance(w, 50))
        sp_cg_access(w);
}
