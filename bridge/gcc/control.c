// Blocks, edges and phis. One of GCC's blocks may become several of ours.
#include "bridge/gcc/importer.h"

enum { MOST_LISTED = 16 }; // values of one case; a longer range is tested ahead of the switch

enum {
    READS_RUNTIME = ((SP_FN_NO_READ | SP_FN_NO_WRITE) & ~SP_FN_NO_READ_HIDDEN) | SP_FN_NOUNWIND |
                    SP_FN_WILLRETURN | SP_FN_NOFREE | SP_FN_NOSYNC,
};

sp_block *sp_gcc_new_block(importer *im, const char *role) {
    return sp_add_block(im->func, sp_format(im->arena, "%sbb%d.%s", im->frame->prefix,
                                            (int)im->frame->label, role));
}

void sp_gcc_jump(importer *im, sp_block *to) {
    sp_gcc_emit(im, SP_OP_JUMP, &sp_void_type, 0, NULL);
    sp_add_edge(im->at, to);
    im->at = NULL;
}

sp_block *sp_gcc_branch(importer *im, sp_value *condition, const char *role) {
    sp_block *from = im->at, *rest = sp_gcc_new_block(im, "rest");
    EMIT(im, SP_OP_BRANCH, &sp_void_type, condition);
    sp_add_edge(from, im->at = sp_gcc_new_block(im, role));
    sp_add_edge(from, rest);
    return rest;
}

// Adds an edge from our block in hand. A block is imported once it is reached.
static void leave_for(importer *im, frame *in, int64_t from, int64_t label) {
    block *to = sp_map_get(&in->blocks, &label, sizeof label);
    if (!to)
        sp_gcc_refuse(im, "an edge to a block that is not there");
    if (!to->head) {
        to->head = sp_add_block(im->func, sp_format(im->arena, "%sbb%d", in->prefix, (int)label));
        SP_PUSH(im->arena, in->reached, to);
    }
    sp_add_edge(im->at, to->head);
    SP_PUSH(im->arena, to->arrivals, from);
}

static void edge_to(importer *im, const node *label) {
    leave_for(im, im->frame, im->frame->label, sp_gcc_number(label));
}

