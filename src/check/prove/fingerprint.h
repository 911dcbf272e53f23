/* fingerprint.h - tells whether a buffer that was written still holds the same bytes, as after a second upload of one
 * input, or after a kernel has filled its scratch space again. */
#ifndef HEDDLE_CHECK_PROVE_FINGERPRINT_H
#define HEDDLE_CHECK_PROVE_FINGERPRINT_H

#include "core/allocation.h"

typedef struct {
    uint64_t low, high;
} Fingerprint;

typedef Fingerprint Hasher(const Allocation *allocation, unsigned workers);

static inline bool fingerprint_is_known(Fingerprint a) { return a.low | a.high; }

static inline bool fingerprints_match(Fingerprint a, Fingerprint b) {
    return fingerprint_is_known(a) && a.low == b.low && a.high == b.high;
}

#endif
