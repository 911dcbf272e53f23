/* nvrtc.h - compiling CUDA at run time. To heddle a cubin and LTO IR are PTX text too. */
#ifndef HEDDLE_NVRTC_H
#define HEDDLE_NVRTC_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "heddle/api/rtc.h"

#include <stdlib.h>

HEDDLE_RTC_API(nvrtc, NVRTC);
HEDDLE_API nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *bytes);
HEDDLE_API nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx);
HEDDLE_API nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes);
HEDDLE_API nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin);
HEDDLE_API nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *bytes);
HEDDLE_API nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char *ir);
HEDDLE_API nvrtcResult nvrtcGetNumSupportedArchs(int *count);
HEDDLE_API nvrtcResult nvrtcGetSupportedArchs(int *architectures);

#endif
