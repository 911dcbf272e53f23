/* clusters.h - what sm_90 adds to the kernel language: a block's place in its cluster, the cluster's barrier and shared
 * memory, and dependent launches. */
#ifndef HEDDLE_DEVICE_CLUSTERS_H
#define HEDDLE_DEVICE_CLUSTERS_H

#include "../../vector_types.h"

#define HEDDLE_REGISTER(name, special)                                                                                 \
    HEDDLE_DEVICE unsigned name() {                                                                                    \
        unsigned value;                                                                                                \
        asm("mov.u32 %0, %%" special ";" : "=r"(value));                                                               \
        return value;                                                                                                  \
    }
#define HEDDLE_EXTENT(name, special)                                                                                   \
    HEDDLE_DEVICE dim3 name() {                                                                                        \
        unsigned x, y, z;                                                                                              \
        asm("mov.u32 %0, %%" special ".x; mov.u32 %1, %%" special ".y; mov.u32 %2, %%" special ".z;"                   \
            : "=r"(x), "=r"(y), "=r"(z));                                                                              \
        return dim3(x, y, z);                                                                                          \
    }
#define HEDDLE_STATEMENT(name, text)                                                                                   \
    HEDDLE_DEVICE void name() { asm volatile(text : : : "memory"); }

HEDDLE_REGISTER(__clusterRelativeBlockRank, "cluster_ctarank")
HEDDLE_REGISTER(__clusterSizeInBlocks, "cluster_nctarank")
HEDDLE_EXTENT(__clusterDim, "cluster_nctaid")
HEDDLE_EXTENT(__clusterRelativeBlockIdx, "cluster_ctaid")
HEDDLE_EXTENT(__clusterGridDimInClusters, "nclusterid")
HEDDLE_EXTENT(__clusterIdx, "clusterid")
HEDDLE_STATEMENT(__cluster_barrier_arrive, "barrier.cluster.arrive;")
HEDDLE_STATEMENT(__cluster_barrier_arrive_relaxed, "barrier.cluster.arrive.relaxed;")
HEDDLE_STATEMENT(__cluster_barrier_wait, "barrier.cluster.wait;")
HEDDLE_STATEMENT(__threadfence_cluster, "fence.sc.cluster;")
HEDDLE_STATEMENT(cudaGridDependencySynchronize, "griddepcontrol.wait;")
HEDDLE_STATEMENT(cudaTriggerProgrammaticLaunchCompletion, "griddepcontrol.launch_dependents;")

#undef HEDDLE_REGISTER
#undef HEDDLE_EXTENT
#undef HEDDLE_STATEMENT

HEDDLE_DEVICE unsigned __clusterDimIsSpecified() {
    unsigned answer;
    asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(answer));
    return answer;
}
HEDDLE_DEVICE void *__cluster_map_shared_rank(const void *address, unsigned rank) {
    void *mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
    return mapped;
}
HEDDLE_DEVICE unsigned __cluster_query_shared_rank(const void *address) {
    unsigned rank;
    asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(address));
    return rank;
}
HEDDLE_DEVICE unsigned __isClusterShared(const void *address) { return __nvvm_isspacep_shared(address); }
HEDDLE_DEVICE unsigned __isCtaShared(const void *address) {
    return __isClusterShared(address) && __cluster_query_shared_rank(address) == __clusterRelativeBlockRank();
}

#endif
