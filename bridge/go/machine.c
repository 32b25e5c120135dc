// "elim unread autos" runs on machine ops. The plain loads and stores to the frame get their exact
// meaning here; every other machine op is unknown to us, and treated as such.
#include "bridge/go/importer.h"

static const struct {
    const char *archs, *stem;
    int64_t size;
} moves[] = {
    {"amd64 arm64 s390x", "MOVB", 1},
    {"amd64", "MOVW", 2},
    {"amd64", "MOVL", 4},
    {"amd64", "MOVQ", 8},
    {"amd64", "MOVO", 16},
    {"amd64", "MOVSS", 4},
    {"amd64", "MOVSD", 8},
    {"arm64 s390x", "MOVH", 2},
    {"arm64 s390x", "MOVW", 4},
    {"arm64 s390x", "MOVD", 8},
    {"arm64 s390x", "FMOVS", 4},
    {"arm64 s390x", "FMOVD", 8},
};

static sp_value *frame_address(importer *m, const sp_go_value *value, int64_t offset) {
    return sp_go_offset(m, value->var ? m->vars[value->var->index] : m->area, offset);
}

static sp_value *access(importer *m, const sp_go_value *value, const char *form, int64_t size) {
    const sp_type *type = sp_go_bytes_type(m, size);
    int64_t offset = value->aux_int;
    sp_value *stored = NULL;
    if (!strcmp(form, "load") || !strcmp(form, "Uload") || !strcmp(form, "Zload")) {
        const sp_type *loaded = sp_go_type_of(m, value);
        // One that also extends its value stays unknown.
        return loaded->size == (uint64_t)size
                   ? EMIT(m, LOAD, loaded, frame_address(m, value, offset))
                   : NULL;
    }
    if (!strcmp(form, "store")) {
        stored = sp_go_operand(m, value, 1, NULL);
        if (stored->type->size != (uint64_t)size)
            stored = sp_go_coerce(m, stored, type);
    } else if (!strcmp(form, "storezero")) {
        stored = sp_go_constant(m, type, 0);
    } else if (!strcmp(form, "storeconst")) {
        // The auxint holds the value above the offset.
        stored = sp_go_constant(m, type, (int32_t)((uint64_t)value->aux_int >> 32));
        offset = (int32_t)value->aux_int;
    }
    return stored ? EMIT(m, STORE, &sp_void_type, frame_address(m, value, offset), stored) : NULL;
}

sp_value *sp_go_frame_access(importer *m, const sp_go_value *value) {
    if (!sp_go_memory_arg(value) || !sp_go_is_stack_pointer(value->args.at[0]) ||
        (!value->var && (*value->aux || !m->area)))
        return NULL;
    for (size_t i = 0; i < SP_COUNT_OF(moves); i++) {
        size_t length = strlen(moves[i].stem);
        const char *arch = strstr(moves[i].archs, m->pair->head.arch);
        if (arch && m->pair->head.pointer_size == 8 && !strncmp(value->op, moves[i].stem, length))
            return access(m, value, value->op + length, moves[i].size);
    }
    return NULL;
}
