/* hipsparse.h - where hipSPARSE was before ROCm 5.2. */
#include "hipsparse/hipsparse.h"