static void go_to(importer *im, const node *label) {
    bool goes_on = sp_gcc_number(label) >= 0;
    sp_gcc_emit(im, goes_on ? SP_OP_JUMP : SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
    if (goes_on)
        edge_to(im, label);
}

static sp_value *call_routine(importer *im, const char *name, const sp_type *result, uint32_t flags,
                              int64_t number) {
    sp_value *callee = sp_gcc_routine(im, name);
    sp_value *op = EMIT(im, SP_OP_CALL, result, callee, sp_gcc_word(im, (uint64_t)number));
    op->effects = sp_memdup(&im->module->arena, &(sp_effects){.flags = flags}, sizeof(sp_effects));
    return op;
}

static void terminate(importer *im) {
    call_routine(im, "terminate", &sp_void_type, SP_FN_NOUNWIND | SP_FN_NORETURN, 0);
    sp_gcc_emit(im, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
}

// The exception itself is the runtime's state. A region's number says which one goes on.
void sp_gcc_throw(importer *im, int64_t region) {
    handler to = im->handler;
    if (to.is_forbidden) {
        terminate(im);
    } else if (to.frame) {
        sp_gcc_emit(im, SP_OP_JUMP, &sp_void_type, 0, NULL);
        leave_for(im, to.frame, to.from, to.to);
    } else {
        EMIT(im, SP_OP_UNWIND, &sp_void_type, sp_gcc_word(im, (uint64_t)region));
    }
    im->at = NULL;
}

// A handler of the same function is told which region's exception it gets. No run can show that.
static void resume(importer *im, const node *statement) {
    im->handler.is_forbidden |= list_has(statement, "terminates");
    if (im->handler.frame && !im->handler.is_forbidden && !im->reading.to_refute)
        call_routine(im, "resume", &sp_void_type, READS_RUNTIME & ~(uint32_t)SP_FN_NO_WRITE_HIDDEN,
                     number_at(statement, 1));
    sp_gcc_throw(im, number_at(statement, 1));
}

static void dispatch(importer *im, const node *statement) {
    SP_VEC(sp_value *) args = {0};
    SP_GCC_EACH(it, NTH(statement, 1)->next) {
        sp_value *arg = args.count ? sp_gcc_constant(im, args.at[0]->type, args.count)
                                   : call_routine(im, "dispatch", sp_int_type(im->module, 32),
                                                  READS_RUNTIME, number_at(statement, 1));
        SP_PUSH(im->arena, args, arg);
    }
    sp_gcc_emit(im, SP_OP_SWITCH, &sp_void_type, args.count, args.at);
    SP_GCC_EACH(it, NTH(statement, 1)->next)
    edge_to(im, it);
}

static void go_to_if(importer *im, sp_value *condition, const node *label) {
    sp_block *rest = sp_gcc_new_block(im, "rest");
    EMIT(im, SP_OP_BRANCH, &sp_void_type, condition);
    edge_to(im, label);
    sp_add_edge(im->at, rest);
    im->at = rest;
}

// Labels at one place have one address, so which of them it is does not matter.
static void computed_goto(importer *im, const node *statement) {
    sp_value *target = sp_gcc_value(im, NTH(statement, 1)).value;
    for (const node *it = NTH(statement, 1)->next; it && it->next; it = it->next->next)
        go_to_if(im, sp_gcc_compare(im, SP_EQ, target, sp_gcc_address_of(im, it)), it->next);
    sp_gcc_emit(im, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
}

static void switch_on(importer *im, const node *statement) {
    sp_value *index = sp_gcc_value(im, NTH(statement, 1)).value;
    const sp_type *of = index->type;
    SP_VEC(sp_value *) args = {0};
    SP_VEC(const node *) labels = {0};
    SP_PUSH(im->arena, args, index);
    SP_PUSH(im->arena, labels, NTH(statement, 2));
    SP_GCC_EACH(it, NTH(statement, 2)->next) {
        sp_value *ends[2];
        for (uint32_t i = 0; i < 2; i++)
            ends[i] = sp_gcc_resize(im, sp_gcc_value(im, NTH(it, i + 1)), of->bits);
        sp_u128 low = sp_const_bits(ends[0]);
        sp_u128 span = (sp_const_bits(ends[1]) - low) & sp_low_bits(of->bits);
        if (span >= MOST_LISTED) {
            sp_value *rank = EMIT(im, SP_OP_SUB, of, index, ends[0]);
            go_to_if(im, sp_gcc_compare(im, SP_ULE, rank, sp_gcc_constant(im, of, span)),
                     it->first);
        }
        for (uint32_t i = 0; span < MOST_LISTED && i <= span; i++) {
            sp_value *one = sp_gcc_constant(im, of, low + i);
            SP_PUSH(im->arena, args, one);
            SP_PUSH(im->arena, labels, it->first);
        }
    }
    sp_gcc_emit(im, SP_OP_SWITCH, &sp_void_type, args.count, args.at);
    for (uint32_t i = 0; i < labels.count; i++)
        edge_to(im, labels.at[i]);
}

static void branch_on(importer *im, const node *statement) {
    if (list_has(statement, "throws"))
        sp_gcc_trap(im, NULL, NTH(statement, 1));
    EMIT(im, SP_OP_BRANCH, &sp_void_type, sp_gcc_value(im, NTH(statement, 1)).value);
    edge_to(im, NTH(statement, 2));
    edge_to(im, NTH(statement, 3));
}

static void leave(importer *im, const node *statement) {
    frame *in = im->frame;
    const node *given = NTH(statement, 0)->next;
    const sp_type *of = in->result.type.ir;
    sp_value *result = NULL;
    if (of && of->lane_count)
        result = given ? sp_gcc_reinterpret(im, sp_gcc_value(im, given).value, of)
                       : sp_gcc_undef(im, of);
    else if (!of && sp_gcc_is(given, "ref") && !sp_gcc_has_flag(im, "in_place"))
        sp_gcc_copy(im, in->result, sp_gcc_place(im, given));
    if (!in->caller) {
        sp_gcc_emit(im, SP_OP_RETURN, &sp_void_type, result != NULL, &result);
        return;
    }
    if (result)
        SP_PUSH(im->arena, in->returned, result);
    if (!in->continuation)
        in->continuation = sp_gcc_new_block(im, "back");
    sp_gcc_jump(im, in->continuation);
}

static void jump(importer *im, const node *statement) {
    go_to(im, NTH(statement, 1));
}

static void run_statement(importer *im, const node *statement) {
    static const struct {
        const char *word;
        void (*run)(importer *, const node *);
    } kinds[] = {{"assign", sp_gcc_assignment},
                 {"goto", jump},
                 {"cond", branch_on},
                 {"call", sp_gcc_call},
                 {"return", leave},
                 {"switch", switch_on},
                 {"resx", resume},
                 {"dispatch", dispatch},
                 {"asm", sp_gcc_assembly},
                 {"computed_goto", computed_goto}};
    if (number_at(statement, 0))
        im->position.line = (uint32_t)number_at(statement, 0);
    for (size_t i = 0; i < SP_COUNT_OF(kinds); i++) {
        if (sp_gcc_is(statement, kinds[i].word)) {
            kinds[i].run(im, statement);
            return;
        }
    }
    sp_gcc_refuse(im, statement->word);
}

// Only a block's last statement can throw to its handler.
static void run_block(importer *im, block *it) {
    frame *in = im->frame;
    const node *statement = NTH(it->source, 1)->next, *phis = statement;
    in->label = number_at(it->source, 0);
    im->at = it->head;
    im->position.file = it->file;
    for (; sp_gcc_is(statement, "phi"); statement = statement->next)
        sp_gcc_emit(im, SP_OP_PHI, sp_gcc_type(im, NTH(statement->first, 1)).ir, 0, NULL);
    sp_value *phi = it->head->first;
    for (; phis != statement; phis = phis->next, phi = phi->next)
        sp_gcc_assign(im, phis->first, phi);
    for (; statement && im->at; statement = statement->next) {
        if (sp_gcc_is(statement, "file")) {
            im->position.file = sp_gcc_bytes(im->arena, statement->first, NULL);
            continue;
        }
        bool is_last = !statement->next || sp_gcc_is(statement->next, "goto");
        im->handler = is_last && number_at(it->source, 1) >= 0
                          ? (handler){in, in->label, number_at(it->source, 1), false}
                          : in->outward;
        run_statement(im, statement);
    }
}

// An operand that is no SSA name is computed at the end of the block that it comes from.
static void fill_phi(importer *im, const block *it, const node *source, sp_value *phi) {
    phi->arg_count = it->arrivals.count;
    phi->args = SP_NEW_ARRAY(&im->func->arena, sp_value *, phi->arg_count);
    sp_map operands = {0};
    for (const node *label = source->first->next; label && label->next; label = label->next->next)
        *sp_map_slot(im->arena, &operands, &(int64_t){sp_gcc_number(label)}, sizeof(int64_t)) =
            (void *)label->next;
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        const node *operand = sp_map_get(&operands, &it->arrivals.at[i], sizeof(int64_t));
        sp_value *end = it->head->preds.at[i]->last;
        if (!operand)
            sp_gcc_refuse(im, "a phi that lacks an operand");
        im->at = it->head->preds.at[i];
        im->position = end->position;
        sp_unlink(end);
        phi->args[i] = sp_gcc_reinterpret(im, sp_gcc_value(im, operand).value, phi->type);
        sp_insert((sp_place){im->at, NULL}, end);
    }
}

void sp_gcc_run_frame(importer *im, frame *it) {
    const node *first = sp_gcc_find(it->function->first, "block");
    const char *file = im->position.file;
    SP_GCC_EACH(source, first) {
        *sp_map_slot(im->arena, &it->blocks, &(int64_t){number_at(source, 0)}, sizeof(int64_t)) =
            sp_memdup(im->arena, &(block){source, .file = file}, sizeof(block));
        for (const node *named = sp_gcc_find(source->first, "file"); named;
             named = sp_gcc_find(named->next, "file"))
            file = sp_gcc_bytes(im->arena, named->first, NULL);
    }
    if (!first)
        sp_gcc_refuse(im, "a function that has no block");
    it->label = number_at(first, 0);
    jump(im, NTH(first, 2));
    for (uint32_t i = 0; i < it->reached.count; i++)
        run_block(im, it->reached.at[i]);
    for (uint32_t i = 0; i < it->reached.count; i++) {
        const block *each = it->reached.at[i];
        sp_value *phi = each->head->first;
        for (const node *source = NTH(each->source, 1)->next; sp_gcc_is(source, "phi");
             source = source->next, phi = phi->next)
            fill_phi(im, each, source, phi);
    }
}
