/* cuda_bf16.hpp - NVIDIA keeps the definitions here, and CUTLASS includes it. */
#include "cuda_bf16.h"
