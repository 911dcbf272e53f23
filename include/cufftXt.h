/* cufftXt.h - cuFFT's plans that take their types as arguments. Callbacks and several GPUs are refused when called. */
#ifndef HEDDLE_CUFFT_XT_H
#define HEDDLE_CUFFT_XT_H

#include "cufft.h"

#define HEDDLE_FFT_TYPED                                                                                               \
    cufftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist,                  \
        cudaDataType inputtype, long long *onembed, long long ostride, long long odist, cudaDataType outputtype,       \
        long long batch, size_t *workSize, cudaDataType executiontype

HEDDLE_FFT(XtMakePlanMany)(HEDDLE_FFT_TYPED);
HEDDLE_FFT(XtGetSizeMany)(HEDDLE_FFT_TYPED);
HEDDLE_FFT(XtExec)(cufftHandle plan, void *input, void *output, int direction);

typedef enum cufftXtCallbackType_t {
    CUFFT_CB_LD_COMPLEX,
    CUFFT_CB_LD_COMPLEX_DOUBLE,
    CUFFT_CB_LD_REAL,
    CUFFT_CB_LD_REAL_DOUBLE,
    CUFFT_CB_ST_COMPLEX,
    CUFFT_CB_ST_COMPLEX_DOUBLE,
    CUFFT_CB_ST_REAL,
    CUFFT_CB_ST_REAL_DOUBLE,
    CUFFT_CB_UNDEFINED
} cufftXtCallbackType;

#define HEDDLE_FFT_CALLBACKS(letter, T)                                                                                \
    typedef T (*cufftCallbackLoad##letter)(void *data, size_t offset, void *callerInfo, void *shared);                 \
    typedef void (*cufftCallbackStore##letter)(void *data, size_t offset, T element, void *callerInfo, void *shared)
HEDDLE_FFT_CALLBACKS(C, cufftComplex);
HEDDLE_FFT_CALLBACKS(Z, cufftDoubleComplex);
HEDDLE_FFT_CALLBACKS(R, cufftReal);
HEDDLE_FFT_CALLBACKS(D, cufftDoubleReal);

#endif
