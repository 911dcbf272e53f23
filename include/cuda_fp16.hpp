/* cuda_fp16.hpp - NVIDIA keeps the definitions here, and CUTLASS includes it. */
#include "cuda_fp16.h"
