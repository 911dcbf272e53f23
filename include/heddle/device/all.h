/* all.h - the kernel language's library, for clang. The back end supplies vprintf, __assertfail, malloc, free and the
 * __nv_ functions in math.h; everything else is written here over PTX instructions. */
#ifndef HEDDLE_DEVICE_ALL_H
#define HEDDLE_DEVICE_ALL_H

#ifdef HEDDLE_BARE
#include "bare.h"
#else
/* These come before <cmath>, whose constexpr overloads would otherwise claim the device too. */
#include <__clang_cuda_math_forward_declares.h>

/* nvcc includes these, and <math.h>, for every program. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* <math.h> may bring <new>, which defines the device's operator new over this malloc. */
#include "library.h"

#include <math.h>
#include <new>
#endif

#include "../../vector_types.h"

#include "atomics.h"
#include "clusters.h"
#include "conversions.h"
#include "floats.h"
#include "integers.h"
#include "math.h"
#include "simd.h"
#include "special_functions.h"
#include "threads.h"

#include "nv_atomics.h"

#if HEDDLE_WARP_SIZE == 64
#include "waves.h"
#else
#include "warp.h"
#endif

#define HEDDLE_MASKLESS(name) __##name
#define HEDDLE_BALLOT __heddle_mask
#include "maskless.h"

#ifdef HEDDLE_BARE
#include "bare_math.h"
#else
/* The overloads for integers, the `std::` names, and the arithmetic of std::complex, which may call the four
 * functions between. */
#include <__clang_cuda_cmath.h>
HEDDLE_DEVICE double __nv_logb(double x) { return logb(x); }
HEDDLE_DEVICE float __nv_logbf(float x) { return logbf(x); }
HEDDLE_DEVICE double __nv_scalbn(double x, int n) { return scalbn(x, n); }
HEDDLE_DEVICE float __nv_scalbnf(float x, int n) { return scalbnf(x, n); }
#include <__clang_cuda_complex_builtins.h>
#undef __DEVICE__
#endif

#endif
