/* hipfft.h - hipFFT, as other names for cuFFT: NVIDIA's on a GPU, else heddle's. So it is compatible in source only. */
#ifndef HEDDLE_HIPFFT_H
#define HEDDLE_HIPFFT_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "../hip/hip_complex.h"
#include "../hip/hip_runtime_api.h"
#include "../hip/library_types.h"

#include <cufftXt.h>

#include "../heddle/api/hipfft_names.h"

#ifdef HEDDLE_FFT_LACKING
#define HEDDLE_HIPFFT_LACKS(name) HEDDLE_API cufftResult hipfft##name(HEDDLE_UNREAD) __asm__("cufft" #name);
HEDDLE_FFT_LACKING(HEDDLE_HIPFFT_LACKS)
#endif

typedef cufftResult hipfftResult, hipfftResult_t;
typedef cufftType hipfftType, hipfftType_t;

#define HIPFFT_BACKWARD CUFFT_INVERSE

/* cuFFT never gives these. */
#define HIPFFT_INCOMPLETE_PARAMETER_LIST ((hipfftResult)10)
#define HIPFFT_PARSE_ERROR ((hipfftResult)12)

#endif
