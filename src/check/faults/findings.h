/* findings.h - what went wrong in a launch, on either device, and how that becomes findings. */
#ifndef HEDDLE_CHECK_FAULTS_FINDINGS_H
#define HEDDLE_CHECK_FAULTS_FINDINGS_H

#include "check/faults/thread_id.h"
#include "check/rules.h"
#include "core/launch.h"
#include "ir/ir.h"

typedef struct {
    const Module *module;
    const Function *function;
    const uint64_t *variables;      /* the addresses of global variables, by index */
    const uint32_t *shared_offsets; /* by variable index; UINT32_MAX if the kernel does not use it */
    uint32_t dynamic_offset;
} CheckedKernel;

enum { MAX_WARPS = MAX_THREADS / WARP_SIZE };

typedef enum {
    OBJECT_UNKNOWN,
    OBJECT_GLOBAL,
    OBJECT_SHARED,
    OBJECT_LOCAL,
    OBJECT_ARGUMENT,
    OBJECT_FREED,
    OBJECT_HOST,
    OBJECT_NOTHING
} ObjectKind;

/* What a pointer points into. */
typedef struct {
    ObjectKind kind;
    uint64_t base, size;
    Allocation *allocation;   /* if it is global or freed */
    const Variable *variable; /* if it is shared or local, and known */
} Object;

/* Why a race is reported only under --strict. */
typedef enum {
    EXCUSE_NONE,
    EXCUSE_EQUAL_STORES,
    EXCUSE_GUESS,          /* the plain load before a compare-and-swap, atomicMin or atomicMax */
    EXCUSE_NO_FENCE,       /* after a flag was read, or a lock taken */
    EXCUSE_PLAIN_FLAG,     /* a plain store raises it */
    EXCUSE_VOLATILE_STORE, /* against an atomic's store, and neither waited for anything */
} Excuse;

/* All that went wrong in one way at one site, with one object. */
typedef struct {
    FaultKind kind;
    uint32_t site, other_site;
    Object object;
    ThreadId first, last, other_thread;
    uint64_t count;    /* of threads */
    int64_t low, high; /* the least and the greatest offset in the object */
    int64_t offset;    /* the first thread's */
    uint64_t detail;
    Excuse excuse;
    bool object_may_be_written; /* by this launch */
    bool stopped_counting;      /* of a race: it was certain, and the rest of the launch may have had more */
    char *text;
    uint64_t counted_block;
    uint32_t counted[MAX_WARPS];
} Fault;
typedef VEC(Fault) Faults;

/* A launch, with the tables of the code that ran. */
typedef struct {
    const CheckedKernel *kernel;
    const Launch *launch;
    const Site *sites;
    const Origin *origins;
    uint32_t site_count;
} Scene;

/* The object of an origin, but for a local array's base. Its kind is unknown if it points into nothing. */
Object object_of_origin(const Scene *scene, Origin origin);
Object object_of_allocation(Allocation *allocation); /* accepts NULL */
Object object_of_shared(const Scene *scene, size_t variable);
/* For an address that lies in no object: the allocation that it may have run out of, or else what it is. */
Object object_near(uint64_t address);

/* Whether faults of this kind are kept apart by their other site too. */
static inline bool fault_pairs_sites(FaultKind kind) { return kind == FAULT_RACE || kind == FAULT_BARRIER; }
Fault *faults_find(const Faults *faults, const Fault *like);
/* Adds a fault to the list, or to its like there, and returns that. Its text is copied. */
Fault *faults_add(Faults *faults, const Fault *fault);
void faults_sort(Faults *faults);
void faults_free(Faults *faults);
/* One for each cause. The faults are sorted. */
void submit_findings(const Scene *scene, const Faults *faults, LaunchResult *result);

#endif
