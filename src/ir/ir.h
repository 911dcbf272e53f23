/* ir.h - the intermediate form: one thread's program, in basic blocks over virtual registers.
 * As in PTX, a register may be assigned more than once, and may be wider than the type that an instruction gives it:
 * a source is then truncated and a result extended. A module owns all that it refers to. */
#ifndef HEDDLE_IR_IR_H
#define HEDDLE_IR_IR_H

#include "base/location.h"
#include "base/memory.h"
#include "base/text.h"
#include "ir/element.h"
#include "ir/opcodes.h"
#include "ir/sites.h"

#include <string.h>

enum { WARP_SIZE = 32, MAX_ELEMENTS = 4 };

/* Generic addresses of shared and local memory: far from any real address, with room for wild offsets. */
#define SHARED_WINDOW 0xf18000000000ULL
#define LOCAL_WINDOW 0xf28000000000ULL
#define WINDOW_SHIFT 40
/* The address of function N is this plus N. */
#define FUNCTION_WINDOW 0xf38000000000ULL

typedef uint32_t Reg; /* 0 is no register: a result that is dropped, or an immediate source */

typedef struct {
    Reg reg;
    uint64_t bits; /* if there is no register */
} Operand;

typedef struct {
    uint32_t start, end; /* bytes of a function's frame */
} FrameSpan;

typedef struct {
    int32_t begin, end; /* bytes from an address */
} ByteSpan;

typedef struct {
    uint8_t kind, type, bucket; /* see ir/hazards.h. The type is that of the result in the source */
} Hazard;

typedef struct {
    Op op;
    Type type, source_type;
    Mode mode, combine; /* `combine` joins a comparison with a predicate */
    Rounding rounding;
    unsigned mods;
    unsigned spaces;      /* of an access: those that its generic address may lie in. Else the one that it names */
    uint32_t index;       /* see OPCODES */
    uint32_t site;        /* 0: none */
    FrameSpan frame_span; /* of a local access: the object that it goes to, if mark_frame_spans knows that */
    ByteSpan tested;      /* of an access: what must be in bounds before it; see check/instrument/optimistic.h */
    Place place;
    uint8_t named_spaces, effects; /* the spaces that its PTX names; of an OP_OPAQUE, its Effect bits */
    Hazard hazard;
    bool is_read_only; /* a load by `__ldg` or `.nc` */
    bool tests_index;  /* see check/instrument/index_tests.h */
    bool accumulates;  /* a step of a wgmma, which adds its product to its registers */
    /* Its name and modifiers in the PTX, or the symbol that it calls: for messages and the writer, never for a pass. */
    const char *text;
    const struct Statement *statement; /* of an OP_OPAQUE that was parsed; see ptx/parser.h */
    uint32_t result_count, source_count;
    Reg *results;
    Operand *sources;
} Inst;

typedef VEC(Inst) Insts;

typedef struct {
    Insts insts;      /* the last one, and no other, ends the block */
    uint32_t next[2]; /* a branch takes the first if its predicate is true */
    uint32_t next_count;
} Block;

typedef struct {
    uint32_t header, latch; /* its blocks are these and all between; the latch only jumps to the header */
} Loop;

/* What the source says of a pointer or an integer among a kernel's arguments. */
typedef struct {
    const char *name;
    uint32_t offset, size; /* in the arguments */
    bool is_pointer, is_signed, is_restricted;
    Element element;
} ArgumentNote;

typedef struct {
    uint32_t offset, size; /* of a kernel's parameter, in the arguments */
    Reg reg;               /* of a function's: its value, or an aggregate's local address */
    uint32_t variable;     /* of a kernel's */
} Parameter;

typedef enum { KERNEL_CPP, KERNEL_TRITON, KERNEL_NUMBA, KERNEL_LANGUAGE_COUNT } KernelLanguage;

