/* cufft.h - cuFFT's plans and transforms. */
#ifndef HEDDLE_CUFFT_H
#define HEDDLE_CUFFT_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#define _CUFFT_H_ /* NVIDIA's samples test for it */

#include "cuda_runtime_api.h"
#include "heddle/api/fft_lacking.h"
#include "heddle/api/fft_types.h"
#include "library_types.h"

#define CUFFT_VER_MAJOR 11
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION (CUFFT_VER_MAJOR * 1000 + CUFFT_VER_MINOR * 100 + CUFFT_VER_PATCH)

#define HEDDLE_FFT(name) HEDDLE_API cufftResult cufft##name

#define HEDDLE_FFT_1d int nx, cufftType type, int batch
#define HEDDLE_FFT_2d int nx, int ny, cufftType type
#define HEDDLE_FFT_3d int nx, int ny, int nz, cufftType type
#define HEDDLE_FFT_MANY(Size)                                                                                          \
    int rank, Size *n, Size *inembed, Size istride, Size idist, Size *onembed, Size ostride, Size odist,               \
        cufftType type, Size batch
#define HEDDLE_FFT_Many HEDDLE_FFT_MANY(int)
#define HEDDLE_FFT_PLANS(shape)                                                                                        \
    HEDDLE_FFT(Plan##shape)(cufftHandle * plan, HEDDLE_FFT_##shape);                                                   \
    HEDDLE_FFT(MakePlan##shape)(cufftHandle plan, HEDDLE_FFT_##shape, size_t *workSize);                               \
    HEDDLE_FFT(GetSize##shape)(cufftHandle plan, HEDDLE_FFT_##shape, size_t *workSize);                                \
    HEDDLE_FFT(Estimate##shape)(HEDDLE_FFT_##shape, size_t *workSize)

HEDDLE_FFT_PLANS(1d);
HEDDLE_FFT_PLANS(2d);
HEDDLE_FFT_PLANS(3d);
HEDDLE_FFT_PLANS(Many);
HEDDLE_FFT(MakePlanMany64)(cufftHandle plan, HEDDLE_FFT_MANY(long long), size_t *workSize);
HEDDLE_FFT(GetSizeMany64)(cufftHandle plan, HEDDLE_FFT_MANY(long long), size_t *workSize);

HEDDLE_FFT(Create)(cufftHandle *plan);
HEDDLE_FFT(Destroy)(cufftHandle plan);
HEDDLE_FFT(GetSize)(cufftHandle plan, size_t *workSize);
HEDDLE_FFT(SetStream)(cufftHandle plan, cudaStream_t stream);
HEDDLE_FFT(SetWorkArea)(cufftHandle plan, void *workArea);
HEDDLE_FFT(SetAutoAllocation)(cufftHandle plan, int autoAllocate);
HEDDLE_FFT(GetVersion)(int *version);
HEDDLE_FFT(GetProperty)(libraryPropertyType type, int *value);

HEDDLE_FFT(ExecC2C)(cufftHandle plan, cufftComplex *idata, cufftComplex *odata, int direction);
HEDDLE_FFT(ExecR2C)(cufftHandle plan, cufftReal *idata, cufftComplex *odata);
HEDDLE_FFT(ExecC2R)(cufftHandle plan, cufftComplex *idata, cufftReal *odata);
HEDDLE_FFT(ExecZ2Z)(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata, int direction);
HEDDLE_FFT(ExecD2Z)(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata);
HEDDLE_FFT(ExecZ2D)(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata);

#define HEDDLE_FFT_LACKS(name) HEDDLE_FFT(name)(HEDDLE_UNREAD);
HEDDLE_FFT_LACKING(HEDDLE_FFT_LACKS)

#endif
