/* vectorised.h - marks a function whose loops over threads are worth compiling for each width of vector. */
#ifndef HEDDLE_BASE_VECTORISED_H
#define HEDDLE_BASE_VECTORISED_H

#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#define FUSING __attribute__((target_clones("avx512f", "fma", "default"))) /* for sums of exact products */
#else
#define VECTORISED
#define FUSING
#endif

#endif
