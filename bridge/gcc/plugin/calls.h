// Calls and inline assembly, with what is declared of their callees and what GCC has inferred.
#include "bridge/gcc/plugin/snapshot.h"

void Snapshot::declared_effects(gcall *call) {
    attr_fnspec spec = gimple_call_fnspec(call);
    if (!spec.known_p())
        return;
    body.open("declared")
        .flag(!spec.global_memory_read_p(), "no_read")
        .flag(!spec.global_memory_written_p(), "no_write")
        .flag(spec.errno_maybe_written_p() && flag_errno_math, "errno");
    if (spec.errno_maybe_written_p() && flag_strict_aliasing) {
        body.open("path");
        level(get_alias_set(integer_type_node), integer_type_node, WHOLE);
        body.close();
    }
    for (unsigned i = 0, extent; i < gimple_call_num_args(call) && spec.arg_specified_p(i); i++) {
        body.open("arg")
            .flag(!spec.arg_maybe_read_p(i), "no_read")
            .flag(!spec.arg_maybe_written_p(i), "no_write")
            .flag(!spec.arg_used_p(i) || spec.arg_noescape_p(i), "no_escape");
        if (spec.arg_max_access_size_given_by_arg_p(i, &extent))
            body.open("extent").number(extent).close();
        body.close();
    }
    body.close();
}

// Whether some record is of this argument's memory. A negative number stands for all the rest.
static bool touches(const modref_records *records, int argument) {
    if (records->every_base)
        return true;
    for (auto *base : records->bases) {
        if (base->every_ref)
            return true;
        for (auto *ref : base->refs) {
            if (ref->every_access)
                return true;
            for (const modref_access_node &access : ref->accesses)
                if (access.parm_index == MODREF_UNKNOWN_PARM ||
                    MAX(access.parm_index, -1) == argument)
                    return true;
        }
    }
    return false;
}

void Snapshot::summary(gcall *call) {
    tree callee = gimple_call_fndecl(call);
    cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;
    if (!node || !node->definition)
        return;
    modref_summary *known = get_modref_function_summary(node);
    bool is_ours = node->binds_to_current_def_p();
    bool reads = known && known->loads && is_ours && !known->calls_interposable;
    bool writes = known && known->stores;
    unsigned uid = DECL_UID(node->ultimate_alias_target()->decl);
    summarized[uid] = node;
    body.open("summary").number(uid);
    if (known)
        body.flag(reads && !known->loads->every_base, "some_reads")
            .flag(writes && !known->stores->every_base, "some_writes")
            .flag(reads && !touches(known->loads, -1), "no_read")
            .flag(writes && !touches(known->stores, -1), "no_write")
            .flag(known->writes_errno, "errno")
            .flag(!known->side_effects, "ends")
            .flag(!known->kills.is_empty(), "kills");
    body.flag(node->get_availability() <= AVAIL_INTERPOSABLE, "replaceable");
    for (unsigned i = 0; known && i < gimple_call_num_args(call); i++) {
        int flags = gimple_call_arg_flags(call, i);
        flags = flags & EAF_UNUSED ? -1 : flags;
        body.open("arg")
            .flag(flags & EAF_NO_DIRECT_READ || (reads && !touches(known->loads, i)), "no_read")
            .flag(flags & EAF_NO_DIRECT_CLOBBER || (writes && !touches(known->stores, i)),
                  "no_write")
            .flag(flags & EAF_NO_DIRECT_ESCAPE, "no_escape")
            .flag(flags & EAF_NOT_RETURNED_DIRECTLY, "no_return")
            .flag(flags & (EAF_NO_INDIRECT_ESCAPE | EAF_NO_INDIRECT_READ | EAF_NO_INDIRECT_CLOBBER),
                  "shallow")
            .close();
    }
    body.close();
}

void Snapshot::add_untouched() {
    for (auto callee : summarized) {
        bitmap read = ipa_reference_get_read_global(callee.second);
        bitmap written = ipa_reference_get_written_global(callee.second);
        for (tree variable : statics) {
            int id = ipa_reference_var_uid(variable);
            if (id >= 0 && read && written && !bitmap_bit_p(read, id) && !bitmap_bit_p(written, id))
                declarations.open("untouched")
                    .number(DECL_UID(variable), "g")
                    .number(callee.first)
                    .close();
        }
    }
}

