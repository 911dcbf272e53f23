/* opcodes.h - one row for each operation, which feeds the parser, the verifier, the analyses and the back end. */
#ifndef HEDDLE_IR_OPCODES_H
#define HEDDLE_IR_OPCODES_H

#include <stdbool.h>
#include <stdint.h>

// clang-format off
#define TYPES(X) /* id, spelling, bits */                                                                              \
    X(NONE, "", 0) X(PRED, "pred", 1)                                                                                  \
    X(B8, "b8", 8) X(B16, "b16", 16) X(B32, "b32", 32) X(B64, "b64", 64)                                               \
    X(U8, "u8", 8) X(U16, "u16", 16) X(U32, "u32", 32) X(U64, "u64", 64)                                               \
    X(S8, "s8", 8) X(S16, "s16", 16) X(S32, "s32", 32) X(S64, "s64", 64)                                               \
    X(F16, "f16", 16) X(BF16, "bf16", 16) X(F32, "f32", 32) X(F64, "f64", 64)
// clang-format on

#define AS_TYPE(id, ...) TY_##id,
typedef enum { TYPES(AS_TYPE) TYPE_COUNT } Type;
#undef AS_TYPE

/* Sets of types. */
enum {
    T_PRED = 1 << TY_PRED,
    T_BITS = 0xf << TY_B8,
    T_INT = 0xff << TY_U8,
    T_HALF = 3 << TY_F16,
    T_FLOAT = 3 << TY_F32,
    T_NUMBER = T_INT | T_FLOAT,
    T_DATA = T_BITS | T_NUMBER,
    T_ANY = (1 << TYPE_COUNT) - 1,
};

/* Properties of an operation. */
enum {
    PURE = 1,       /* a function of its operands alone */
    COLLECTIVE = 2, /* the lanes named by its first source take part */
    ACCESS = 4,     /* its first source is an address */
    ENDS_BLOCK = 8,
    ORDERS_COPIES = 16, /* the thread's own asynchronous ones */
};

/* Operand letters: t the type, s the source type, w the type or twice it if `.wide`, u 32 bits, a 64 bits,
 * p a predicate. A capital may be left out. `*` is any number more of the letter before it. */
