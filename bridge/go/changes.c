// Which values a pass changed, and the changes that the IR has no way to judge.
//
// The IR knows neither write barriers nor machines that trap on unaligned accesses. Where a pass
// may have gone wrong in one of these ways, a proof does not count.
#include "bridge/go/importer.h"

bool sp_go_writes_first_operand(const sp_go_value *value) {
    return value->args.count &&
           (sp_go_is(value, "Store") || sp_go_is(value, "Zero") || sp_go_is(value, "Move"));
}

bool sp_go_is_changed(const importer *m, int which, const sp_go_value *value) {
    const sp_go_value *twin = sp_go_value_at(&m->pair->sides[!which], value->id);
    if (!twin || !twin->live || twin->args.count != value->args.count ||
        strcmp(twin->traits, value->traits) != 0)
        return true;
    sp_go_value own = *value, other = *twin;
    own.args.count = other.args.count = sp_go_operand_count(value);
    return !sp_go_same_value(&own, &other);
}

static const sp_go_value *changed_write(const importer *m, int which, bool has_pointers) {
    EACH_LIVE(value, &m->pair->sides[which]) {
        if (sp_go_writes_first_operand(value) && sp_go_has(value->traits, 'b') == has_pointers &&
            sp_go_is_changed(m, which, value))
            return value;
    }
    return NULL;
}

static bool allows_unaligned(const char *arch) {
    static const char *const archs[] = {"386",   "amd64",   "arm64", "loong64",
                                        "ppc64", "ppc64le", "s390x", "wasm"};
    for (size_t i = 0; i < SP_COUNT_OF(archs); i++)
        if (!strcmp(arch, archs[i]))
            return true;
    return false;
}

static const sp_go_value *changed_access(const importer *m) {
    EACH_LIVE(value, &m->pair->sides[SP_GO_AFTER]) {
        if ((sp_go_writes_first_operand(value) || sp_go_is(value, "Load")) &&
            sp_go_is_changed(m, SP_GO_AFTER, value))
            return value;
    }
    return NULL;
}

static const sp_go_value *past_copies(const importer *m, const sp_go_value *value) {
    for (uint32_t steps = m->pair->sides[SP_GO_BEFORE].value_limit;
         steps && value && value->args.count && sp_go_is(value, "Copy"); steps--)
        value = value->args.at[0];
    return value;
}

// Before stored it so too, or made it the first word of an interface, which is never in the heap.
static bool needs_no_barrier(const importer *m, const sp_go_value *stored) {
    stored = past_copies(m, stored);
    EACH_LIVE(user, &m->pair->sides[SP_GO_BEFORE]) {
        bool is_plain = sp_go_stored_size(user) && !sp_go_has(user->traits, 'b');
        bool makes = sp_go_is(user, "IMake") && user->args.count;
        const sp_go_value *used =
            is_plain || makes ? past_copies(m, user->args.at[is_plain]) : NULL;
        if (used && stored && used->id == stored->id)
            return true;
    }
    return false;
}

// Rules split a write by its fields' types, so only one that may put a pointer is in question.
static const sp_go_value *rewritten_plain_write(const importer *m) {
    EACH_LIVE(value, &m->pair->sides[SP_GO_AFTER]) {
        if (!sp_go_writes_first_operand(value) || sp_go_has(value->traits, 'b'))
            continue;
        const sp_go_value *old = sp_go_value_at(&m->pair->sides[SP_GO_BEFORE], value->id);
        bool was_plain =
            old && old->live && sp_go_writes_first_operand(old) && !sp_go_has(old->traits, 'b');
        const sp_go_value *stored = sp_go_stored_size(value) ? value->args.at[1] : NULL;
        bool puts_pointer = stored && !stored->is_tuple && stored->shapes.at[0].kind == 'p' &&
                            stored->shapes.at[0].mark != 'N' && !sp_go_is(stored, "Addr") &&
                            !sp_go_is(stored, "ConstNil");
        bool lost_barrier = old && old->live && sp_go_has(old->traits, 'b') &&
                            (!stored || sp_go_stored_size(old) == sp_go_stored_size(value));
        if (!was_plain && (lost_barrier || (puts_pointer && !needs_no_barrier(m, stored))))
            return value;
    }
    return NULL;
}

const char *sp_go_proof_gap(const importer *m) {
    const sp_go_value *plain =
        m->rewrites ? rewritten_plain_write(m) : changed_write(m, SP_GO_AFTER, false);
    const sp_go_value *guarded = plain ? changed_write(m, SP_GO_BEFORE, true) : NULL;
    if (guarded)
        return sp_format(m->arena, "v%u has no write barrier, and may stand for v%u, which has one",
                         plain->id, guarded->id);
    const char *arch = m->pair->head.arch;
    const sp_go_value *access = allows_unaligned(arch) ? NULL : changed_access(m);
    return access ? sp_format(m->arena, "whether v%u is aligned, as %s needs", access->id, arch)
                  : NULL;
}
