// Writes a take in the cues of runtime/protocol.h.
#include <string.h>

#include "bridge/llc/runtime/protocol.h"
#include "bridge/llc/take.h"

typedef struct script {
    FILE *out;
    const sp_take *take;
    const sp_scene *scene;
} script;

static void write_numbers(const script *s, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t rest = numbers[i];
        for (; rest > 127; rest >>= 7)
            putc_unlocked((int)(rest & 127) | 128, s->out);
        putc_unlocked((int)rest, s->out);
    }
}

#define CUE(s, ...)                                                                                \
    write_numbers(s, (uint64_t[]){__VA_ARGS__}, SP_COUNT_OF(((uint64_t[]){__VA_ARGS__})))
// The two numbers of a datum. Only the player knows a pointer that is learnt.
#define DATUM(s, datum)                                                                            \
    (s)->scene->bases.at[(datum).base].kind > SP_BASE_OBJECT ? (datum).base : 0,                   \
        sp_take_address((s)->take, datum)

static void write_bytes(const script *s, const sp_bytes_list *list) {
    for (const sp_bytes *bytes = list->at; bytes != list->at + list->count; bytes++)
        CUE(s, SP_CUE_PUT, DATUM(s, bytes->at), bytes->size, DATUM(s, bytes->value));
}

static void write_words(const script *s, const sp_data *words) {
    for (uint32_t i = 0; i < words->count; i++)
        CUE(s, SP_CUE_SET, i, DATUM(s, words->at[i]));
}

static void write_watch(const script *s, bool watches) {
    const sp_take *take = s->take;
    for (const sp_guard *g = take->guards.at; g != take->guards.at + take->guards.count; g++) {
        CUE(s, SP_CUE_GUARD, sp_take_address(take, g->at), strlen(g->uses),
            sp_take_address(take, g->page), g->pages_size);
        fputs(g->uses, s->out);
    }
    for (const sp_due *due = take->due.at; watches && due != take->due.at + take->due.count; due++)
        CUE(s, SP_CUE_VOLATILE, sp_take_address(take, due->at), due->size, due->kind, due->most);
}

static void write_arrival(const script *s, uint32_t stop, uint32_t *next_sight) {
    const sp_scene *scene = s->scene;
    for (uint32_t i = 1; i < scene->bases.count; i++) {
        const sp_base *base = &scene->bases.at[i];
        if (base->kind == SP_BASE_HANDED && base->stop == stop)
            CUE(s, SP_CUE_LEARN, i, base->word);
        else if (base->kind == SP_BASE_LEFT && base->stop == stop)
            CUE(s, SP_CUE_LEARN_AT, i, DATUM(s, base->where));
    }
    for (; *next_sight < scene->sights.count && scene->sights.at[*next_sight].stop == stop;
         ++*next_sight) {
        const sp_sight *sight = &scene->sights.at[*next_sight];
        const sp_bytes *bytes = &sight->bytes;
        sp_datum at = bytes->size ? bytes->at : (sp_datum){.bits = sight->word};
        if (bytes->value.known)
            CUE(s, SP_CUE_SEE, *next_sight, bytes->size, DATUM(s, at), DATUM(s, bytes->value),
                bytes->value.known);
    }
}

void sp_write_take(FILE *out, const sp_image *image, const sp_take *take, uint32_t number,
                   bool watches) {
    const sp_scene *scene = &take->scene;
    const script *s = &(script){out, take, scene};
    const sp_symbol *function = sp_image_symbol(image, scene->func->name);
    CUE(s, SP_CUE_TAKE, number);
    write_bytes(s, &scene->entry);
    write_watch(s, watches);
    write_words(s, &scene->args);
    CUE(s, SP_CUE_ENTER, image->symbols.at[function->entry].address, function->address, watches);
    for (uint32_t i = 0, next_sight = 0; i < scene->stops.count; i++) {
        const sp_stop_point *stop = &scene->stops.at[i];
        if (stop->op && stop->op->op != SP_OP_CALL)
            continue;
        const sp_global *callee = stop->op ? scene->bases.at[stop->at.base].global : NULL;
        CUE(s, SP_CUE_STOP, i, callee ? sp_image_symbol(image, callee->name)->callee : 0);
        write_arrival(s, i, &next_sight);
        if (!callee)
            continue;
        write_bytes(s, &stop->writes);
        write_words(s, &stop->result);
        CUE(s, SP_CUE_RETURN);
    }
}
