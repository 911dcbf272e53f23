/* fourier.h - the forward discrete Fourier transform of any length, in double precision and O(n log n). */
#ifndef HEDDLE_SRC_API_FFT_FOURIER_H
#define HEDDLE_SRC_API_FFT_FOURIER_H

#include "api/maths/elements.h"

typedef struct Fourier {
    int64_t length;
    Number *roots; /* of unity; for Bluestein's algorithm, the chirp */
    /* Only for Bluestein's: the longer transform that convolves, and the spectrum that it convolves with. */
    struct Fourier *longer;
    Number *filter;
} Fourier;

Fourier *fourier_new(int64_t length);
void fourier_free(Fourier *fourier); /* accepts NULL */
/* Transforms `count` interleaved sequences in place. `scratch` is as large as `data`. For a call's work. */
void fourier_run(const Fourier *fourier, Number *data, Number *scratch, int64_t count);

#endif
