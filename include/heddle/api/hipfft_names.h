/* hipfft_names.h - the names of hipFFT that stand for cuFFT's as they are. */
#ifndef HEDDLE_API_HIPFFT_NAMES_H
#define HEDDLE_API_HIPFFT_NAMES_H

typedef cufftHandle hipfftHandle;
typedef cufftReal hipfftReal;
typedef cufftDoubleReal hipfftDoubleReal;
typedef cufftComplex hipfftComplex;
typedef cufftDoubleComplex hipfftDoubleComplex;

#define HIPFFT_FORWARD CUFFT_FORWARD
#define HIPFFT_SUCCESS CUFFT_SUCCESS
#define HIPFFT_INVALID_PLAN CUFFT_INVALID_PLAN
#define HIPFFT_ALLOC_FAILED CUFFT_ALLOC_FAILED
#define HIPFFT_INVALID_TYPE CUFFT_INVALID_TYPE
#define HIPFFT_INVALID_VALUE CUFFT_INVALID_VALUE
#define HIPFFT_INTERNAL_ERROR CUFFT_INTERNAL_ERROR
#define HIPFFT_EXEC_FAILED CUFFT_EXEC_FAILED
#define HIPFFT_SETUP_FAILED CUFFT_SETUP_FAILED
#define HIPFFT_INVALID_SIZE CUFFT_INVALID_SIZE
#define HIPFFT_UNALIGNED_DATA CUFFT_UNALIGNED_DATA
#define HIPFFT_INVALID_DEVICE CUFFT_INVALID_DEVICE
#define HIPFFT_NO_WORKSPACE CUFFT_NO_WORKSPACE
#define HIPFFT_NOT_IMPLEMENTED CUFFT_NOT_IMPLEMENTED
#define HIPFFT_NOT_SUPPORTED CUFFT_NOT_SUPPORTED
#define HIPFFT_C2C CUFFT_C2C
#define HIPFFT_R2C CUFFT_R2C
#define HIPFFT_C2R CUFFT_C2R
#define HIPFFT_Z2Z CUFFT_Z2Z
#define HIPFFT_D2Z CUFFT_D2Z
#define HIPFFT_Z2D CUFFT_Z2D

#define hipfftPlan1d cufftPlan1d
#define hipfftMakePlan1d cufftMakePlan1d
#define hipfftGetSize1d cufftGetSize1d
#define hipfftEstimate1d cufftEstimate1d
#define hipfftPlan2d cufftPlan2d
#define hipfftMakePlan2d cufftMakePlan2d
#define hipfftGetSize2d cufftGetSize2d
#define hipfftEstimate2d cufftEstimate2d
#define hipfftPlan3d cufftPlan3d
#define hipfftMakePlan3d cufftMakePlan3d
#define hipfftGetSize3d cufftGetSize3d
#define hipfftEstimate3d cufftEstimate3d
#define hipfftPlanMany cufftPlanMany
#define hipfftMakePlanMany cufftMakePlanMany
#define hipfftGetSizeMany cufftGetSizeMany
#define hipfftEstimateMany cufftEstimateMany
#define hipfftMakePlanMany64 cufftMakePlanMany64
#define hipfftGetSizeMany64 cufftGetSizeMany64
#define hipfftCreate cufftCreate
#define hipfftDestroy cufftDestroy
#define hipfftGetSize cufftGetSize
#define hipfftSetStream cufftSetStream
#define hipfftSetWorkArea cufftSetWorkArea
#define hipfftSetAutoAllocation cufftSetAutoAllocation
#define hipfftGetVersion cufftGetVersion
#define hipfftGetProperty cufftGetProperty
#define hipfftExecC2C cufftExecC2C
#define hipfftExecR2C cufftExecR2C
#define hipfftExecC2R cufftExecC2R
#define hipfftExecZ2Z cufftExecZ2Z
#define hipfftExecD2Z cufftExecD2Z
#define hipfftExecZ2D cufftExecZ2D
#define hipfftXtMakePlanMany cufftXtMakePlanMany
#define hipfftXtGetSizeMany cufftXtGetSizeMany
#define hipfftXtExec cufftXtExec

#endif
