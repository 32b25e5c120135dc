// The generator and the mutator: valid and repeatable output, that keeps to its settings.
#include <stdlib.h>
#include <string.h>

#include "core/text/text.h"
#include "tests/support/pairs.h"
#include "tests/support/support.h"

static const sp_gen_settings defaults = {0};
static const sp_gen_settings for_llvm = {.llvm_version = 22, .aim = "memory"};

static sp_module *program(const sp_gen_settings *settings, uint64_t seed, uint64_t index) {
    sp_choices choices = sp_choices_of_seed(seed, index);
    return sp_generate(settings, &choices, NULL);
}

static char *program_text(uint64_t seed, uint64_t index) {
    sp_module *module = program(&defaults, seed, index);
    char *text = module_text(module);
    sp_module_free(module);
    return text;
}

static void programs_are_valid_and_use_every_shape(void **state) {
    (void)state;
    sp_gen_stats stats = {0};
    for (uint64_t i = 0; i < 3000; i++) {
        sp_choices choices = sp_choices_of_seed(1, i);
        sp_module *module = sp_generate(&defaults, &choices, &stats);
        assert_valid(module->funcs.at[0]);
        sp_module_free(module);
    }
    assert_in_range(stats.memory_ops / stats.programs, 18, 26);
    for (uint32_t i = 0; i < SP_FEATURE_COUNT; i++)
        assert_in_range(stats.features[i], 100, 2900);
    // Some shapes are drawn only for their passes.
    sp_gen_settings aimed = {.aim = "late,access-summary,gc-invariants,type-puns"};
    for (uint64_t i = 0; i < 1000; i++) {
        sp_choices choices = sp_choices_of_seed(1, i);
        sp_module *module = sp_generate(&aimed, &choices, &stats);
        assert_valid(module->funcs.at[0]);
        sp_module_free(module);
    }
    for (uint64_t i = 0; i < 3000; i++) {
        sp_choices choices = sp_choices_of_seed(1, i);
        sp_module *module = sp_generate(&for_llvm, &choices, &stats);
        assert_valid(module->funcs.at[0]);
        for (uint32_t j = 0; i % 4 == 0 && j < 3; j++)
            sp_mutate(module->funcs.at[0], SP_MUTATE_GROW, &for_llvm, &choices);
        assert_valid(module->funcs.at[0]);
        sp_module_free(module);
    }
    for (uint32_t i = 0; sp_shape_name(i); i++)
        if (stats.shapes[i] < 10)
            fail_msg("%s is hardly ever drawn", sp_shape_name(i));
}

static void a_seed_gives_one_program_which_round_trips(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 200; i++) {
        char *text = program_text(2, i), *same = program_text(2, i), *other = program_text(3, i);
        assert_string_equal(text, same);
        assert_string_not_equal(text, other);
        sp_module_free(parse_or_fail(text));
        free(text);
        free(same);
        free(other);
    }
}

// Runs of one byte draw the same decision again and again.
static void every_string_of_bytes_is_a_program(void **state) {
    (void)state;
    uint8_t bytes[2048];
    sp_random random = {4};
    for (uint32_t i = 0; i < 1000; i++) {
        size_t size = i < 256 ? sizeof bytes : sp_random_below(&random, sizeof bytes);
        for (size_t j = 0; j < size; j++)
            bytes[j] = (uint8_t)(i < 256 ? i : sp_random_next(&random));
        sp_choices choices = sp_choices_of_bytes(bytes, size), again = choices;
        sp_module *modules[] = {sp_generate(&defaults, &choices, NULL),
                                sp_generate(&for_llvm, &again, NULL)};
        for (size_t j = 0; j < SP_COUNT_OF(modules); j++) {
            assert_valid(modules[j]->funcs.at[0]);
            assert_in_range(modules[j]->funcs.at[0]->value_limit, 2, 3000);
            sp_module_free(modules[j]);
        }
    }
}

