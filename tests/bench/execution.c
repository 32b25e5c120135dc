// usage: execution [COUNT]
//
// Holds the importer and the interpreter against real execution. A generated function is written as
// LLVM's IR, which is both imported and interpreted, and compiled at -O0 and run in this process.
// Every other one goes through a few passes first, to bring in forms that the exporter never
// writes. Both runs have the caller's memory at the same addresses, so pointers must agree too.
#include <stdio.h>

#if defined(SP_NO_LLVM) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8

int main(void) {
    puts("skipped: it needs LLVM 22 and a little-endian machine of 64 bits");
}

#else

#include <llvm-c/ExecutionEngine.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/linked/module.h"
#include "fuzz/generate/generate.h"
#include "verify/concrete/concrete.h"

enum {
    PAGE = 4096,
    SLOT = 16 * PAGE,
    MOST_OBJECTS = 64,
    MOST_PARAMS = 16,
    VALUE_SIZE = 512,
    TRIES = 6
};

typedef struct {
    sp_runner *runner;
    uint8_t *memory; // a slot for each object
    _Alignas(VALUE_SIZE) uint8_t args[MOST_PARAMS][VALUE_SIZE], result[VALUE_SIZE];
    uint64_t compared_bytes, compared_lanes;
} bench;

// Real code would not fail to allocate, or find its volatile bytes changed.
static bool has_quiet_world(const sp_input *input) {
    for (uint32_t i = 0; i < input->scripts.count; i++)
        if (input->scripts.at[i].fails || input->scripts.at[i].writes.count)
            return false;
    for (uint32_t i = 0; i < input->objects.count; i++)
        if (input->objects.at[i].size > SLOT - PAGE)
            return false;
    return input->objects.count <= MOST_OBJECTS;
}

// Runs on the seed's input, and then again with its objects moved to our slots.
static bool interpret(bench *b, sp_arena *arena, const sp_func *func, uint64_t seed, sp_run *run) {
    sp_run_options options = {.cautious = true};
    *run = sp_run_func(b->runner, func, &(sp_input){.seed = seed}, &options);
    if (run->end != SP_RUN_RETURNED || !has_quiet_world(run->input))
        return false;
    sp_input moved = sp_input_copy(arena, run->input);
    for (uint32_t i = 0; i < moved.objects.count; i++) {
        sp_input_object *object = &moved.objects.at[i];
        uint64_t first = (object->address + (uint64_t)object->start) % PAGE;
        object->address =
            (uintptr_t)b->memory + (uint64_t)i * SLOT + first - (uint64_t)object->start;
    }
    *run = sp_run_func(b->runner, func, &moved, &options);
    return run->end == SP_RUN_RETURNED && has_quiet_world(run->input) &&
           run->input->objects.count == moved.objects.count;
}

static uint8_t *byte_of(const bench *b, const sp_input_object *object, int64_t offset) {
    return b->memory + (object->address + (uint64_t)offset - (uintptr_t)b->memory);
}

static void put_lane(uint8_t *value, const sp_lane *lane, sp_u128 bits) {
    for (uint32_t i = 0, at = sp_lane_shift(lane, false); i < lane->type->bits; i++, at++)
        value[lane->offset + at / 8] |= (uint8_t)((bits >> i & 1) << at % 8);
}

static sp_u128 get_lane(const uint8_t *value, const sp_lane *lane) {
    sp_u128 bits = 0;
    for (uint32_t i = 0, at = sp_lane_shift(lane, false); i < lane->type->bits; i++, at++)
        bits |= (sp_u128)(value[lane->offset + at / 8] >> at % 8 & 1) << i;
    return bits;
}

static void lay_out(bench *b, const sp_func *func, const sp_input *input) {
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const sp_input_object *object = &input->objects.at[i];
        for (int64_t at = object->start; at < object->start + (int64_t)object->size; at++)
            *byte_of(b, object, at) = (uint8_t)sp_initial_byte(b->runner, i, at).bits;
    }
    memset(b->args, 0, sizeof b->args);
    const sp_input_lane *given = input->args.at;
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_type *type = func->params.at[i]->type;
        for (uint32_t j = 0; j < type->lane_count; j++, given++) {
            uint64_t base =
                given->kind == SP_LANE_OBJECT ? input->objects.at[given->index].address : 0;
            put_lane(b->args[i], &type->lanes[j], base + given->bits);
        }
    }
}

static LLVMValueRef address_constant(LLVMContextRef context, const void *pointer) {
    return LLVMConstIntToPtr(
        LLVMConstInt(LLVMInt64TypeInContext(context), (uintptr_t)pointer, false),
        LLVMPointerTypeInContext(context, 0));
}

// Adds `start`, which calls `f` with the bench's arguments and keeps its result there.
static void add_start(bench *b, LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef nothing = LLVMVoidTypeInContext(context);
    LLVMValueRef f = LLVMGetNamedFunction(module, "f"), args[MOST_PARAMS];
    LLVMValueRef start =
        LLVMAddFunction(module, "start", LLVMFunctionType(nothing, NULL, 0, false));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, start, ""));
    for (uint32_t i = 0; i < LLVMCountParams(f); i++)
        args[i] = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(f, i)),
                                 address_constant(context, b->args[i]), "");
    LLVMValueRef call =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(f), f, args, LLVMCountParams(f), "");
    for (uint32_t i = 1; i <= LLVMCountParams(f); i++) {
        LLVMAttributeRef attributes[32];
        LLVMGetAttributesAtIndex(f, i, attributes);
        for (uint32_t j = 0; j < LLVMGetAttributeCountAtIndex(f, i); j++)
            LLVMAddCallSiteAttribute(call, i, attributes[j]);
    }
    if (LLVMTypeOf(call) != nothing)
        LLVMBuildStore(builder, call, address_constant(context, b->result));
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
}