typedef struct {
    const char *symbol, *name;
    Place place;
    KernelLanguage language;
    bool is_kernel, is_defined, address_taken;
    const char *tuning;  /* the directives before its body; may be NULL */
    const char *problem; /* why its body could not be read, or NULL */
    VEC(Parameter) parameters;
    VEC(ArgumentNote) notes;
    Reg result;
    uint32_t argument_bytes, frame_bytes, max_threads;
    Dim3 cluster;             /* that it requires, or zeroes */
    VEC(Type) registers;      /* by Reg */
    Reg first_check_register; /* once it is instrumented */
    VEC(Block) blocks;        /* the first is the entry */
    VEC(Loop) loops;          /* once the blocks are ordered; outer loops first */
} Function;

typedef struct {
    uint64_t offset, addend;
    uint32_t variable;          /* whose address, plus the addend, is stored at the offset */
    uint32_t first_byte, bytes; /* the part of the address that is */
} Relocation;

typedef struct {
    const char *symbol, *name;
    Place place;
    unsigned space;
    uint64_t size;
    uint32_t align;
    uint32_t offset;           /* in its function's frame, or in the shared memory of the kernel last laid out */
    bool is_extern;            /* dynamic, if it is shared */
    bool is_index_range;       /* see check/instrument/index_tests.h. It stands for a member array, or else */
    const char *returned_from; /* for a local of this function */
    Element element;
    VEC(uint8_t) initial; /* the bytes after these are zero */
    VEC(Relocation) relocations;
} Variable;

/* For local variables, which have an entry for each copy of their function. */
static inline bool same_declaration(const Variable *a, const Variable *b) {
    return a->name && b->name && a->size == b->size && a->place.line == b->place.line && strcmp(a->name, b->name) == 0;
}

typedef struct {
    Arena arena;
    Arena code;                   /* what only instructions refer to */
    const char *version, *target; /* as its directives have them; may be NULL */
    VEC(const char *) files;      /* by Place.file; may hold NULL */
    VEC(Variable) variables;
    VEC(Variable) local_arrays; /* by the index of OP_LOCAL or OP_UNSET */
    VEC(Function) functions;
    VEC(Site) sites; /* these two are for the one kernel that is being compiled; the first of each is unused */
    VEC(Origin) origins;
    bool checks_names; /* its proofs are for the CPU's checker, which alone tests member arrays and dead locals */
} Module;

/* Leaves the names and headings, which findings may refer to. */
void module_free_code(Module *module);
void module_free(Module *module); /* accepts NULL */
/* Whether it is in the namespace of Thrust or of CUB, which may be wrapped in one more. */
bool function_is_cccls(const Function *function);
Function *module_function(const Module *module, const char *symbol);
long module_architecture(const Module *module); /* 90 for sm_90a; 0 if it names none */
SrcLoc module_location(const Module *module, Place place);
/* By Place.file: whether it is the user's own. The caller frees the table. */
bool *module_users_files(const Module *module);
uint32_t module_add_site(Module *module, SiteKind kind, const Inst *inst);
/* Appends "file:line: " and the message, and returns false. */
bool module_error(const Module *module, Place place, Text *error, const char *format, ...) PRINTF_LIKE(4);

/* That of the variable, if the origin is one; else 0. */
static inline unsigned origin_space(const Module *module, uint32_t origin) {
    Origin source = module->origins.items[origin];
    return source.kind == ORIGIN_VARIABLE ? module->variables.items[source.index].space : 0;
}

typedef VEC(Function *) Functions;
/* The kernel, then every function that it may call. */
Functions module_reachable(const Module *module, Function *kernel);
/* Sets the offset of each shared variable that the kernel uses, and UINT32_MAX for the others. Returns where dynamic
 * shared memory starts, and the bytes that are static. */
uint32_t module_lay_out_shared(Module *module, Function *kernel, uint32_t *static_bytes);

