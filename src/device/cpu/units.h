/* units.h - carries out the operations of ir/units.h. Each happens at once; only the checks take it to last. */
#ifndef HEDDLE_DEVICE_CPU_UNITS_H
#define HEDDLE_DEVICE_CPU_UNITS_H

#include "check/cpu/cluster.h"
#include "device/cpu/run.h"

/* Blocks that start together, on one worker. Without clusters, each block of a kernel that uses units is one. */
typedef struct Cluster {
    uint64_t serial, events; /* of its run; how many phases of its barriers have ended */
    uint32_t size, running;
    Resident *members[MAX_CLUSTER_BLOCKS];           /* NULL once it has finished */
    uint32_t arrived[MAX_CLUSTER_BLOCKS][MAX_WARPS]; /* at its barrier */
    uint8_t *views;                                  /* see clusters.c */
    uint32_t view_count;
} Cluster;

typedef struct {
    Resident *r;
    UnitOperation operation;
    uint32_t warp, site;
    uint32_t accesses; /* the first of their sites */
    const LaneValues *operands;
} UnitCall;

/* units.c */
void perform_unit(Resident *r, uint32_t warp, uint32_t site, uint32_t mask, uint32_t accesses);
_Noreturn void unit_fail(const UnitCall *call, uint32_t lanes, const char *why);
/* Checks an access of these lanes, all at one address. NULL if it is not to be made. */
uint8_t *unit_access(const UnitCall *call, unsigned which, uint32_t lanes, uint64_t address, uint64_t start,
                     uint32_t bytes);
/* Checks a lane's accesses to pieces of shared memory together, as far as they are sound. Returns how many of the first
 * ones may be made, at their `places` from the block's own memory. The rest need unit_access. */
uint32_t unit_clear_pieces(const UnitCall *call, unsigned which, uint32_t lane, uint64_t start, const uint32_t *places,
                           uint32_t count);

/* clusters.c */
bool runs_in_clusters(const CpuKernel *kernel, const Launch *launch);
Dim3 cluster_extent(const CpuKernel *kernel, const Launch *launch);
Cluster *cluster_start(Worker *worker, uint64_t first); /* `first` counts blocks, cluster by cluster */
/* After a turn of the block. Returns whether the cluster's barrier has opened. */
bool cluster_settle(Resident *r, bool has_finished);
uint64_t cluster_register(const Resident *r, ClusterRegister which, uint32_t axis);
uint64_t cluster_address(const Resident *r, uint64_t address, uint32_t rank);

/* mbarriers.c: for lanes with the same mbarrier */
void mbarrier_init(const UnitCall *call, uint32_t lanes);
void mbarrier_update(const UnitCall *call, uint32_t lanes, uint64_t *results);
void mbarrier_test(const UnitCall *call, uint32_t lanes, uint64_t *results);
void mbarrier_complete(const UnitCall *call, uint32_t lane, uint64_t barrier, uint32_t bytes, Ordering ordering);

/* bulk_copies.c */
void copy_in_bulk(const UnitCall *call, uint32_t lane);
void copy_tensor(const UnitCall *call, uint32_t lane);
void store_asynchronously(const UnitCall *call, uint32_t lane);

/* reductions.c: atomically for each element */
void reduce_into(uint8_t *target, const uint8_t *terms, uint32_t bytes, Mode mode, Type type);

/* warpgroup.c */
void multiply_in_warpgroup(const UnitCall *call, uint32_t mask, uint64_t *flights);

#endif
