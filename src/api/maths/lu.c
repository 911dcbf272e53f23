#include "api/maths/lu.h"

int lu_without_pivots(cudaDataType type, void *matrix, int64_t rows, int64_t columns, int64_t ld) {
    int first_zero = 0;
    for (int64_t step = 0; step < rows && step < columns; step++) {
        Number pivot = element_load(type, matrix, step + (step * ld));
        if (pivot == 0 && !first_zero) first_zero = (int)step + 1;
        for (int64_t row = step + 1; row < rows && pivot != 0; row++) {
            int64_t below = row + (step * ld);
            element_store(type, matrix, below, element_load(type, matrix, below) / pivot);
            Number factor = element_load(type, matrix, below);
            for (int64_t start = (step + 1) * ld; start < columns * ld; start += ld)
                element_store(type, matrix, start + row,
                              element_load(type, matrix, start + row) -
                                  (factor * element_load(type, matrix, start + step)));
        }
    }
    return first_zero;
}
