/* clusters.c - starts the blocks of a cluster together, and keeps their barrier and their shared memory.
 * Compiled code adds a shared address to one base. So each block has a view of its own, in which its memory comes
 * first, and that of every block again where the address's rank puts it. */
#include "device/cpu/units.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MARGIN_BYTES = 64 << 10, BLOCK_BYTES = (256 << 10) + 2 * MARGIN_BYTES, FRESH_BYTE = 0xcd };

bool runs_in_clusters(const CpuKernel *kernel, const Launch *launch) {
    return kernel->summary.uses_units || (launch->overlapped && launch->checks);
}

Dim3 cluster_extent(const CpuKernel *kernel, const Launch *launch) {
    Dim3 extent = launch->cluster.x ? launch->cluster : kernel->function->cluster, grid = launch->grid;
    bool fits = dim3_volume(extent) && dim3_volume(extent) <= MAX_CLUSTER_BLOCKS && grid.x % extent.x == 0 &&
                grid.y % extent.y == 0 && grid.z % extent.z == 0;
    return fits ? extent : (Dim3){1, 1, 1};
}

static size_t view_bytes(uint32_t blocks) { return (size_t)(blocks + 1) << RANK_SHIFT; }

static void map_views(Cluster *cluster) {
    uint32_t blocks = cluster->size;
    if (cluster->views) munmap(cluster->views, cluster->view_count * view_bytes(cluster->view_count));
    int file = memfd_create("heddle-cluster", MFD_CLOEXEC);
    cluster->views =
        mmap(NULL, blocks * view_bytes(blocks), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (file < 0 || ftruncate(file, (off_t)blocks * BLOCK_BYTES) != 0 || cluster->views == MAP_FAILED) out_of_memory();
    for (uint32_t viewer = 0; viewer < blocks; viewer++)
        for (size_t tag = 0; tag <= blocks; tag++)
            if (mmap(cluster->views + viewer * view_bytes(blocks) + (tag << RANK_SHIFT), BLOCK_BYTES,
                     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                     (off_t)(tag ? tag - 1 : viewer) * BLOCK_BYTES) == MAP_FAILED)
                out_of_memory();
    close(file);
    cluster->view_count = blocks;
}

static Cluster *idle_cluster(Worker *worker) {
    FOR_EACH (cluster, worker->clusters)
        if (!(*cluster)->running || (*cluster)->serial != worker->run->serial) return *cluster;
    VEC_ADD(worker->clusters, xcalloc(1, sizeof(Cluster)));
    return VEC_LAST(worker->clusters);
}

static Dim3 cluster_counts(const Execution *run) {
    Dim3 grid = run->launch->grid;
    return (Dim3){grid.x / run->cluster.x, grid.y / run->cluster.y, grid.z / run->cluster.z};
}

static uint64_t block_number(const Execution *run, uint64_t cluster, uint32_t rank) {
    Dim3 extent = run->cluster, grid = run->launch->grid;
    Dim3 outer = dim3_position(cluster_counts(run), cluster), inner = dim3_position(extent, rank);
    uint64_t z = (uint64_t)outer.z * extent.z + inner.z, y = (uint64_t)outer.y * extent.y + inner.y;
    return (z * grid.y + y) * grid.x + (uint64_t)outer.x * extent.x + inner.x;
}

Cluster *cluster_start(Worker *worker, uint64_t first) {
    const Execution *run = worker->run;
    Cluster *cluster = idle_cluster(worker);
    cluster->serial = run->serial;
    cluster->size = cluster->running = (uint32_t)dim3_volume(run->cluster);
    memset(cluster->arrived, 0, sizeof cluster->arrived);
    if (cluster->size > 1 && cluster->size > cluster->view_count) map_views(cluster);
    BlockChecker *checkers[MAX_CLUSTER_BLOCKS] = {0};
    uint8_t *shared[MAX_CLUSTER_BLOCKS];
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        Resident *r = cluster->members[rank] = resident_start(worker, block_number(run, first / cluster->size, rank));
        r->cluster = cluster;
        r->rank = rank;
        r->context.neighbours = 1;
        if (cluster->size > 1)
            r->context.shared = cluster->views + rank * view_bytes(cluster->view_count) + MARGIN_BYTES;
        /* An mbarrier that is not yet set up must not pass for the last block's. */
        memset(r->context.shared, FRESH_BYTE, run->kernel->dynamic_offset + run->launch->dynamic_shared);
        checkers[rank] = r->checker;
        shared[rank] = r->context.shared;
    }
    if (checkers[0]) check_cluster_start(checkers, shared, cluster->size);
    return cluster;
}

/* Threads that have returned hold up no barrier. */
static bool all_have_arrived(const Cluster *cluster, const Execution *run) {
    uint32_t any = 0;
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        for (uint32_t index = 0; cluster->members[rank] && index < run->warps; index++) {
            any |= cluster->arrived[rank][index];
            FOR_EACH_GROUP (group, resident_warp(cluster->members[rank], index), run->code->info)
                if (group->mask & ~cluster->arrived[rank][index]) return false;
        }
    }
    return any;
}

bool cluster_settle(Resident *r, bool has_finished) {
    Cluster *cluster = r->cluster;
    if (has_finished) cluster->members[r->rank] = NULL;
    cluster->running -= has_finished;
    if (!r->worker->run->code->step || !all_have_arrived(cluster, r->worker->run)) return false;
    memset(cluster->arrived, 0, sizeof cluster->arrived);
    cluster->events++;
    if (r->checker) check_phase_end(r->checker, CLUSTER_BARRIER);
    return true;
}

static uint32_t along(Dim3 extent, uint32_t axis) { return axis == 0 ? extent.x : axis == 1 ? extent.y : extent.z; }

uint64_t cluster_register(const Resident *r, ClusterRegister which, uint32_t axis) {
    const Execution *run = r->worker->run;
    switch (which) {
    case CLUSTER_ID: return along(r->context.index, axis) / along(run->cluster, axis);
    case CLUSTER_COUNT: return along(cluster_counts(run), axis);
    case CLUSTER_BLOCK: return along(r->context.index, axis) % along(run->cluster, axis);
    case CLUSTER_EXTENT: return along(run->cluster, axis);
    case CLUSTER_RANK: return r->rank;
    case CLUSTER_SIZE: return r->cluster->size;
    default: return run->launch->cluster.x || run->kernel->function->cluster.x;
    }
}

/* A rank that the cluster lacks gives an address that nothing has. */
uint64_t cluster_address(const Resident *r, uint64_t address, uint32_t rank) {
    uint64_t tag = r->cluster->size == 1 && !rank ? 0 : MIN(rank, r->cluster->size) + 1;
    return SHARED_WINDOW + (tag << RANK_SHIFT) + shared_offset(address);
}
