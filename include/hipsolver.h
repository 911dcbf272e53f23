/* hipsolver.h - where hipSOLVER was before ROCm 5.2. */
#include "hipsolver/hipsolver.h"
