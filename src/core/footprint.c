#include "core/launch.h"

#define SETS_OF(footprint)                                                                                             \
    {&(footprint)->read,      &(footprint)->written,    &(footprint)->updated,       &(footprint)->polled,             \
     &(footprint)->signalled, &(footprint)->maybe_read, &(footprint)->maybe_written, &(footprint)->maybe_updated}

void footprint_unite(Footprint *footprint, const Footprint *more) {
    StridedSet *sets[] = SETS_OF(footprint);
    const StridedSet *added[] = SETS_OF(more);
    for (size_t i = 0; i < COUNT_OF(sets); i++) strided_set_unite(sets[i], added[i]);
    footprint->may_read |= more->may_read;
    footprint->may_write |= more->may_write;
}

void footprint_free(Footprint *footprint) {
    StridedSet *sets[] = SETS_OF(footprint);
    for (size_t i = 0; i < COUNT_OF(sets); i++) strided_set_free(sets[i]);
}