static void execute(bench *b, const sp_llvm *llvm, const sp_input *input) {
    LLVMModuleRef module = LLVMCloneModule(llvm->module);
    LLVMSetDataLayout(module, ""); // the machine's own, which lays these types out alike
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const sp_input_object *object = &input->objects.at[i];
        LLVMValueRef global = object->global ? LLVMGetNamedGlobal(module, object->global) : NULL;
        if (global)
            LLVMReplaceAllUsesWith(
                global, address_constant(LLVMGetModuleContext(module), byte_of(b, object, 0)));
    }
    add_start(b, module);
    struct LLVMMCJITCompilerOptions options;
    LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
    options.OptLevel = 0;
    LLVMExecutionEngineRef engine;
    char *message;
    if (LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &message)) {
        (void)fprintf(stderr, "%s\n", message);
        exit(2);
    }
    uint64_t address = LLVMGetFunctionAddress(engine, "start");
    void (*start)(void);
    memcpy((void *)&start, &address, sizeof start);
    start();
    LLVMDisposeExecutionEngine(engine);
}

// The address of a local or a heap block is unknown, as is all that is uninitialised.
static bool agrees(sp_observed expected, sp_u128 found, uint64_t *compared) {
    *compared += !expected.poison && !expected.unknown;
    return expected.poison || !((expected.bits ^ found) & ~expected.unknown);
}

static bool runs_agree(bench *b, const sp_func *func, const sp_run *run) {
    bool same = true;
    for (uint32_t i = 0; i < run->result_count; i++)
        same &= agrees(run->result[i], get_lane(b->result, &func->result->lanes[i]),
                       &b->compared_lanes);
    for (uint32_t i = 0; i < run->input->objects.count; i++) {
        const sp_input_object *object = &run->input->objects.at[i];
        for (int64_t at = object->start; at < object->start + (int64_t)object->size; at++)
            same &= agrees(sp_final_byte(b->runner, i, at), *byte_of(b, object, at),
                           &b->compared_bytes);
    }
    return same;
}

// Unknown callees have no code to run.
static sp_llvm *generate(uint32_t index) {
    sp_gen_settings settings = {.banned = SP_WITH(CALLS) | SP_WITH(UNWINDING),
                                .order = SP_GEN_LITTLE,
                                .pointer_bits = 64,
                                .llvm_version = SP_LLVM_NEWEST};
    sp_choices choices = sp_choices_of_seed(0, index);
    sp_module *module = sp_generate(&settings, &choices, NULL);
    char *text;
    size_t size;
    sp_error error;
    FILE *out = open_memstream(&text, &size);
    bool written = sp_llvm_export(out, module, SP_LLVM_NEWEST, &error);
    sp_llvm *llvm = !fclose(out) && written ? sp_llvm_read("f.ll", text, size, &error) : NULL;
    if (!llvm || (index % 2 &&
                  sp_llvm_run(llvm, "sroa,instcombine<no-verify-fixpoint>,simplifycfg", &error))) {
        (void)fprintf(stderr, "program %u: %s\n", index, error.cause);
        exit(2);
    }
    free(text);
    sp_module_free(module);
    return llvm;
}

// The LangRef leaves such a load undefined unless a store of the same type wrote the bytes, and the
// code generator takes the spare bits to be zero.
static bool loads_part_of_a_byte(const sp_func *func) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            for (uint32_t i = 0; value->op == SP_OP_LOAD && i < value->type->lane_count; i++)
                if (value->type->lanes[i].unit_bits % 8)
                    return true;
        }
    }
    return false;
}

typedef enum { NO_DEFINED_RUN, AGREE, DIFFER } finding;

static finding try_program(bench *b, uint32_t index) {
    sp_arena arena = {0};
    sp_llvm *llvm = generate(index);
    sp_module *module = sp_llvm_import(llvm, NULL);
    const sp_func *func = sp_module_func(module, "f");
    finding found = func->unsupported ? DIFFER : NO_DEFINED_RUN;
    bool usable = func->params.count <= MOST_PARAMS && !loads_part_of_a_byte(func);
    sp_run run;
    for (uint64_t seed = 1; seed <= TRIES && usable && !found; seed++) {
        if (!interpret(b, &arena, func, sp_hash_mix(seed, index), &run))
            continue;
        lay_out(b, func, run.input);
        execute(b, llvm, run.input);
        found = runs_agree(b, func, &run) ? AGREE : DIFFER;
    }
    if (found == DIFFER) {
        char *text = sp_llvm_print(llvm);
        printf("program %u differs:\n%s\n", index, text);
        free(text);
    }
    sp_module_free(module);
    sp_llvm_free(llvm);
    sp_arena_free(&arena);
    return found;
}

int main(int count, char **arguments) {
    uint32_t wanted = count > 1 ? (uint32_t)strtoul(arguments[1], NULL, 10) : 2000, found[3] = {0};
    LLVMLinkInMCJIT();
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    bench b = {.runner = sp_runner_new(),
               .memory = mmap(NULL, (size_t)MOST_OBJECTS * SLOT, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    for (uint32_t index = 0; found[AGREE] + found[DIFFER] < wanted && index < 4 * wanted; index++)
        found[try_program(&b, index)]++;
    printf("%u functions agree and %u differ, in %lu bytes and %lu results; %u had no run that is "
           "surely defined\n",
           found[AGREE], found[DIFFER], b.compared_bytes, b.compared_lanes, found[NO_DEFINED_RUN]);
    sp_runner_free(b.runner);
    return found[AGREE] < wanted;
}

#endif
