/* units.h - what a kernel for sm_90 asks of the units beside its cores: mbarriers, the copy engine, a warpgroup's
 * tensor cores and its cluster. Each operation is a service, with operands of 64 bits and generic addresses. */
#ifndef HEDDLE_IR_UNITS_H
#define HEDDLE_IR_UNITS_H

#include "ir/ir.h"

/* The columns are the space that it copies from; the space, the kind and the size of its accesses to a target; and
 * whether it uses an mbarrier.
 *
 * A bulk copy takes its target, source, size, mbarrier and CopyForm. A tensor copy takes the shared address with the
 * mbarrier's above it, the map, and five coordinates and a CopyForm, two to an operand. A store takes its target,
 * value, mbarrier and CopyForm. */
#define UNIT_OPERATIONS(X)                                                                                             \
    X(CLUSTER_REGISTER, 0, 0, OTHER, 0, false) /* a ClusterRegister, an axis */                                        \
    X(MAP_ADDRESS, 0, 0, OTHER, 0, false)      /* an address, a rank */                                                \
    X(RANK_OF_ADDRESS, 0, 0, OTHER, 0, false)                                                                          \
    X(CLUSTER_ARRIVE, 0, 0, OTHER, 0, false) /* an Ordering */                                                         \
    X(CLUSTER_TEST, 0, 0, OTHER, 0, false)                                                                             \
    X(BARRIER_INIT, 0, SPACE_SHARED, STORE, 8, false) /* an mbarrier, its count */                                     \
    X(BARRIER_UPDATE, 0, 0, OTHER, 0, true)           /* an mbarrier, arrivals, more bytes, drops, an Ordering */      \
    X(BARRIER_TEST, 0, 0, OTHER, 0, true)             /* an mbarrier, a parity, an Ordering */                         \
    X(BARRIER_TIE, 0, 0, OTHER, 0, false)             /* its phase covers the thread's cp.async so far */              \
    X(BULK_LOAD, SPACE_GLOBAL, SPACE_SHARED, STORE, 16, true)                                                          \
    X(BULK_STORE, SPACE_SHARED, SPACE_GLOBAL, STORE, 16, false)                                                        \
    X(BULK_REDUCE, SPACE_SHARED, SPACE_GLOBAL, ATOMIC, 16, false)                                                      \
    X(BULK_SEND, SPACE_SHARED, SPACE_SHARED, STORE, 16, true)                                                          \
    X(BULK_SEND_REDUCE, SPACE_SHARED, SPACE_SHARED, ATOMIC, 16, true)                                                  \
    X(TENSOR_LOAD, SPACE_GLOBAL, SPACE_SHARED, STORE, 16, true)                                                        \
    X(TENSOR_STORE, SPACE_SHARED, SPACE_GLOBAL, STORE, 16, false)                                                      \
    X(TENSOR_REDUCE, SPACE_SHARED, SPACE_GLOBAL, ATOMIC, 16, false)                                                    \
    X(STORE_WORD, 0, SPACE_SHARED, STORE, 4, true)                                                                     \
    X(STORE_DOUBLE, 0, SPACE_SHARED, STORE, 8, true)                                                                   \
    X(REDUCE_WORD, 0, SPACE_SHARED, ATOMIC, 4, true)                                                                   \
    X(REDUCE_DOUBLE, 0, SPACE_SHARED, ATOMIC, 8, true)                                                                 \
    X(PRODUCT, SPACE_SHARED, 0, OTHER, 0, false) /* a ProductForm, B's descriptor, and A's or its registers */         \
    X(COMMIT, 0, 0, OTHER, 0, false)             /* a GroupQueue */                                                    \
    X(WAIT, 0, 0, OTHER, 0, false)               /* a GroupQueue, the groups to leave, whether only for reads */       \
    X(FENCE, 0, 0, OTHER, 0, false)              /* FENCE_* bits */                                                    \
    X(GRID_WAIT, 0, 0, OTHER, 0, false)

#define AS_UNIT(id, ...) UNIT_##id,
typedef enum { UNIT_OPERATIONS(AS_UNIT) UNIT_NONE } UnitOperation;
#undef AS_UNIT

enum { UNIT_OPERANDS = 5, PIECE_BYTES = 16, WARPGROUP_WARPS = 4 };

/* The sites that describe an operation's accesses, from its instruction's on. */
enum { UNIT_SITE_BARRIER, UNIT_SITE_SOURCE, UNIT_SITE_TARGET, UNIT_SITE_MAP };

/* A thread counts its groups of each kind apart. */
typedef enum { QUEUE_COPIES, QUEUE_BULK_COPIES, QUEUE_PRODUCTS, QUEUE_COUNT } GroupQueue;

/* For which threads an arrival releases, or a wait acquires. */
typedef enum { ORDERING_RELAXED, ORDERING_BLOCK, ORDERING_CLUSTER } Ordering;

enum {
    FENCE_SHARED_PROXY = 1,
    FENCE_GLOBAL_PROXY = 2,
    FENCE_RELEASES_MAP = 4,
    FENCE_ACQUIRES_MAP = 8,
    FENCE_PRODUCTS = 16,
};

/* The `index` of a site that tells the checker what becomes of a wgmma's registers. See check/instrument/products.h. */
typedef enum { KEEPS_SUM, KEEPS_FACTOR, USES_SUM, CHANGES_FACTOR, CHANGES_FACTOR_AGAIN } RegisterEvent;

typedef enum {
    CLUSTER_ID,
    CLUSTER_COUNT,
    CLUSTER_BLOCK,
    CLUSTER_EXTENT,
    CLUSTER_RANK,
    CLUSTER_SIZE,
    CLUSTER_IS_EXPLICIT,
} ClusterRegister;

typedef union {
    uint32_t bits;
    struct {
        unsigned ranks : 16, multicasts : 1, dimensions : 3;
        unsigned mode : 7, type : 5; /* of a reduction */
    };
} CopyForm;

typedef union {
    uint32_t bits;
    struct {
        unsigned columns : 9, a : 4, b : 4; /* see MatrixFormat */
        unsigned transposes_a : 1, transposes_b : 1, negates : 1, has_a_in_registers : 1;
    };
} ProductForm;

/* A shared address has 0 from this bit up if it is the block's own, or else one more than the rank of its block. */
enum { RANK_SHIFT = 24, MAX_CLUSTER_BLOCKS = 16 };
static inline uint64_t rank_tag(uint64_t address) { return (address - SHARED_WINDOW) >> RANK_SHIFT; }
static inline uint32_t shared_offset(uint64_t address) { return (uint32_t)address % (1U << RANK_SHIFT); }

static inline UnitOperation unit_operation(Op op, uint32_t index) {
    return op == OP_SERVICE && index >= SERVICE_UNIT ? index - SERVICE_UNIT : UNIT_NONE;
}
static inline bool uses_unit(const Inst *inst) { return unit_operation(inst->op, inst->index) != UNIT_NONE; }
static inline bool tests_phase(const Inst *inst) {
    UnitOperation operation = unit_operation(inst->op, inst->index);
    return operation == UNIT_BARRIER_TEST || operation == UNIT_CLUSTER_TEST;
}

/* Gives the instruction its sites. */
void describe_unit_accesses(Module *module, Inst *inst);

#endif
