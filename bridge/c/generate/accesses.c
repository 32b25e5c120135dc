// Single statements that write or read a place by its own type.
#include "bridge/c/generate/writer.h"

static void update(writer *w, place to, const char *name) {
    const sp_c_type *type = to.spot->type;
    bool can_overflow = type->is_signed && to.spot->bits > 64;
    if (chance(w, 25) && (to.spot->bits < 31 || (!type->is_signed && to.spot->bits > 31))) {
        LINE("++%s;", name);
    } else if (chance(w, 30) && !can_overflow) {
        LINE("%s += %s;", name, sp_cg_word(w));
    } else {
        const char *sign = ONE_OF("^", "|", "&");
        LINE("%s %s= %s;", name, sign, sp_cg_value(w, to));
    }
}

void sp_cg_store(writer *w, place to) {
    if (!to.spot)
        return;
    const sp_c_type *type = to.spot->type;
    if (type->kind == SP_C_ARRAY ||
        (to.spot->has_bytes && chance(w, sp_cg_is_scalar(to.spot) ? 3 : 25))) {
        sp_cg_write_all_bytes(w, to);
        return;
    }
    const char *name = sp_cg_name(w, to);
    if (sp_cg_is_integer(to.spot) && chance(w, 12))
        update(w, to, name);
    else
        LINE("%s = %s;", name, sp_cg_value(w, to));
}

void sp_cg_use(writer *w, const char *value) {
    LINE("r += (u64)%s;", value);
}

const char *sp_cg_hold(writer *w, const char *type, const char *value) {
    const char *name = sp_cg_fresh(w, "v");
    LINE("%s %s = %s;", type, name, value);
    SP_PUSH(w->arena, w->scope.values, name);
    return name;
}

static void load_integer(writer *w, place from) {
    const char *name = sp_cg_name(w, from);
    if (chance(w, 35))
        sp_cg_hold(w, from.spot->type->name, name);
    else if (from.spot->bits > 64 && chance(w, 50))
        sp_cg_use(w, TEXT("((u128)%s >> %u)", name, from.spot->bits - 64));
    else
        sp_cg_use(w, name);
}

void sp_cg_load(writer *w, place from) {
    if (!from.spot)
        return;
    if (sp_cg_is_integer(from.spot)) {
        load_integer(w, from);
    } else if (sp_cg_is_dense(from.spot) && chance(w, 25)) {
        sp_cg_pin(w, from.spot->type);
        sp_cg_use(w, TEXT("look(%s, %u)", sp_cg_address(w, from), from.spot->type->size));
    } else if (from.spot->type->kind == SP_C_REAL && chance(w, 40)) {
        sp_cg_use(w, TEXT("(%s > 0)", sp_cg_name(w, from)));
    } else {
        sp_cg_copy(w, sp_cg_twin(w, from, true), from);
    }
}

void sp_cg_copy(writer *w, place to, place from) {
    if (to.root->is_constant)
        return;
    bool has_bytes = to.spot->has_bytes && from.spot->has_bytes;
    if (to.spot->type->kind == SP_C_ARRAY || (has_bytes && chance(w, 20))) {
        sp_cg_copy_bytes(w, to, from);
        return;
    }
    const char *name = sp_cg_name(w, to);
    LINE("%s = %s;", name,
         sp_cg_is_integer(to.spot) ? sp_cg_operand(w, from, to.spot) : sp_cg_name(w, from));
}

void sp_cg_write(writer *w) {
    if (!chance(w, 25) || !sp_cg_write_bytes(w))
        sp_cg_store(
            w, sp_cg_pick(w, (wish){chance(w, 60) ? sp_cg_is_scalar : NULL, .is_written = true}));
}

void sp_cg_read(writer *w) {
    if (!chance(w, 20) || !sp_cg_read_bytes(w))
        sp_cg_load(w, sp_cg_pick(w, (wish){.fits = chance(w, 70) ? sp_cg_is_scalar : NULL}));
}

// A variant's members are out of reach unless `c` is known.
void sp_cg_access(writer *w) {
    bool guesses = w->type->traits & SP_C_HAS_VARIANT && !w->scope.when && chance(w, 60);
    scope outer = guesses ? sp_cg_open_case(w, chance(w, 50)) : w->scope;
    if (chance(w, 60))
        sp_cg_write(w);
    else
        sp_cg_read(w);
    if (guesses)
        sp_cg_close(w, outer, "}");
}

static bool has_bytes(const sp_c_spot *spot) {
    return spot->has_bytes;
}

void sp_cg_noise(writer *w) {
    if (!chance(w, w->noise))
        return;
    uint32_t form = below(w, 12);
    place at = sp_cg_pick(w, (wish){form ? has_bytes : sp_cg_is_dense, .is_written = true});
    if (!form && at.spot) {
        sp_cg_pin(w, at.spot->type);
        LINE("touch(%s, %u);", sp_cg_address(w, at), at.spot->type->size);
    } else if (form == 1 && at.spot) {
        LINE("keep(%s);", chance(w, 50) ? "0" : sp_cg_address(w, at));
    } else if (form == 2 && w->scope.exit) {
        const char *condition = sp_cg_condition(w);
        LINE("if (%s) %s", condition,
             w->scope.counters[0].name ? ONE_OF("break;", "continue;", w->scope.exit)
                                       : w->scope.exit);
    } else if (form == 3) {
        scope outer = sp_cg_open(w, TEXT("if (%s) {", sp_cg_condition(w)));
        sp_cg_access(w);
        sp_cg_close(w, outer, "}");
    } else {
        sp_cg_access(w);
    }
}
