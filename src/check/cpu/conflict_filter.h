/* conflict_filter.h - notices, cheaply and in any order, whether two threads might have raced. It knows nothing of
 * fences or values: whatever it notices, races.c judges. */
#ifndef HEDDLE_CHECK_CPU_CONFLICT_FILTER_H
#define HEDDLE_CHECK_CPU_CONFLICT_FILTER_H

#include "check/cpu/shadow.h"

/* How one site touches one allocation, or shared memory. */
typedef struct {
    Allocation *allocation; /* NULL: shared memory */
    uint64_t base;
    uint8_t shift, width; /* the logarithms of the bytes in a granule, and of the granules in a lane's access */
    Touch touch;
    bool writes, has_block_scope;
    bool may_conflict;                  /* else it is only marked, for the footprint and for undoing it */
    struct SingleStores *single_stores; /* if they take the place of tiles */
} Toucher;

static inline uint64_t scramble(uint64_t key) { return key * 0x9e3779b97f4a7c15ULL; }

Toucher global_toucher(BlockChecker *b, const Site *site, Allocation *allocation);
Toucher shared_toucher(const Checker *c, const Site *site);

/* Both return false if threads met in shared memory. Those that meet in global memory go to note_conflict, perhaps
 * later. The first is for `count` threads at consecutive addresses. */
bool filter_run(BlockChecker *b, const Toucher *toucher, uint64_t address, uint32_t thread, uint32_t count);
bool filter_lanes(BlockChecker *b, const Toucher *toucher, const uint64_t *addresses, uint32_t warp, uint32_t lanes);
bool filter_spans(BlockChecker *b, const Toucher *toucher, const Access *a, uint32_t lanes);

void conflict_filter_access(BlockChecker *b, const Access *a, Allocation *allocation, uint32_t lanes);
void conflict_filter_between_blocks(Checker *c, WorkerChecker *worker);
void conflict_filter_flush(Checker *c, WorkerChecker *worker);
void conflict_filter_free(struct ConflictFilter *filter);
struct Tile *shared_tiles_new(const Checker *c);

#endif