#define OPCODES(X) /* id, PTX spelling, results, sources, types, properties */                                         \
    X(UNKNOWN, "", "", "", T_ANY, 0)                                                                                   \
    X(OPAQUE, "", "*", "*", T_ANY, 0) /* see Effect */                                                                 \
    X(MOV, "mov", "t", "t", T_ANY, PURE)                                                                               \
    X(PACK, "", "t", "ss*", T_DATA, PURE)                                                                              \
    X(UNPACK, "", "tt*", "s", T_BITS, PURE)                                                                            \
    X(ADD, "add", "tP", "ttP", T_NUMBER, PURE) /* the predicates are the carry out and in */                           \
    X(SUB, "sub", "tP", "ttP", T_NUMBER, PURE)                                                                         \
    X(MUL, "mul", "w", "tt", T_NUMBER, PURE)                                                                           \
    X(MAD, "mad", "wP", "ttwP", T_NUMBER, PURE)                                                                        \
    X(MUL24, "mul24", "t", "tt", T_INT, PURE)                                                                          \
    X(MAD24, "mad24", "t", "ttt", T_INT, PURE)                                                                         \
    X(SAD, "sad", "t", "ttt", T_INT, PURE)                                                                             \
    X(DIV, "div", "t", "tt", T_NUMBER, PURE)                                                                           \
    X(REM, "rem", "t", "tt", T_INT, PURE)                                                                              \
    X(ABS, "abs", "t", "t", T_NUMBER, PURE)                                                                            \
    X(NEG, "neg", "t", "t", T_NUMBER, PURE)                                                                            \
    X(MIN, "min", "t", "tt", T_NUMBER, PURE)                                                                           \
    X(MAX, "max", "t", "tt", T_NUMBER, PURE)                                                                           \
    X(POPC, "popc", "u", "t", T_BITS, PURE)                                                                            \
    X(CLZ, "clz", "u", "t", T_BITS, PURE)                                                                              \
    X(BFIND, "bfind", "u", "t", T_INT, PURE)                                                                           \
    X(BREV, "brev", "t", "t", T_BITS, PURE)                                                                            \
    X(BFE, "bfe", "t", "tuu", T_INT, PURE)                                                                             \
    X(BFI, "bfi", "t", "ttuu", T_BITS, PURE)                                                                           \
    X(DP4A, "dp4a", "u", "tsu", T_INT, PURE)                                                                           \
    X(DP2A, "dp2a", "u", "tsu", T_INT, PURE)                                                                           \
    X(AND, "and", "t", "tt", T_BITS | T_PRED, PURE)                                                                    \
    X(OR, "or", "t", "tt", T_BITS | T_PRED, PURE)                                                                      \
    X(XOR, "xor", "t", "tt", T_BITS | T_PRED, PURE)                                                                    \
    X(NOT, "not", "t", "t", T_BITS | T_PRED, PURE)                                                                     \
    X(CNOT, "cnot", "t", "t", T_BITS, PURE)                                                                            \
    X(LOP3, "lop3", "t", "tttu", T_BITS, PURE)                                                                         \
    X(SHL, "shl", "t", "tu", T_BITS, PURE)                                                                             \
    X(SHR, "shr", "t", "tu", T_BITS | T_INT, PURE)                                                                     \
    X(SHF, "shf", "t", "ttu", T_BITS, PURE)                                                                            \
    X(PRMT, "prmt", "t", "ttt", T_BITS, PURE)                                                                          \
    X(FMA, "fma", "t", "ttt", T_FLOAT, PURE)                                                                           \
    X(RCP, "rcp", "t", "t", T_FLOAT, PURE)                                                                             \
    X(SQRT, "sqrt", "t", "t", T_FLOAT, PURE)                                                                           \
    X(RSQRT, "rsqrt", "t", "t", T_FLOAT, PURE)                                                                         \
    X(COPYSIGN, "copysign", "t", "tt", T_FLOAT, PURE)                                                                  \
    X(MATH, "", "t", "tT", T_FLOAT, PURE) /* `index` is a row of MATH_FUNCTIONS */                                     \
    X(TESTP, "testp", "p", "t", T_FLOAT, PURE)                                                                         \
    X(SETP, "setp", "pP", "ttP", T_DATA, PURE)                                                                         \
    X(SET, "set", "t", "ssP", T_NUMBER, PURE)                                                                          \
    X(SELP, "selp", "t", "ttp", T_DATA | T_PRED, PURE)                                                                 \
    X(SLCT, "slct", "t", "tts", T_DATA, PURE)                                                                          \
    X(CVT, "cvt", "t", "s", T_NUMBER | T_HALF, PURE)                                                                   \
    X(CVTA, "cvta", "t", "t", 1 << TY_U64, PURE)                                                                       \
    X(ISSPACEP, "isspacep", "p", "a", T_ANY, PURE)                                                                     \
    X(SPECIAL, "", "t", "", T_INT, PURE)       /* `index` is a Special */                                              \
    X(ADDRESS, "", "t", "", 1 << TY_U64, PURE) /* of variable `index`, in its own space */                             \
    X(ARGUMENT, "", "t", "", T_DATA, PURE)     /* the kernel's argument at byte `index` */                             \
    X(LOCAL, "", "t", "t", 1 << TY_U64, PURE)  /* a copy that starts local array `index` */                            \
    X(UNSET, "", "t", "t", T_BITS, PURE)  /* a copy of garbage, for the variable at `index` among the local arrays */  \
    X(HAZARD, "", "p", "ss", T_INT, PURE) /* whether one of kind `index` occurs; see ir/hazards.h */                   \
    X(CLOCK, "", "t", "", T_INT, 0)       /* nanoseconds */                                                            \
    X(LD, "ld", "t*", "a", T_DATA, ACCESS)                                                                             \
    X(ST, "st", "", "at*", T_DATA, ACCESS)                                                                             \
    X(ATOM, "atom", "T", "atT", T_DATA, ACCESS)                                                                        \
    X(FENCE, "fence", "", "", T_ANY, 0)                                                                                \
    X(ASYNC_COMMIT, "", "", "", T_ANY, ORDERS_COPIES) /* makes a group of those so far */                              \
    X(ASYNC_WAIT, "", "", "U", T_ANY, ORDERS_COPIES)  /* until only that many groups are open, or for all */           \
    X(BARRIER, "bar", "T", "uuP", T_ANY, 0)           /* its number, its count of threads or 0, a vote */              \
    X(SYNCWARP, "", "", "u", T_ANY, COLLECTIVE)                                                                        \
    X(SHFL, "shfl", "tPU", "utuuU", T_BITS, COLLECTIVE) /* the last operands carry the value's taint */                \
    X(VOTE, "vote", "tU", "up", T_BITS | T_PRED, COLLECTIVE)                                                           \
    X(MATCH, "match", "uP", "ut", T_BITS, COLLECTIVE)                                                                  \
    X(REDUX, "redux", "t", "ut", T_BITS | T_INT, COLLECTIVE)                                                           \
    X(ACTIVEMASK, "activemask", "t", "", T_BITS, 0)                                                                    \
    X(EXTREME, "", "a", "t", T_INT, 0)    /* the lanes' values are congruent to numbers with this `.min` or `.max` */  \
    X(LEADER, "", "t", "t", T_INT, 0)     /* the base of the lane's run, or the value itself if it has none */         \
    X(MATRIX, "", "t*", "s*", T_DATA, 0)  /* on fragments, with every lane there; see ir/matrix.h */                   \
    X(CALL, "", "*", "*", T_ANY, 0)       /* of function `index`; operands have its parameters' types */               \
    X(DISPATCH, "", "*", "*", T_ANY, 0)   /* a call of the address in its last source */                               \
    X(SERVICE, "", "A", "A*", T_ANY, 0)   /* `index` is a Service */                                                   \
    X(YIELD, "", "", "", T_ANY, 0)        /* closes a loop that may wait for another thread */                         \
    X(POLL, "", "", "", T_ANY, 0)         /* closes a loop that can be interrupted */                                  \
    X(GUARD, "", "pU*", "aau*", T_ANY, 0) /* see check/instrument/instrument.h */                                      \
    X(USE, "", "", "uTA", T_ANY, 0)       /* likewise */                                                               \
    X(PROBE, "", "", "A", T_ANY, 0)       /* see check/instrument/probes.h */                                          \
    X(JUMP, "", "", "", T_ANY, ENDS_BLOCK)                                                                             \
    X(BRANCH, "", "", "p", T_ANY, ENDS_BLOCK)                                                                          \
    X(RETURN, "ret", "", "", T_ANY, ENDS_BLOCK)                                                                        \
    X(TRAP, "trap", "", "", T_ANY, ENDS_BLOCK)

