// The register machine, whose files end in `.mach`. A function is a flat list of instructions, in
// which a label is one too. docs/machine.md describes the machine.
#ifndef SP_CORE_MACHINE_MACHINE_H
#define SP_CORE_MACHINE_MACHINE_H

#include <stdio.h>

#include "core/base/error.h"
#include "core/base/map.h"
#include "core/ir/ops.h"

enum {
    SP_MACH_VERSION = 1,
    SP_INT_REGS = 32, // r0 to r31. The float registers f0 to f15 are numbered after them
    SP_REGS = 48,
    SP_NO_REG = 63,
    SP_ADDRESS_BITS = 47,
    SP_MAX_INSTRUCTIONS = 1 << 16, // in a function, labels included
    SP_MAX_SLOTS = 4096,
    SP_MAX_PRIVATE_FRAME = 1 << 15,
    SP_MAX_SHARED_FRAME = 1 << 30,
    SP_MAX_MACH_ALIGN = 1 << 12,
    // What the encodings have room for. The first four are widths of signed fields.
    SP_SHORT_FORM_BITS = 32,
    SP_LONG_FORM_BITS = 16,
    SP_STORED_BITS = 16,
    SP_DISPLACEMENT_BITS = 20,
    SP_MAX_STEP = 4095,
    SP_BLOCK_REACH = 4096, // a block's displacement is below this, and not negative
    SP_MAX_BLOCK = 256,
};

typedef uint8_t sp_reg;
typedef uint64_t sp_regs; // a bit for each register

#define SP_ALL_REGS (((sp_regs)1 << SP_REGS) - 1)
#define SP_FLOAT_REGS (SP_ALL_REGS >> SP_INT_REGS << SP_INT_REGS)
// r0 to r15 and f0 to f7, which a call may change. The machine itself saves the others at a call
// and restores them at the return, so no register is the callee's to keep.
#define SP_CALL_CLOBBERED ((sp_regs)0xFF0000FFFF)

typedef enum sp_mach_op {
#define SP_INSTRUCTION(name, ...) SP_M_##name,
#include "core/machine/instructions.def"
#undef SP_INSTRUCTION
    SP_MACH_OP_COUNT
} sp_mach_op;

enum {
    SP_I_ARITHMETIC = 1 << 0, // has a two-operand and a three-operand form
    SP_I_SHIFTABLE = 1 << 1,  // the latter takes a shifted register
    SP_I_COMMUTES = 1 << 2,
    SP_I_DIVIDES = 1 << 3,
    SP_I_SHIFTS = 1 << 4,
    SP_I_COMPARES = 1 << 5, // a condition follows its width
    SP_I_FLOATS = 1 << 6,   // takes float registers
    SP_I_READS = 1 << 7,
    SP_I_WRITES = 1 << 8,
    SP_I_STEPS = 1 << 9, // can increment its base
    SP_I_BLOCK = 1 << 10,
    SP_I_CONTROL = 1 << 11,
    SP_I_ENDS = 1 << 12, // never goes on to the next
    SP_I_ACCESSES = SP_I_READS | SP_I_WRITES,
};

typedef struct sp_mach_op_info {
    const char *name;
    char widths;
    const char *operands;
    uint32_t traits;
} sp_mach_op_info;

extern const sp_mach_op_info sp_mach_ops[SP_MACH_OP_COUNT];
// By sp_predicate, and ended by NULL.
extern const char *const sp_condition_names[];

typedef enum sp_stepping { SP_NO_STEP, SP_PRE_STEP, SP_POST_STEP } sp_stepping;

typedef struct sp_address {
    sp_reg base;      // SP_NO_REG where it names a slot
    uint8_t stepping; // the displacement is added to the base, ahead of the access or after it
    uint16_t slot;
    int32_t displacement;
} sp_address;

// Only the members that the op's row names mean anything.
typedef struct sp_instr {
    sp_mach_op op;
    uint8_t bits;
    uint8_t condition; // an sp_predicate
    bool two_operand;  // `a` is `d`
    sp_reg d, a, c;    // a range starts at `d`
    sp_reg b;          // SP_NO_REG for `immediate`
    uint8_t shift;     // an sp_mach_op that moves `b` by `immediate` bits, or SP_M_NOP
    int64_t immediate;
    sp_address at, from;
    uint32_t count; // of registers in a range, or of bytes in a block
    uint32_t align; // that the address `at` is promised to have; 0 means 1
    uint32_t label, line;
    sp_regs listed;
    const char *symbol;
} sp_instr;

