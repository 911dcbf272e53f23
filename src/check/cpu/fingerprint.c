/* fingerprint.c - a sum of the hashes of a buffer's pieces, each seeded with its place, so that workers can share it.
 */
#include "check/cpu/precedent.h"

#include "base/memory.h"
#include "os/workers.h"

#include <stdatomic.h>
#include <xxhash.h>

typedef struct {
    const Allocation *allocation;
    _Atomic uint64_t next, low, high;
} Hashing;

static void hash_pieces(void *context, unsigned worker) {
    (void)worker;
    Hashing *h = context;
    uint64_t size = h->allocation->size;
    for (uint64_t at; (at = atomic_fetch_add(&h->next, MIN_BYTES_PER_WORKER)) < size;) {
        XXH128_hash_t hash =
            XXH3_128bits_withSeed(device_bytes(h->allocation->base + at), MIN(size - at, MIN_BYTES_PER_WORKER), at);
        h->low += hash.low64;
        h->high += hash.high64;
    }
}

Fingerprint fingerprint_of(const Allocation *allocation, unsigned workers) {
    Hashing h = {.allocation = allocation};
    workers_run(workers_available((unsigned)MIN(workers, allocation->size / MIN_BYTES_PER_WORKER + 1)), hash_pieces,
                &h);
    return (Fingerprint){h.low, h.high};
}