#define AS_OP(id, ...) OP_##id,
typedef enum { OPCODES(AS_OP) OP_COUNT } Op;
#undef AS_OP

typedef struct {
    const char *name, *spelling, *results, *sources;
    unsigned types, properties;
} OpInfo;
extern const OpInfo op_info[OP_COUNT];

/* The modifier that picks one of an operation's variants. */
// clang-format off
#define MODES(X)                                                                                                       \
    X(NONE, "") X(EQ, "eq") X(NE, "ne") X(LT, "lt") X(LE, "le") X(GT, "gt") X(GE, "ge") X(LO, "lo") X(LS, "ls")        \
    X(HI, "hi") X(HS, "hs") X(EQU, "equ") X(NEU, "neu") X(LTU, "ltu") X(LEU, "leu") X(GTU, "gtu") X(GEU, "geu")        \
    X(NUM, "num") X(NAN, "nan") X(WIDE, "wide") X(AND, "and") X(OR, "or") X(XOR, "xor") X(CAS, "cas")                  \
    X(EXCH, "exch") X(ADD, "add") X(INC, "inc") X(DEC, "dec") X(MIN, "min") X(MAX, "max") X(UP, "up")                  \
    X(DOWN, "down") X(BFLY, "bfly") X(IDX, "idx") X(ALL, "all") X(ANY, "any") X(UNI, "uni") X(BALLOT, "ballot")        \
    X(POPC, "popc") X(ARRIVE, "arrive") X(LEFT, "l") X(RIGHT, "r") X(FINITE, "finite") X(INFINITE, "infinite")         \
    X(NUMBER, "number") X(NOTANUMBER, "notanumber") X(NORMAL, "normal") X(SUBNORMAL, "subnormal")                      \
    X(SHIFTAMT, "shiftamt") X(TO, "to")