// A stack variable. Only a shared one has an address, which pointers and callees can reach.
typedef struct sp_slot {
    const char *name;
    uint32_t size, align;
    uint32_t offset; // in the frame of its kind
    bool shared;
} sp_slot;

typedef struct sp_frame {
    uint64_t size;
    uint32_t align;
} sp_frame;

// It owns nothing: all that it points to lies in its maker's arena.
typedef struct sp_mach_func {
    const char *name, *file; // `file` may be NULL
    uint32_t line;
    bool big_endian;
    SP_VEC(sp_slot) slots;
    sp_frame frames[2]; // by `shared`
    SP_VEC(const char *) labels;
    SP_VEC(sp_instr) code;
} sp_mach_func;

typedef struct sp_mach_module {
    sp_arena arena;
    const char *file;
    SP_VEC(sp_mach_func *) funcs;
    sp_map funcs_by_name;
} sp_mach_module;

static inline sp_regs sp_reg_bit(sp_reg reg) {
    return reg < SP_REGS ? (sp_regs)1 << reg : 0;
}

static inline sp_reg sp_first_reg(sp_regs regs) {
    return (sp_reg)__builtin_ctzll(regs);
}

static inline bool sp_is_float_reg(sp_reg reg) {
    return sp_reg_bit(reg) & SP_FLOAT_REGS;
}

static inline bool sp_instr_is(const sp_instr *instr, uint32_t traits) {
    return sp_mach_ops[instr->op].traits & traits;
}

static inline bool sp_fits_signed(int64_t number, uint32_t bits) {
    return number >= -((int64_t)1 << (bits - 1)) && number < (int64_t)1 << (bits - 1);
}

// machine.c
bool sp_has_operand(const sp_instr *instr, char letter);
// The bytes that an access touches.
uint32_t sp_access_size(const sp_instr *instr);
// What an encoding holds: for a slot, the distance from the start of its frame.
int64_t sp_displacement(const sp_mach_func *func, sp_address address);
// Whether an access that names a slot stays inside it, and is as well aligned as it promises.
bool sp_fits_slot(const sp_mach_func *func, sp_address address, uint32_t size, uint32_t align);
// Lays the slot out behind the others, and returns its index.
uint16_t sp_add_slot(sp_arena *arena, sp_mach_func *func, sp_slot slot);
uint32_t sp_add_label(sp_arena *arena, sp_mach_func *func, const char *name);
// For each label, its place in the code.
uint32_t *sp_label_places(sp_arena *arena, const sp_mach_func *func);
// A copy with code of its own, which shares the rest.
sp_mach_func sp_mach_copy(sp_arena *arena, const sp_mach_func *func);
void sp_drop_nops(sp_mach_func *func);
// Labels do not count.
uint32_t sp_instruction_count(const sp_mach_func *func);
sp_mach_func *sp_mach_func_named(const sp_mach_module *module, const char *name);
// NULL is ignored.
void sp_mach_module_free(sp_mach_module *module);

// validate.c
// Why the machine has no such instruction, or NULL.
const char *sp_encoding_fault(const sp_mach_func *func, const sp_instr *instr);
bool sp_mach_validate(const sp_mach_func *func, sp_error *error);

// parse.c
// A module of valid functions, or NULL. `file` names the text, which is terminated, in errors.
sp_mach_module *sp_mach_parse(const char *file, const char *text, sp_error *error);
// SP_NO_REG where the text names none.
sp_reg sp_reg_named(const char *text, size_t length);
// Decimal, or hexadecimal after `0x`, with a sign or without. It must fit in 64 bits.
bool sp_read_word(const char *text, size_t length, uint64_t *word);

// print.c
typedef struct sp_reg_text {
    char text[8];
} sp_reg_text;

sp_reg_text sp_reg_name(sp_reg reg);
void sp_print_mach_header(FILE *out, bool big_endian);
void sp_print_mach_func(FILE *out, const sp_mach_func *func);
// With no indent and no newline.
void sp_print_instr(FILE *out, const sp_mach_func *func, const sp_instr *instr);
const char *sp_instr_text(sp_arena *arena, const sp_mach_func *func, const sp_instr *instr);
// A whole file with these functions, of one byte order. The caller frees it.
char *sp_mach_text(const sp_mach_func *funcs, uint32_t count);

#endif
