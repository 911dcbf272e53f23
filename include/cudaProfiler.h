/* cudaProfiler.h - its calls are in cuda.h. */
#include "cuda.h"