void Snapshot::call(gcall *call) {
    int flags = gimple_call_flags(call), result = gimple_call_return_flags(call);
    tree callee = gimple_call_fndecl(call), lhs = gimple_call_lhs(call);
    if (flags & ECF_RETURNS_TWICE)
        refuse("a call that returns twice");
    begin("call", call);
    definition(lhs);
    // A call whose result is dropped keeps its type.
    if (gimple_call_internal_p(call))
        type(lhs ? TREE_TYPE(lhs) : void_type_node);
    else
        type(gimple_call_return_type(call));
    if (gimple_call_internal_p(call))
        body.open("internal").word(internal_fn_name(gimple_call_internal_fn(call))).close();
    else
        operand(gimple_call_fn(call));
    body.open("args");
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        operand(gimple_call_arg(call, i));
    if (gimple_call_chain(call))
        operand(gimple_call_chain(call));
    body.close();
    bool is_builtin = gimple_call_builtin_p(call, BUILT_IN_NORMAL);
    bool is_operator =
        callee && gimple_call_from_new_or_delete(call) && DECL_IS_REPLACEABLE_OPERATOR(callee);
    if (is_builtin)
        body.open("builtin").word(name_of(callee)).close();
    if (result & ERF_RETURNS_ARG)
        body.open("returns").number(result & ERF_RETURN_ARG_MASK).close();
    body.flag(flags & ECF_CONST, "const")
        .flag(flags & ECF_PURE, "pure")
        .flag(flags & ECF_NOVOPS, "novops")
        .flag(flags & ECF_LOOPING_CONST_OR_PURE, "looping")
        .flag(flags & ECF_NORETURN, "noreturn")
        .flag(flags & ECF_LEAF, "leaf")
        .flag(result & ERF_NOALIAS, "malloc")
        .flag(!stmt_could_throw_p(fun, call) || lookup_stmt_eh_lp_fn(fun, call) < 0, "nothrow")
        .flag(stmt_could_throw_p(fun, call) && lookup_stmt_eh_lp_fn(fun, call) < 0, "terminates")
        .flag(callee && !is_builtin && fndecl_built_in_p(callee), "machine")
        .flag(is_operator && DECL_IS_OPERATOR_NEW_P(callee), "new")
        .flag(is_operator && DECL_IS_OPERATOR_DELETE_P(callee), "delete")
        .flag(lhs && gimple_call_return_slot_opt_p(call) && TREE_ADDRESSABLE(TREE_TYPE(lhs)),
              "in_place");
    declared_effects(call);
    summary(call);
    body.close();
}

// All that is no operand goes into the text, which must stay as it is.
void Snapshot::assembly(gasm *statement) {
    if (gimple_asm_nlabels(statement))
        refuse("asm goto");
    std::string text = gimple_asm_string(statement);
    auto add = [&](tree constraint) { (text += ", ") += TREE_STRING_POINTER(constraint); };
    begin("asm", statement);
    body.open("outputs");
    for (unsigned i = 0; i < gimple_asm_noutputs(statement); i++) {
        tree output = gimple_asm_output_op(statement, i);
        add(TREE_VALUE(TREE_PURPOSE(output)));
        definition(TREE_VALUE(output));
    }
    body.close().open("inputs");
    for (unsigned i = 0; i < gimple_asm_ninputs(statement); i++) {
        tree input = gimple_asm_input_op(statement, i);
        add(TREE_VALUE(TREE_PURPOSE(input)));
        operand(TREE_VALUE(input));
    }
    for (unsigned i = 0; i < gimple_asm_nclobbers(statement); i++)
        add(TREE_VALUE(gimple_asm_clobber_op(statement, i)));
    body.close()
        .name(text.c_str())
        .flag(gimple_asm_volatile_p(statement), "volatile")
        .flag(gimple_asm_clobbers_memory_p(statement), "memory")
        .close();
}
