/* hip_scoped_atomics.h - the __hip_atomic builtins of AMD's compiler. */
#ifndef HEDDLE_DEVICE_HIP_SCOPED_ATOMICS_H
#define HEDDLE_DEVICE_HIP_SCOPED_ATOMICS_H

#include "scoped_atomics.h"

#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

namespace __heddle_scoped {

/* CUDA has no such functions for floating-point values, and HIP's have no scope. */
#define HEDDLE_SCOPED_EXTREME(name, function, Real)                                                                    \
    HEDDLE_YIELDING HEDDLE_DEVICE Real name(Real *address, Real value, int order, int scope) {                         \
        HEDDLE_RELEASE(order);                                                                                         \
        Real old = function(address, value);                                                                           \
        HEDDLE_ACQUIRE(order);                                                                                         \
        return old;                                                                                                    \
    }
HEDDLE_SCOPED_EXTREME(__least, atomicMin, float)
HEDDLE_SCOPED_EXTREME(__least, atomicMin, double)
HEDDLE_SCOPED_EXTREME(__greatest, atomicMax, float)
HEDDLE_SCOPED_EXTREME(__greatest, atomicMax, double)

} // namespace __heddle_scoped

#define __hip_atomic_load(...) __heddle_scoped::__load(__VA_ARGS__)
#define __hip_atomic_store(...) __heddle_scoped::__store(__VA_ARGS__)
#define __hip_atomic_exchange(...) __heddle_scoped::__exchange(__VA_ARGS__)
#define __hip_atomic_compare_exchange_strong(...) __heddle_scoped::__compare_exchange(__VA_ARGS__)
#define __hip_atomic_compare_exchange_weak(...) __heddle_scoped::__compare_exchange(__VA_ARGS__)
#define __hip_atomic_fetch_add(...) __heddle_scoped::__add(__VA_ARGS__)
#define __hip_atomic_fetch_sub(...) __heddle_scoped::__sub(__VA_ARGS__)
#define __hip_atomic_fetch_and(...) __heddle_scoped::__bit_and(__VA_ARGS__)
#define __hip_atomic_fetch_or(...) __heddle_scoped::__bit_or(__VA_ARGS__)
#define __hip_atomic_fetch_xor(...) __heddle_scoped::__bit_xor(__VA_ARGS__)
#define __hip_atomic_fetch_min(...) __heddle_scoped::__least(__VA_ARGS__)
#define __hip_atomic_fetch_max(...) __heddle_scoped::__greatest(__VA_ARGS__)

#endif
