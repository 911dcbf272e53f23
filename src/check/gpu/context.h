/* context.h - what the files that run a launch share. */
#ifndef HEDDLE_CHECK_GPU_CONTEXT_H
#define HEDDLE_CHECK_GPU_CONTEXT_H

#include "check/exchange.h"
#include "check/gpu/device/layout.h"
#include "check/gpu/gpu_checker.h"

/* An entry in a launch's table of objects. */
typedef struct {
    Object object;
    OriginSet origins; /* that point into it */
    bool may_read, may_write, is_proved, is_sampled, is_contested, needs_copy;
    uint64_t cell_bytes, copy; /* the second is where its input is kept */
    DeviceObject shadows;
    const Samples *samples; /* where they come back to, or NULL if they stay in the workspace */
} TableEntry;

/* The objects that a launch can reach, and where their shadows lie in its workspace. */
typedef struct {
    VEC(TableEntry) entries;
    uint32_t first_sorted;
    OriginSet unresolved, raced, unwritten, sampled, contested, copied;
    Filtering filtering;
    uint64_t filter_excess; /* bytes, over those of the buffers themselves */
    bool has_everything, writes_anywhere, loads_unwritten, has_untracked_argument, uses_host_memory, lacks_cells;
    /* Offsets, up to the end of what must start as zeroes, and of it all. */
    uint64_t owners, fences, zeroed, slots, bytes;
    uint64_t slot_bytes, copy_waits; /* the second is an offset in a slot */
    uint32_t slot_count, fence_count;
} ObjectTable;

/* Names one launch, even after its record has gone to another. */
typedef struct {
    const struct InFlight *inflight;
    uint64_t serial;
} Ticket;

typedef struct {
    uint64_t address, bytes;
    Ticket user;  /* the latest */
    void *stream; /* in which the next user would come after that one, or NULL */
} Workspace;

/* Host memory that kernels can reach. */
typedef struct {
    uint8_t *bytes;
    uint64_t address, size;
} Staging;

/* A launch that was started, until its results are read. */
typedef struct InFlight {
    struct InFlight *next_idle;
    atomic_bool is_taken;
    bool holds_others_up; /* it was not waited for, and may be waiting for the host */
    uint64_t serial, results, signals_address;
    volatile Signals *signals;
    Ticket signaller; /* the last of its batch, whose signal stands for all; none while the batch is open */
    Staging staging;  /* for its Setup, its objects and their samples, there and back */
    const char *name;
    Launch launch; /* its arguments are its own */
    GuardedKernel *kernel;
    const PreparedKernel *prepared;
    const Lowered *lowered; /* NULL: it runs the program's own code */
    ObjectTable table;
} InFlight;

enum { MAX_INFLIGHT = 1024 };

/* An allocation with unwritten bytes, of which the host will know more once a pending launch has ended. */
typedef struct {
    const Allocation *allocation;
    const GuardedKernel *kernel;
    void *stream;
    uint64_t number;
    bool is_changed; /* in its mirror */
} Hold;

struct GpuChecker {
    const Machine *machine;
    InFlight inflight[MAX_INFLIGHT], *idle;
    atomic_uint inflight_count;
    VEC(InFlight *) batch; /* the latest launches, in one stream, whose end nothing signals yet */
    void *batch_stream;
    VEC(InFlight *) unheard; /* no longer pending, but they may yet have findings */
    struct Pending *first_pending, *last_pending;
    atomic_uint pending_count;
    uint64_t due_number; /* of the latest launch that no other work may follow until it is settled */
    VEC(Hold) holds;
    Signals *signals;
    uint64_t signals_address, heap, last_serial;
    Workspace workspace; /* of the launch that is being planned */
    VEC(Workspace) other_workspaces;
    Staging staging;
    uint64_t staged_bytes, staging_users;
    VEC(Workspace) spare_mirrors;
    Addresses spent; /* to be released */
    LaunchStatus failure;
    atomic_bool is_launching, is_settling;
    bool has_untracked, has_libraries, is_abandoned;
};

/* object_table.c */
typedef struct {
    GpuChecker *checker;
    const GuardedKernel *kernel;
    const PreparedKernel *prepared;
    const Launch *launch;
    unsigned checks;
    OriginSet proved, race_free;
} TableRequest;
ObjectTable object_table_new(const TableRequest *request);
/* The shadows that can be done without when memory is short, in the order in which they go. */
typedef enum { WITH_ALL, WITHOUT_COPIES, WITHOUT_GLOBAL_CELLS, WITHOUT_SLOTS, SHADOW_LEVELS } ShadowLevel;
/* Sets the offsets and the sets of origins. */
void object_table_lay_out(ObjectTable *table, const TableRequest *request, ShadowLevel level);

/* mirrors.c: a copy of an allocation's written bits on the device. */
uint64_t mirror_update(GpuChecker *checker, Allocation *allocation); /* 0: there is no room */
void mirror_read_back(GpuChecker *checker, Allocation *allocation, const DeviceObject *used);
void mirrors_give_up_spares(GpuChecker *checker);
void mirror_forget_changes(Allocation *allocation);
bool mirror_is_steady(const Allocation *allocation); /* neither side changed it last time */

/* workspace.c. The first two may wait for pending launches, and give false if there is no room. */
bool workspace_find(GpuChecker *checker, void *stream, uint64_t bytes);
bool staging_take(GpuChecker *checker, InFlight *inflight, uint64_t bytes);
void staging_release(GpuChecker *checker, InFlight *inflight);

/* inflight.c */
InFlight *inflight_take(GpuChecker *checker, const char *name, const Launch *launch); /* NULL: too many are in flight */
void inflight_release(GpuChecker *checker, InFlight *inflight);
/* It has been started in this stream. */
void inflight_join_batch(GpuChecker *checker, InFlight *inflight, void *stream);
static inline Ticket ticket_of(const InFlight *inflight) { return (Ticket){inflight, inflight->serial}; }
bool has_ended(Ticket launch);
/* false: it has not ended in that time, or the device has failed. */
bool inflight_await(GpuChecker *checker, const InFlight *inflight, uint64_t nanoseconds);
/* Submits the findings of those unheard that have ended. */
void inflight_hear(GpuChecker *checker);
bool inflight_may_be_waiting(const GpuChecker *checker);

/* results.c: submits the findings of a launch that has ended, and sets the result's status. */
void report_inflight(GpuChecker *checker, const InFlight *inflight, LaunchResult *result);
void clear_records(const GpuChecker *checker, const InFlight *inflight);

#endif
