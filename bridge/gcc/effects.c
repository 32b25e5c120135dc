// What a callee may do: by its declaration, and by the summary that GCC has made of its body.
//
// A summary says more than our attributes can. So to refute, a callee that has one does nothing of
// the kinds that it limits, which keeps to any summary.
#include "bridge/gcc/importer.h"

enum {
    NO_READ_BEYOND = SP_FN_NO_READ_OTHER | SP_FN_NO_READ_ERRNO,
    KEEPS_NOTHING = SP_ATTR_KEEPS_NO_WRITE | SP_ATTR_KEEPS_NO_ACCESS,
    RETURNS_NOTHING = SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS,
};

static const node *summary_of(const importer *im, const node *call) {
    return im->reading.summaries || im->reading.to_refute ? call_flag(call, "summary") : NULL;
}

static bool says(const importer *im, const node *summary, const char *word, const char *to_refute) {
    return list_has(summary, word) || (im->reading.to_refute && list_has(summary, to_refute));
}

static uint32_t by_flags(const importer *im, const node *call) {
    uint32_t flags = (call_flag(call, "nothrow") || im->handler.is_forbidden ? SP_FN_NOUNWIND : 0) |
                     (call_flag(call, "noreturn") ? SP_FN_NORETURN : 0) |
                     (call_flag(call, "builtin") || call_flag(call, "machine") ? SP_FN_LIBRARY : 0);
    bool is_const = call_flag(call, "const");
    if (call_flag(call, "novops"))
        return flags | SP_FN_NOFREE | SP_FN_NOSYNC |
               ((SP_FN_NO_READ | SP_FN_NO_WRITE) & ~(SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN));
    if (!is_const && !call_flag(call, "pure"))
        return flags;
    // GCC may drop an unused call even if it throws.
    return flags | SP_FN_NO_WRITE | SP_FN_NOFREE | SP_FN_NOSYNC | (is_const ? SP_FN_NO_READ : 0) |
           (call_flag(call, "looping") || flags & SP_FN_NORETURN ? 0 : SP_FN_WILLRETURN) |
           (im->reading.to_refute ? SP_FN_NOUNWIND : 0);
}

sp_effects sp_gcc_effects(importer *im, const node *call) {
    const node *declared = call_flag(call, "declared"), *summary = summary_of(im, call);
    uint32_t flags = by_flags(im, call);
    if (list_has(declared, "no_read") || says(im, summary, "no_read", "some_reads"))
        flags |= NO_READ_BEYOND;
    if (list_has(declared, "no_write") || says(im, summary, "no_write", "some_writes")) {
        bool sets_errno = list_has(list_has(declared, "no_write") ? declared : summary, "errno");
        flags |= SP_FN_NO_WRITE_OTHER |
                 (sets_errno && !im->reading.to_refute ? 0 : SP_FN_NO_WRITE_ERRNO);
    }
    if (list_has(summary, "ends") && flags & SP_FN_NO_WRITE_OTHER && !(flags & SP_FN_NORETURN))
        flags |= SP_FN_WILLRETURN | SP_FN_NO_WRITE_HIDDEN | SP_FN_NOSYNC | SP_FN_NOFREE |
                 (flags & SP_FN_NO_READ_OTHER ? SP_FN_NO_READ_HIDDEN : 0) |
                 (im->reading.to_refute ? SP_FN_NOUNWIND : 0);
    return (sp_effects){.flags = flags};
}

static const node *nth_argument(const node *list, uint32_t index) {
    const node *it = list ? sp_gcc_find(list->first, "arg") : NULL;
    for (; it && index; index--)
        it = sp_gcc_find(it->next, "arg");
    return it;
}

static uint32_t argument_flags(const node *facts) {
    return (list_has(facts, "no_read") ? SP_ATTR_NO_READ : 0) |
           (list_has(facts, "no_write") ? SP_ATTR_NO_WRITE : 0) |
           (list_has(facts, "no_escape") ? KEEPS_NOTHING : 0) |
           (list_has(facts, "no_return") ? RETURNS_NOTHING : 0);
}

sp_attrs sp_gcc_argument_attrs(importer *im, const node *call, uint32_t index, bool gives_pointer) {
    const node *declared = nth_argument(call_flag(call, "declared"), index);
    const node *summary = summary_of(im, call), *inferred = nth_argument(summary, index);
    const node *returned = call_flag(call, "returns");
    uint32_t effects = by_flags(im, call);
    sp_attrs attrs = {.flags = argument_flags(declared) | argument_flags(inferred) |
                               (effects & SP_FN_NO_READ_ARG ? SP_ATTR_NO_READ : 0) |
                               (effects & SP_FN_NO_WRITE_ARG ? SP_ATTR_NO_WRITE : 0)};
    // No function of the library hands an address back as a number.
    if (call_flag(call, "builtin") && list_has(declared, "no_escape") && !gives_pointer)
        attrs.flags |= RETURNS_NOTHING;
    if (returned && number_at(returned, 0) == index && gives_pointer)
        attrs.flags = (attrs.flags & ~(uint32_t)RETURNS_NOTHING) | SP_ATTR_RETURNED;
    if (list_has(declared, "extent"))
        attrs.extent_arg = (uint32_t)number_at(sp_gcc_find(declared->first, "extent"), 0) + 1;
    if (!im->reading.to_refute)
        return attrs;
    attrs.flags |=
        (list_has(summary, "some_reads") || list_has(inferred, "shallow") ? SP_ATTR_NO_READ : 0) |
        (list_has(summary, "some_writes") ? SP_ATTR_NO_WRITE : 0) |
        (effects & SP_FN_LIBRARY ? KEEPS_NOTHING : 0);
    return attrs;
}

// A leaf does not call back into this file, unless it is defined there. But where it synchronises,
// another thread may.
static bool stays_outside(const node *call) {
    bool is_internal = sp_gcc_is(NTH(call, 3), "internal");
    const node *known = is_internal ? NTH(call, 3) : call_flag(call, "builtin");
    const char *name = known ? NTH(known, 0)->word : "";
    return (is_internal || (call_flag(call, "leaf") && !call_flag(call, "summary"))) &&
           !strcasestr(name, "atomic_") && !strstr(name, "__sync_") && !strstr(name, "GOMP_");
}

bool sp_gcc_static_attrs(importer *im, const node *call, const node *variable, sp_attrs *attrs) {
    const node *summary = call_flag(call, "summary");
    uint32_t effects = sp_gcc_effects(im, call).flags;
    const char *key =
        summary ? sp_format(im->arena, "%s %s", NTH(variable, 0)->word, NTH(summary, 0)->word) : "";
    bool is_untouched = sp_map_get(&im->untouched, key, strlen(key));
    *attrs = (sp_attrs){.flags = SP_ATTR_NOCAPTURE | SP_ATTR_NOFREE |
                                 (effects & SP_FN_NO_READ_OTHER ? SP_ATTR_NO_READ : 0) |
                                 (effects & SP_FN_NO_WRITE_OTHER ? SP_ATTR_NO_WRITE : 0)};
    return !stays_outside(call) &&
           !(summary && (im->reading.to_refute || (im->reading.summaries && is_untouched))) &&
           (attrs->flags & (SP_ATTR_NO_READ | SP_ATTR_NO_WRITE)) !=
               (SP_ATTR_NO_READ | SP_ATTR_NO_WRITE);
}
