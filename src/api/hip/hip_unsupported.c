/* hip_unsupported.c - the documented calls of HIP that heddle lacks. */
#include "api/cuda/lacking.h"
#include "api/hip/hip.h"

#define AS_REFUSAL(name)                                                                                               \
    LACKING(hip##name) {                                                                                               \
        hip_begin("hip" #name);                                                                                        \
        return (int)hip_status(heddle_lacks(OTHER));                                                                   \
    }

HEDDLE_LACKING_IN_BOTH(AS_REFUSAL)
HEDDLE_LACKING_IN_HIP(AS_REFUSAL)
