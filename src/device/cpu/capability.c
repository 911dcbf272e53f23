#include "device/cpu/capability.h"

#include "base/memory.h"
#include "core/cpu_model.h"

#include <stdatomic.h>

/* From the table of compute capabilities in CUDA's programming guide. */
static const Capability capabilities[] = {
    {80, THREADS_PER_PROCESSOR, BLOCKS_PER_PROCESSOR, SHARED_PER_PROCESSOR, 2},
    {86, 1536, 16, 100 << 10, 64},
    {87, 1536, 16, 164 << 10, 64},
    {89, 1536, 24, 100 << 10, 64},
    {90, 2048, 32, 228 << 10, 2},
};
static atomic_size_t presented;

void capability_raise(int number) {
    for (size_t i = presented; i < COUNT_OF(capabilities) && capabilities[i].number <= number; i++) presented = i;
}

const Capability *capability_presented(void) { return &capabilities[presented]; }
