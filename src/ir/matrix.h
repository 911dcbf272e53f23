/* matrix.h - what the index of OP_MATRIX says. A fragment is an 8x8 or 8xK tile of a matrix, spread over a warp's
 * registers: four neighbouring lanes share a row. The results carry no taint from the sources, since a matrix is
 * often padded with rows that nobody wrote and nobody keeps. */
#ifndef HEDDLE_IR_MATRIX_H
#define HEDDLE_IR_MATRIX_H

#include <stdint.h>

typedef enum {
    /* A times B, in PTX's layouts for mma. There are two results for each 8 rows; the sources are A's, then B's. */
    MATRIX_PRODUCT,
    MATRIX_FROM_ROWS, /* lane 8m + r has row r of matrix m in four sources; result m is that matrix's fragment */
    MATRIX_TO_ROWS,   /* the reverse */
    MATRIX_TRANSPOSE, /* of one fragment of 16-bit elements */
    MATRIX_FETCH,     /* tile `a` of the product that the runtime has just made; see ir/units.h */
} MatrixAction;

// clang-format off
#define MATRIX_FORMATS(X) /* id, spelling, bits */                                                                     \
    X(F16, "f16", 16) X(BF16, "bf16", 16) X(TF32, "tf32", 32) X(F64, "f64", 64) X(E4M3, "e4m3", 8) X(E5M2, "e5m2", 8)  \
    X(S8, "s8", 8) X(U8, "u8", 8) X(S4, "s4", 4) X(U4, "u4", 4)
// clang-format on

#define AS_FORMAT(id, ...) FORMAT_##id,
typedef enum { MATRIX_FORMATS(AS_FORMAT) FORMAT_COUNT } MatrixFormat;
#undef AS_FORMAT

typedef union {
    uint32_t index;
    struct {
        uint8_t action;
        uint8_t a, b;       /* the formats of a product's factors */
        uint8_t transposes; /* on the way from or to rows */
    };
} MatrixOperation;

static inline unsigned matrix_format_bits(MatrixFormat format) {
#define AS_BITS(id, spelling, bits) bits,
    static const uint8_t table[] = {MATRIX_FORMATS(AS_BITS)};
#undef AS_BITS
    return table[format];
}

#endif