static void assert_plain(const sp_func *func) {
    assert_false(has_loop(func));
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            assert_false(sp_is_ordered(value));
            assert_true(value->op != SP_OP_CALL && value->op != SP_OP_NILCHECK);
        }
    }
}

static void banned_features_stay_out_of_programs_and_mutants(void **state) {
    (void)state;
    sp_gen_settings settings = {.banned = SP_WITH(LOOPS) | SP_WITH(CALLS) | SP_WITH(HEAP) |
                                          SP_WITH(VOLATILE) | SP_WITH(ATOMICS),
                                .order = SP_GEN_BIG,
                                .pointer_bits = 32,
                                .llvm_version = 16};
    for (uint64_t i = 0; i < 600; i++) {
        settings.aim = i % 2 ? "memory" : NULL;
        sp_choices choices = sp_choices_of_seed(5, i);
        sp_module *module = sp_generate(&settings, &choices, NULL);
        assert_true(module->big_endian && module->pointer_bits == 32);
        assert_int_equal(module->dialect, SP_DIALECT_LLVM);
        for (uint32_t j = 0; j < 3; j++)
            sp_mutate(module->funcs.at[0], SP_MUTATE_ANY, &settings, &choices);
        assert_plain(module->funcs.at[0]);
        sp_module_free(module);
    }
}

static void functions_share_a_module_at_any_size(void **state) {
    (void)state;
    sp_choices choices = sp_choices_of_seed(6, 0);
    sp_module *module = sp_gen_module(&defaults, &choices);
    static const char *const names[] = {"g0", "a", "b", "c"};
    for (uint32_t i = 0, size = 1; i < SP_COUNT_OF(names); i++, size *= 12) {
        sp_gen_stats stats = {0};
        sp_gen_settings settings = {.size = size, .required = ~(sp_features)0};
        assert_valid(sp_gen_func(module, names[i], &settings, &choices, &stats));
        assert_in_range(stats.memory_ops, size, size + 60);
    }
    char *text = module_text(module);
    sp_module_free(parse_or_fail(text));
    free(text);
    sp_module_free(module);
}

static void a_real_machine_is_named_only_where_a_pass_asks_for_one(void **state) {
    (void)state;
    sp_module *plain = program(&(sp_gen_settings){.llvm_version = 22, .aim = "licm"}, 1, 0);
    assert_null(plain->triple);
    sp_module_free(plain);
    for (uint64_t i = 0; i < 20; i++) {
        sp_module *module = program(&for_llvm, 1, i);
        char *text = module_text(module);
        sp_module *read = parse_or_fail(text);
        assert_string_equal(read->triple, module->triple);
        assert_true(sp_text_equal(read->features, module->features));
        sp_module_free(read);
        free(text);
        sp_module_free(module);
    }
}

static void a_pass_is_aimed_at_by_its_whole_name(void **state) {
    (void)state;
    assert_true(sp_names_pass("function(memcpyopt,dse)", "dse"));
    assert_true(sp_names_pass("dse=3,cse", "dse"));
    assert_false(sp_names_pass("dse-global", "dse"));
    assert_false(sp_names_pass("zcse,early-cse", "cse"));
}

static void mutants_are_valid_and_leave_the_original_alone(void **state) {
    (void)state;
    uint32_t applied[64] = {0};
    for (uint64_t i = 0; i < 2000; i++) {
        sp_choices choices = sp_choices_of_seed(7, i);
        sp_module *module = sp_generate(&(sp_gen_settings){.size = 10}, &choices, NULL);
        sp_func *original = module->funcs.at[0], *mutant = sp_func_clone(original);
        char *before = i < 100 ? func_text(original) : NULL;
        for (uint32_t j = 0; j < 6; j++) {
            const char *name = sp_mutate(mutant, SP_MUTATE_ANY, &defaults, &choices);
            assert_valid(mutant);
            for (uint32_t k = 0; sp_mutation_name(k); k++)
                applied[k] += name == sp_mutation_name(k);
        }
        assert_int_equal(mutant->params.count, original->params.count);
        sp_func_free(mutant);
        char *after = before ? func_text(original) : NULL;
        if (before)
            assert_string_equal(strstr(before, "func "), strstr(after, "func "));
        free(before);
        free(after);
        sp_module_free(module);
    }
    for (uint32_t k = 0; sp_mutation_name(k); k++)
        if (!applied[k])
            fail_msg("%s never applies", sp_mutation_name(k));
}