/* A module for one kernel that passes may change: it has its own copy of each function that the kernel may call, and
 * only the heading of the others. Variables lose their first values. The original must outlive it. */
Module *module_copy(const Module *module, Function *kernel);
/* Drops the variables and all other functions, for a copy that is kept long. Returns where the function now is. */
Function *module_keep_only(Module *module, Function *kept);

/* Its operands are in the module's arena. */
Inst inst_copy(Module *module, const Inst *inst);
Reg function_new_reg(Function *function, Type type);
uint32_t function_new_block(Function *function);
/* Moves a block's instructions from `position` on into a new block, which it then jumps to and which is returned. */
uint32_t function_split_block(Function *function, uint32_t block, size_t position);

#define FOR_EACH_INST(inst, function)                                                                                  \
    FOR_EACH (block_of_##inst, (function)->blocks)                                                                     \
        FOR_EACH (inst, block_of_##inst->insts)

static inline Operand from_reg(Reg reg) { return (Operand){.reg = reg}; }
static inline Operand immediate(uint64_t bits) { return (Operand){.bits = bits}; }
static inline bool inst_is(const Inst *inst, unsigned property) { return op_info[inst->op].properties & property; }
/* A barrier's `index` tells it from those at the same place in other calls of its function. */
static inline uint32_t calls_through(uint32_t inner, Place call) { return (inner * 31 + call.line) * 31 + call.column; }
/* __syncthreads, or one of its kin that vote. */
static inline bool is_plain_barrier(const Inst *inst) {
    return inst->mode != MODE_ARRIVE && !inst->sources[0].reg && !inst->sources[0].bits && !inst->sources[1].reg &&
           !inst->sources[1].bits;
}
/* Not a step that the parser or a pass added. */
static inline bool inst_is_from_ptx(const Inst *inst) { return inst->text != NULL; }
static inline Inst *block_end(const Block *block) { return &VEC_LAST(block->insts); }
static inline bool block_only_returns(const Block *block) {
    return block->insts.items[0].op == OP_RETURN && !block->insts.items[0].source_count;
}
/* The barrier, collective or yield at which lanes may stop before they leave this block, or NULL. */
Inst *block_pause(const Block *block);

/* TY_NONE if the instruction cannot have that operand, or leaves its type to a callee. */
Type inst_result_type(const Inst *inst, unsigned i);
Type inst_source_type(const Inst *inst, unsigned i);
unsigned access_elements(const Inst *access);
static inline unsigned access_bytes(const Inst *access) { return access_elements(access) * type_bytes(access->type); }

/* Appends instructions to a list. */
typedef struct {
    Module *module;
    Function *function;
    Insts *insts;
    Place place;
} Builder;

Inst inst_new(Module *module, Op op, Type type, unsigned result_count, unsigned source_count);
void inst_add_result(Module *module, Inst *inst, Reg result);
void inst_add_source(Module *module, Inst *inst, Operand source);
/* Appends `shape` with these sources and, if it has a result, a new register for it, which it returns. */
Operand build_inst(Builder *builder, Inst shape, unsigned source_count, const Operand *sources);
#define BUILD(builder, shape, ...)                                                                                     \
    build_inst(builder, shape, sizeof((Operand[]){__VA_ARGS__}) / sizeof(Operand), (Operand[]){__VA_ARGS__})
static inline Inst typed(Op op, Type type) { return (Inst){.op = op, .type = type}; }
Operand build_compare(Builder *builder, Mode mode, Type type, Operand a, Operand b);
Operand build_select(Builder *builder, Type type, Operand condition, Operand if_true, Operand if_false);
void build_move(Builder *builder, Type type, Reg to, Operand from);
void build_jump(Builder *builder, uint32_t from_block, uint32_t to_block);

/* Replaces each instruction by what `rewrite` appends. */
void function_rewrite(Module *module, Function *function, void (*rewrite)(Builder *, Inst *, void *), void *context);

#endif
