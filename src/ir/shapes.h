/* shapes.h - how each value differs between the lanes of a warp.
 * A warp is cut into runs of lanes that share threadIdx.y and .z: one run of 32, or in a 16x16 block two of 16. */
#ifndef HEDDLE_IR_SHAPES_H
#define HEDDLE_IR_SHAPES_H

#include "ir/ir.h"

typedef enum {
    SHAPE_UNDECIDED,
    SHAPE_UNIFORM, /* the same in every lane */
    SHAPE_AFFINE,  /* in each run: a base of its own, plus the stride for each lane */
    /* Affine, plus a jump in the lanes on the far side of a 32-bit wrap. No allocation holds both sides, so as an
     * address it is affine in the lanes that use it. */
    SHAPE_HINTED,
    SHAPE_VARYING,
} ShapeKind;

enum { MAX_RUNS = 4, SHORTEST_RUN = WARP_SIZE / MAX_RUNS };
#define NO_BOUND UINT64_MAX

typedef struct {
    ShapeKind kind;
    int64_t stride;
    unsigned zero_bits; /* at the low end of each base */
    uint64_t bound;     /* no lane's value is greater */
    uint64_t jump;      /* if it is hinted */
} Shape;

typedef struct {
    Dim3 block;       /* an extent of 0 is not known until the launch */
    bool plain;       /* treat every value as varying */
    bool is_huge;     /* an index may really span 2^32 elements, so nothing is hinted, or the grid is unusually wide */
    bool spans_block; /* the warp stands for a whole block, so uniform means the same in all its threads */
    unsigned longest_run; /* 0: as long as the block's rows allow */
    unsigned lanes;       /* of one vector, if a warp runs in parts; then "warp" here means a part. Else 0 */
} WarpModel;

static inline unsigned warp_lanes(const WarpModel *model) { return model->lanes ? model->lanes : WARP_SIZE; }

/* In x: up to this many, a thread's index in the grid is a positive int. */
static inline uint32_t max_usual_blocks(Dim3 block) { return (INT32_MAX - 2 * WARP_SIZE) / MAX(block.x, 1) - 1; }
static inline bool is_any_shape(Dim3 block) { return !block.x; }
static inline uint64_t max_threads_of(Dim3 block) {
    return is_any_shape(block) ? MAX_BLOCK_THREADS : dim3_volume(block);
}

unsigned warp_run_length(const WarpModel *model);
static inline bool shape_has_bases(Shape shape) { return shape.kind != SHAPE_VARYING; }
static inline bool shape_has_vector(Shape shape) { return shape.kind >= SHAPE_HINTED; }

Shape shape_varying(void);
Shape shape_join(Shape a, Shape b);
Shape shape_of_operand(const Shape *registers, Operand operand);
/* The shape of an instruction's results, given those of the registers. */
Shape shape_of_results(const WarpModel *model, const Function *function, const Shape *registers, const Inst *inst);

#endif
