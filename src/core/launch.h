/* launch.h - a kernel launch as the runtime hands it to a device, and what comes back. */
#ifndef HEDDLE_CORE_LAUNCH_H
#define HEDDLE_CORE_LAUNCH_H

#include "base/memory.h"
#include "base/strided_set.h"
#include "core/allocation.h"
#include "os/system.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    uint32_t offset, size;
} ArgumentSlot;

/* The keys in a launch's `extra`: CU_LAUNCH_PARAM_* */
enum { EXTRA_END, EXTRA_BUFFER, EXTRA_BUFFER_SIZE };

typedef struct {
    const char *name;     /* as in the source: `add`, or `scale<int, 3>` */
    const void *function; /* its Function in the IR, whose header the API cannot include; NULL if there is none */
    const ArgumentSlot *arguments;
    uint32_t argument_count, argument_bytes;
    uint32_t static_shared, local_bytes;
    bool loads_pointers;    /* it may, so it may use memory that no argument points to */
    bool is_library_kernel; /* it is in the namespace of Thrust or CUB */
    uint32_t max_threads;   /* from __launch_bounds__; 0: no bound */
} KernelTraits;

typedef struct {
    Dim3 grid, block;
    uint32_t dynamic_shared;
    const uint8_t *arguments;       /* laid out as KernelTraits says */
    SrcLoc at, python_at;           /* the second only if it differs: the line that called an extension */
    unsigned checks;                /* CHECK_* bits */
    unsigned threads;               /* CPU workers */
    uint64_t stack_size;            /* cudaLimitStackSize */
    uint64_t heap_size;             /* cudaLimitMallocHeapSize */
    bool interruptible;             /* a time limit is set, so even unchecked loops must notice an interrupt */
    bool huge_buffers;              /* an allocation of 2 GiB or more is live */
    bool concurrent;                /* other streams exist, so the exact bytes touched matter for every allocation */
    bool is_plain;                  /* HEDDLE_PLAIN: nothing is to be proved or left out */
    bool cooperative;               /* all its blocks fit on the device at once, and may wait for each other */
    Dim3 cluster;                   /* in blocks, if the launch names one; else zeroes */
    uint64_t overlapped;            /* of a dependent launch: the number of the operation that may still run; else 0 */
    const atomic_int *host_waiters; /* host threads now blocked on the device */
} Launch;

/* Whether every launch is to make every retry and use every optional optimisation. */
static inline bool stress_is_asked(void) {
    static atomic_int is_asked = -1;
    if (is_asked < 0) is_asked = switch_is_on("HEDDLE_STRESS");
    return is_asked;
}

static inline uint64_t launch_argument(const Launch *launch, uint32_t offset) {
    uint64_t value = 0;
    memcpy(&value, launch->arguments + offset, sizeof value);
    return value;
}

/* How a checked launch used one allocation. */
typedef struct {
    Allocation *allocation;
    bool may_read;  /* false: it certainly read nothing */
    bool may_write; /* where the data lead it to, beyond `written`; never if the launch is concurrent */
    /* Bytes that it certainly touched. `read` may be left empty unless the launch is concurrent or the host can reach
     * the memory. `updated` is by atomics. */
    StridedSet read, written, updated;
    StridedSet polled, signalled; /* by the accesses of check/signals.h, which are in none of the others */
    StridedSet maybe_read, maybe_written, maybe_updated; /* around the rest, on a GPU */
} Footprint;

static inline bool footprint_writes(const Footprint *footprint) {
    return footprint->may_write || !strided_set_is_empty(&footprint->written) ||
           !strided_set_is_empty(&footprint->updated) || !strided_set_is_empty(&footprint->signalled);
}

void footprint_unite(Footprint *footprint, const Footprint *more);
void footprint_free(Footprint *footprint);

/* What a kernel has, of the means to order itself with others. */
typedef struct {
    bool fences;       /* beyond its block */
    bool waits, spins; /* a loop that depends on what others store; one that does nothing else */
} Signalling;

typedef enum {
    LAUNCH_OK,
    LAUNCH_ILLEGAL_ADDRESS, /* these four are sticky errors */
    LAUNCH_MISALIGNED,
    LAUNCH_ASSERT,
    LAUNCH_TRAP,
    LAUNCH_DEADLOCK,    /* reported; a GPU would hang, so the program is ended */
    LAUNCH_INTERRUPTED, /* `message` says where the threads stood */
    LAUNCH_CANNOT_RUN,  /* `message` names what heddle lacks, with its source line */
} LaunchStatus;

/* What a checked launch has shown that could hold for later ones; see check/prove/precedents.h. */
typedef struct {
    uint64_t moment, gaps;  /* at its start */
    bool settles_accesses;  /* they had no fault but races, and loaded no unwritten byte of global memory */
    bool settles_values;    /* it followed suspect values, and has reported what came of them */
    bool ignores_unwritten; /* it may have loaded unwritten shared memory, and used none */
    bool skipped_accesses;  /* at undefined addresses */
    bool has_findings;
    uint32_t equal_stores; /* the origins at which threads may have met with no race only because of equal values */
    uint32_t racing;       /* those at which they raced */
} Conduct;

typedef struct {
    LaunchStatus status;
    Text message;
    Text output, error_output; /* of printf and of assert; shown at the next synchronisation */
    bool found_errors;         /* its results explain nothing: what follows from them is no new finding */
    bool lost_stores;          /* it had errors, and there is no telling which buffers it was meant to write */
    bool has_printed;          /* set by the runtime when it takes `output` */
    bool printed_elsewhere;    /* a GPU's driver holds its output */
    bool reads_unseen;         /* it may have read any buffer, whatever its footprints say */
    bool writes_unseen;        /* likewise written */
    Conduct conduct;
    Signalling signalling;
    VEC(Footprint) footprints;
    VEC(Footprint) early; /* what a dependent launch read and wrote before it had waited */
} LaunchResult;

void launch_result_free(LaunchResult *result);

#endif