static void an_empty_function_can_only_grow(void **state) {
    (void)state;
    sp_module *module = parse_or_fail("func @f() {\nb0:\n  ret\n}\n");
    sp_func *func = func_or_fail(module, "f");
    sp_choices choices = sp_choices_of_seed(8, 0);
    sp_gen_settings settings = {.banned = SP_WITH(ATTRIBUTES)};
    assert_null(sp_mutate(func, SP_MUTATE_REWRITE, &settings, &choices));
    assert_false(sp_crossover(func, func, &choices));
    assert_non_null(sp_mutate(func, SP_MUTATE_GROW, &settings, &choices));
    assert_valid(func);
    assert_true(count_ops(func, SP_OP_LOCAL) > 0);
    sp_module_free(module);
}

static uint64_t offset_of(const sp_value *pointer) {
    if (pointer->op != SP_OP_PTRADD)
        return 0;
    return offset_of(pointer->args[0]) + (uint64_t)sp_const_bits(pointer->args[1]);
}

static void crossover_keeps_distances_and_data_flow(void **state) {
    (void)state;
    sp_module *donor = parse_or_fail("func @d(%a: ptr) {\nb0:\n  %far: ptr = ptradd %a, 1000\n"
                                     "  %x: i16 = load %far\n  %next: ptr = ptradd %far, 3\n"
                                     "  store %next, %x\n  ret\n}\n");
    uint32_t whole_runs = 0;
    for (uint64_t i = 0; i < 20; i++) {
        sp_module *module = parse_or_fail("func @f(%p: ptr) {\nb0:\n  ret\n}\n");
        sp_func *func = func_or_fail(module, "f");
        sp_choices choices = sp_choices_of_seed(9, i);
        assert_true(sp_crossover(func, donor->funcs.at[0], &choices));
        const sp_value *store = func->blocks.at[0]->last->mem;
        assert_int_equal(store->op, SP_OP_STORE);
        if (count_ops(func, SP_OP_LOAD)) {
            assert_int_equal(store->args[1]->op, SP_OP_LOAD);
            assert_int_equal(offset_of(store->args[0]) - offset_of(store->args[1]->args[0]), 3);
            whole_runs++;
        }
        sp_module_free(module);
    }
    assert_true(whole_runs > 0);
    sp_module_free(donor);
}

static void crossover_outlives_a_donor_of_any_machine(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 400; i++) {
        sp_module *module = program(&defaults, 10, i), *donor = program(&defaults, 11, i);
        sp_choices choices = sp_choices_of_seed(12, i);
        assert_true(sp_crossover(module->funcs.at[0], donor->funcs.at[0], &choices));
        sp_module_free(donor);
        assert_valid(module->funcs.at[0]);
        sp_module_free(module);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_valid_and_use_every_shape),
        cmocka_unit_test(a_seed_gives_one_program_which_round_trips),
        cmocka_unit_test(every_string_of_bytes_is_a_program),
        cmocka_unit_test(banned_features_stay_out_of_programs_and_mutants),
        cmocka_unit_test(functions_share_a_module_at_any_size),
        cmocka_unit_test(a_real_machine_is_named_only_where_a_pass_asks_for_one),
        cmocka_unit_test(a_pass_is_aimed_at_by_its_whole_name),
        cmocka_unit_test(mutants_are_valid_and_leave_the_original_alone),
        cmocka_unit_test(an_empty_function_can_only_grow),
        cmocka_unit_test(crossover_keeps_distances_and_data_flow),
        cmocka_unit_test(crossover_outlives_a_donor_of_any_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