// clang-format on

#define AS_MODE(id, ...) MODE_##id,
typedef enum { MODES(AS_MODE) MODE_COUNT } Mode;
#undef AS_MODE

typedef enum { ROUND_DEFAULT, ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* Modifiers that combine. */
#define MODIFIERS(X)                                                                                                   \
    X(FTZ, "ftz")                                                                                                      \
    X(SAT, "sat")                                                                                                      \
    X(APPROX, "approx")                                                                                                \
    X(INTEGRAL, "integral") /* the rounding is to a whole number */                                                    \
    X(CLAMP, "clamp")                                                                                                  \
    X(KEEP_NAN, "NaN")                                                                                                 \
    X(VOLATILE, "volatile")                                                                                            \
    X(ATOMIC, "atomic") /* a load or store that is `.relaxed` or stronger */                                           \
    X(ACQUIRE, "acquire")                                                                                              \
    X(RELEASE, "release")                                                                                              \
    X(BLOCK_SCOPE, "cta")                                                                                              \
    X(SYSTEM_SCOPE, "sys")                                                                                             \
    X(GUARDED, "guarded")   /* an access with one more source: a predicate that is false in lanes that must skip it */ \
    X(POLLS, "polls")       /* a load that a waiting loop repeats */                                                   \
    X(WAVE, "wave")         /* a collective over a wavefront of 64 lanes; see ir/waves.h */                            \
    X(TILE, "tile")         /* a barrier for each run of as many threads as its count, whatever its number */          \
    X(ASYNC, "async")       /* the load or the store of a cp.async, which ends only at its wait */                     \
    X(MBARRIER, "mbarrier") /* a store starts it, an atomic arrives, and a load tests the phase */                     \
    X(UNIT, "unit")         /* of a site: the runtime makes the access; see ir/units.h */                              \
    X(EXIT, "exit")         /* a return that ends the thread, not only its function */

#define AS_BIT(id, ...) MOD_BIT_##id,
#define AS_MODIFIER(id, ...) MOD_##id = 1 << MOD_BIT_##id,
enum { MODIFIERS(AS_BIT) };
enum { MODIFIERS(AS_MODIFIER) };
#undef AS_BIT
#undef AS_MODIFIER

/* What an OP_OPAQUE may do. It is PTX that the IR has no operation for, and the parser decides this once. Its text is
 * all of it but the semicolon, with #N for its Nth operand, counting the results first. The bits of its `index` say
 * which of its sources stand in brackets. It has types only if it computes 16-bit floats. */
typedef enum {
    EFFECT_READS = 1, /* where its addresses point */
    EFFECT_WRITES = 2,
    EFFECT_ANYWHERE = 4, /* by a descriptor or a handle, so not only there */
    EFFECT_ORDERS = 8,   /* the accesses of several threads */
    EFFECT_JOINS_WARP = 16,
    EFFECT_CONVERGENT = 32, /* threads must reach one and the same copy of it */
    EFFECT_SYNCS_GRID = 64,
    EFFECT_ONLY_COMPUTES = 128,
    EFFECTS_ON_MEMORY = EFFECT_READS | EFFECT_WRITES | EFFECT_ORDERS,
} Effect;

/* An mbarrier holds the arrivals still due, then from bit 32 those of a whole phase, and the phase in its top bit. */
enum { MBARRIER_COUNT_BITS = 20 };

enum { SPACE_GLOBAL = 1, SPACE_SHARED = 2, SPACE_LOCAL = 4, SPACE_CONST = 8, SPACE_PARAM = 16 };

// clang-format off
#define SPECIALS(X)                                                                                                    \
    X(TID_X, "%tid.x") X(TID_Y, "%tid.y") X(TID_Z, "%tid.z") X(NTID_X, "%ntid.x") X(NTID_Y, "%ntid.y")                 \
    X(NTID_Z, "%ntid.z") X(CTAID_X, "%ctaid.x") X(CTAID_Y, "%ctaid.y") X(CTAID_Z, "%ctaid.z")                          \
    X(NCTAID_X, "%nctaid.x") X(NCTAID_Y, "%nctaid.y") X(NCTAID_Z, "%nctaid.z") X(LANEID, "%laneid")                    \
    X(WARPID, "%warpid") X(SMID, "%smid") X(NSMID, "%nsmid") X(DYNAMIC_SMEM, "%dynamic_smem_size")                     \
    X(LANEMASK_EQ, "%lanemask_eq") X(LANEMASK_LT, "%lanemask_lt") X(LANEMASK_LE, "%lanemask_le")                       \
    X(LANEMASK_GT, "%lanemask_gt") X(LANEMASK_GE, "%lanemask_ge")
// clang-format on

#define AS_SPECIAL(id, ...) SPECIAL_##id,
typedef enum { SPECIALS(AS_SPECIAL) SPECIAL_COUNT } Special;
#undef AS_SPECIAL

/* External functions that the runtime carries out. */
typedef enum {
    SERVICE_PRINTF,
    SERVICE_ASSERT,
    SERVICE_MALLOC,
    SERVICE_FREE,
    SERVICE_MARK,           /* for a debugger: see ir/gdb_abi.h */
    SERVICE_IS_COOPERATIVE, /* whether the launch may use a grid-wide barrier; the source says if it must */
    SERVICE_LAUNCH,         /* of a kernel, from a kernel */
    SERVICE_LAST_ERROR,     /* of such launches */
    SERVICE_REFUSE,         /* ends the run; the source names what is not supported */
    SERVICE_UNIT,           /* and all after it: see ir/units.h */
} Service;

typedef struct {
    const char *name; /* in C, for double; PTX calls it __nv_NAME or __nv_NAMEf */
    unsigned arity;
    const char *sleef; /* the accuracy in SLEEF's name for it, or NULL to call the C library for each lane */
} MathFunction;
extern const MathFunction math_functions[];
int math_function_find(const char *name, unsigned length); /* -1 if there is none */

/* Whether the text's first word, without its modifiers, is among the names, which spaces or commas separate. */
bool is_listed(const char *text, const char *names);
const char *mode_name(Mode mode);
const char *modifier_name(unsigned bit);
const char *space_name(unsigned space);
const char *special_name(Special special);
const char *type_name(Type type);
unsigned type_bits(Type type);
static inline unsigned type_bytes(Type type) { return type_bits(type) / 8; }
static inline bool type_is(Type type, unsigned set) { return set >> type & 1; }
static inline bool type_is_signed(Type type) { return type >= TY_S8 && type <= TY_S64; }
Type type_of_bits(unsigned bits); /* a predicate, or an untyped TY_B* */
uint64_t truncate_bits(uint64_t value, unsigned bits);
int64_t sign_extend(uint64_t value, unsigned bits);

#endif
