// Statements, blocks and whole functions.
#include "bridge/gcc/plugin/snapshot.h"

int Snapshot::label(basic_block block) {
    return labels->emplace(block, (int)labels->size()).first->second;
}

// Looking a location up is slow, so a statement that touches no memory goes without.
void Snapshot::begin(const char *head, gimple *statement) {
    expanded_location at = {};
    if (gimple_vuse(statement) || is_gimple_call(statement))
        at = expand_location(gimple_location(statement));
    if (at.file && at.file != file)
        body.open("file").name(file = at.file).close();
    latest = body.open(head).number(at.line).bytes.size();
}

void Snapshot::assignment(gassign *statement) {
    begin("assign", statement);
    definition(gimple_assign_lhs(statement));
    if (gimple_assign_single_p(statement)) {
        operand(gimple_assign_rhs1(statement));
    } else {
        body.open(get_tree_code_name(gimple_assign_rhs_code(statement)));
        type(TREE_TYPE(gimple_assign_lhs(statement)));
        for (unsigned i = 1; i < gimple_num_ops(statement); i++)
            operand(gimple_op(statement, i));
        body.close();
    }
    bool throws = stmt_could_throw_p(fun, statement) && lookup_stmt_eh_lp_fn(fun, statement) >= 0;
    body.flag(throws, "throws").close();
}

// The handlers, in the order in which they are tried.
void Snapshot::dispatch(geh_dispatch *statement, basic_block block) {
    int number = gimple_eh_dispatch_region(statement);
    eh_region region = get_eh_region_from_number_fn(fun, number);
    begin("dispatch", statement);
    body.number(number);
    if (region->type == ERT_TRY)
        for (eh_catch it = region->u.eh_try.first_catch; it; it = it->next_catch)
            body.number(label(label_to_block(fun, it->label)));
    else
        body.number(label(label_to_block(fun, region->u.allowed.label)));
    if (edge rest = find_fallthru_edge(block->succs))
        body.number(label(rest->dest));
    body.close();
}

void Snapshot::computed_goto(ggoto *statement, basic_block block) {
    begin("computed_goto", statement);
    operand(gimple_goto_dest(statement));
    for (edge way : block->succs) {
        for (gimple_stmt_iterator at = gsi_start_bb(way->dest); !gsi_end_p(at); gsi_next(&at)) {
            glabel *named = dyn_cast<glabel *>(gsi_stmt(at));
            if (!named)
                break;
            if (FORCED_LABEL(gimple_label_label(named)))
                body.word(declare(gimple_label_label(named)).c_str()).number(label(way->dest));
        }
    }
    body.close();
}

// Returns whether it says where to go next.
bool Snapshot::statement(gimple *statement, basic_block block) {
    switch (gimple_code(statement)) {
    case GIMPLE_LABEL:
    case GIMPLE_DEBUG:
    case GIMPLE_NOP:
    case GIMPLE_PREDICT:
        return false;
    case GIMPLE_ASSIGN:
        assignment(as_a<gassign *>(statement));
        return false;
    case GIMPLE_CALL:
        call(as_a<gcall *>(statement));
        return false;
    case GIMPLE_ASM:
        assembly(as_a<gasm *>(statement));
        return false;
    case GIMPLE_EH_DISPATCH:
        dispatch(as_a<geh_dispatch *>(statement), block);
        return true;
    case GIMPLE_GOTO:
        computed_goto(as_a<ggoto *>(statement), block);
        return true;
    case GIMPLE_COND: {
        edge yes, no;
        extract_true_false_edges_from_block(block, &yes, &no);
        begin("cond", statement);
        body.open(get_tree_code_name(gimple_cond_code(statement))).word("u1");
        operand(gimple_cond_lhs(statement));
        operand(gimple_cond_rhs(statement));
        body.close().number(label(yes->dest)).number(label(no->dest));
        body.flag(stmt_could_throw_p(fun, statement), "throws");
        break;
    }
    case GIMPLE_SWITCH: {
        gswitch *choice = as_a<gswitch *>(statement);
        begin("switch", statement);
        operand(gimple_switch_index(choice));
        body.number(label(gimple_switch_default_bb(fun, choice)));
        for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
            tree one = gimple_switch_label(choice, i);
            body.open("case").number(label(gimple_switch_label_bb(fun, choice, i)));
            constant(CASE_LOW(one));
            constant(CASE_HIGH(one) ? CASE_HIGH(one) : CASE_LOW(one));
            body.close();
        }
        break;
    }
    case GIMPLE_RETURN:
        begin("return", statement);
        if (tree result = gimple_return_retval(as_a<greturn *>(statement)))
            operand(result);
        break;
    case GIMPLE_RESX:
        begin("resx", statement);
        body.number(gimple_resx_region(as_a<gresx *>(statement)));
        body.flag(lookup_stmt_eh_lp_fn(fun, statement) < 0, "terminates");
        break;
    default:
        refuse(gimple_code_name[gimple_code(statement)]);
        return false;
    }
    body.close();
    return true;
}

