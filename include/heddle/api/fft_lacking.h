/* fft_lacking.h - the functions of cuFFT that heddle lacks. A program can be built with one; calling it ends the run.
 */
#ifndef HEDDLE_API_FFT_LACKING_H
#define HEDDLE_API_FFT_LACKING_H

/* clang-format off */
#define HEDDLE_FFT_LACKING(X) \
    X(GetPlanPropertyInt64) X(ResetPlanProperty) X(SetPlanPropertyInt64) X(XtClearCallback) \
    X(XtExecDescriptor) X(XtExecDescriptorC2C) X(XtExecDescriptorC2R) X(XtExecDescriptorD2Z) \
    X(XtExecDescriptorR2C) X(XtExecDescriptorZ2D) X(XtExecDescriptorZ2Z) X(XtFree) X(XtMalloc) X(XtMemcpy) \
    X(XtQueryPlan) X(XtSetCallback) X(XtSetCallbackSharedSize) X(XtSetGPUs) X(XtSetJITCallback) \
    X(XtSetWorkArea) X(XtSetWorkAreaPolicy)
/* clang-format on */

#endif
