/* operand.h - a vector or a matrix that a call to a library uses, or a tensor of PyTorch's operators. */
#ifndef HEDDLE_CORE_OPERAND_H
#define HEDDLE_CORE_OPERAND_H

#include "base/strided_set.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OPERAND_READ = 1,
    OPERAND_WRITTEN = 2,
    OPERAND_UPDATED = OPERAND_READ | OPERAND_WRITTEN,
    OPERAND_MOVED = 4, /* with OPERAND_READ: only copied, so it need not have been written */
} OperandUse;

typedef enum { PART_ALL, PART_UPPER, PART_LOWER } OperandPart;

/* `runs` stretches of `run_length` adjacent elements, `stride` elements apart. A column is a run; so is each element of
 * a vector with an increment. */
typedef struct {
    const char *name, *stride_name; /* of the parameters, as the library's manual has them */
    const void *address;
    uint32_t element_size;
    uint64_t run_length, runs, stride;
    OperandPart part;
    bool skips_diagonal;
    OperandUse use;
    int64_t batch; /* counted from 1; 0 outside a batch */
    /* Any other shape is one run. These are the bytes of it that are used, and those that a write leaves unwritten. */
    const StridedSet *elements, *unwritten;
    bool is_tensor;
} LibraryOperand;

/* An element of an operand that holds indices, such as a sparse matrix's columns, and the range that it is not in. */
typedef struct {
    const char *name;
    const void *address; /* of the operand */
    int64_t position, value, least, most;
} BadIndex;

typedef enum { OPERAND_SOUND, OPERAND_UNTRACKED, OPERAND_FREED, OPERAND_OVERRUN, OPERAND_MISALIGNED } OperandFault;

/* From its first byte to the end of its last; UINT64_MAX if that does not fit. */
static inline uint64_t operand_span(const LibraryOperand *operand) {
    uint64_t span;
    bool overflows = __builtin_mul_overflow(operand->runs - 1, operand->stride, &span) ||
                     __builtin_add_overflow(span, operand->run_length, &span) ||
                     __builtin_mul_overflow(span, operand->element_size, &span);
    return overflows ? UINT64_MAX : span;
}

#endif
