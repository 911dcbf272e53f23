/* hipfft.h - where hipFFT was before ROCm 5.2. */
#include "hipfft/hipfft.h"
