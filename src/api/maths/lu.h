/* lu.h - the LU factorisation without pivots, which cuBLAS and cuSOLVER have and LAPACK does not. */
#ifndef HEDDLE_SRC_API_MATHS_LU_H
#define HEDDLE_SRC_API_MATHS_LU_H

#include "api/maths/elements.h"

/* In place, by columns. Returns the place of the first zero on the diagonal, counted from 1, or 0. */
int lu_without_pivots(cudaDataType type, void *matrix, int64_t rows, int64_t columns, int64_t ld);

#endif