void Snapshot::block(basic_block block) {
    int next = -1, handler = -1;
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(block));
    for (edge way : block->succs) {
        if (way->flags & EDGE_ABNORMAL && !(last && computed_goto_p(last)))
            refuse("an abnormal edge, as of setjmp");
        else if (!(way->flags & EDGE_FAKE))
            (way->flags & EDGE_EH ? handler : next) = label(way->dest);
    }
    body.open("block").number(label(block)).number(handler);
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at)) {
        gphi *phi = at.phi();
        if (virtual_operand_p(gimple_phi_result(phi)))
            continue;
        body.open("phi");
        definition(gimple_phi_result(phi));
        for (unsigned i = 0; i < gimple_phi_num_args(phi); i++) {
            body.number(label(gimple_phi_arg_edge(phi, i)->src));
            operand(gimple_phi_arg_def(phi, i));
        }
        body.close();
    }
    bool has_ended = false;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *it = gsi_stmt(at);
        has_ended |= statement(it, block);
        if (gimple_vuse(it) && gimple_code(it) != GIMPLE_RETURN)
            (memory += std::to_string(label(block))).append(body.bytes, latest);
    }
    if (!has_ended)
        body.open("goto").number(0).number(next).close();
    body.close().bytes += '\n';
}

void Snapshot::parameter(tree decl) {
    tree name = is_gimple_reg(decl) ? ssa_default_def(fun, decl) : NULL_TREE;
    body.open("param").name(name_of(decl));
    type(TREE_TYPE(decl));
    definition(name || is_gimple_reg(decl) ? name : decl);
    body.flag(TYPE_RESTRICT(TREE_TYPE(decl)), "restrict").close();
}

void Snapshot::take(function *of, Labels &numbers) {
    fun = of;
    labels = &numbers;
    tree result = DECL_RESULT(fun->decl);
    body.open("function");
    type(TREE_TYPE(result));
    body.open("flags")
        .flag(fun->stdarg, "variadic")
        .flag(DECL_BY_REFERENCE(result), "in_place")
        .flag(!flag_delete_null_pointer_checks, "null_is_valid")
        .flag(fun->can_delete_dead_exceptions, "drops_exceptions")
        .flag(flag_store_data_races, "races")
        .flag(flag_unsafe_math_optimizations || flag_finite_math_only || !flag_signed_zeros ||
                  flag_associative_math || flag_reciprocal_math,
              "fast_math")
        .flag(flag_ipa_pta, "ipa_pta")
        .close();
    if (DECL_BY_REFERENCE(result))
        parameter(result);
    for (tree it = DECL_ARGUMENTS(fun->decl); it; it = DECL_CHAIN(it))
        parameter(it);
    if (fun->static_chain_decl)
        parameter(fun->static_chain_decl);
    if (fun->has_nonlocal_label)
        refuse("a label that nested functions jump to");
    basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(fun);
    body.open("block").number(label(entry)).number(-1);
    body.open("goto").number(0).number(label(single_succ(entry))).close().close();
    basic_block each;
    FOR_EACH_BB_FN(each, fun) {
        block(each);
    }
    body.close();
}
