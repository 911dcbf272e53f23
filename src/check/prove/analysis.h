/* analysis.h - what the blocks of one launch do to memory, gathered part by part. */
#ifndef HEDDLE_CHECK_PROVE_ANALYSIS_H
#define HEDDLE_CHECK_PROVE_ANALYSIS_H

#include "check/prove/proof.h"
#include "check/prove/slice.h"
#include "check/prove/symbolic.h"

enum { MAX_BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

typedef enum {
    ACCESS_POSSIBLE,
    ACCESS_CERTAIN,
    ACCESS_INEVITABLE, /* this store or another to the same bytes */
} Certainty;

/* Bytes that threads accessed with one instruction: `step` of them each, from `thread` on. */
typedef struct {
    ByteRange bytes;            /* in the part's first block */
    uint64_t fields;            /* of its object's records: a bit for each stretch that it may touch */
    OriginSet names;            /* a load's rivals, or else its own origins */
    uint32_t order;             /* of the access */
    uint32_t until;             /* of an asynchronous one: the order that it lasts to. Else 0 */
    uint32_t phase, warp_phase; /* how many barriers, and how many __syncwarp, came before */
    uint32_t step;              /* 0: any of several threads may have accessed each byte */
    uint16_t thread;
    uint16_t value; /* see AccessFacts */
    uint8_t op;
    uint8_t certainty;
} RangeAccess;

/* The accesses that move alike from one block to the next. */
typedef struct {
    int64_t slopes[ALL_AXES];
    VEC(RangeAccess) accesses;
    ByteRanges loaded; /* instead, if the object is never written */
    size_t tidy_count;
} Pattern;

/* What can fail to be shown of an object. The last is whether the lists of bytes are fit to stand in for shadows. */
typedef enum { PROPERTY_BOUNDS, PROPERTY_RACES, PROPERTY_WRITTEN, PROPERTY_FOOTPRINT, PROPERTY_COUNT } Property;

typedef struct {
    OriginSet of[PROPERTY_COUNT];
} Doubts;

typedef struct {
    const char *why;
    Place place;
} Reason;

typedef struct {
    unsigned space; /* 0: the origin points to nothing that is known */
    uint64_t base, size;
    OriginSet origins; /* all that point into it */
    bool may_be_written;
    bool is_contested;          /* some load of it has a rival that leads here too */
    bool is_shared_with_others; /* with streams or the host, so the bytes that it reads must be known too */
    VEC(Pattern) patterns;      /* of the part being followed */
    InitMap written_so_far, written_by_barrier; /* if it is shared memory */
    bool relies_on_order;                       /* some load is known to read written bytes only if there is no race */
    OriginSet value_origins;                    /* stores were excused as equal, which they are if these have no race */
    /* If it looks like an array of structs: the size of one, and the fields that are changed and that were taken to be
     * only loaded. */
    uint64_t record, changed_fields, unchanged_fields;
    uint16_t only_value; /* of all stores so far, unless they `differ` */
    bool stores_differ, claims_overlap, uses_own_claims;
    Reason reasons[PROPERTY_COUNT];
    ByteRange input; /* around the bytes that must have been written before the launch */
    ByteRanges read_in_claims, maybe_updated;
    ProvedBuffer use;
} TrackedObject;

/* While a loop's turns are followed all at once, what one does is kept, to be repeated for each. */
typedef struct {
    enum { EVENT_ACCESS, EVENT_INPUT, EVENT_BARRIER, EVENT_SYNCWARP, EVENT_COMMIT, EVENT_WAIT } kind;
    uint32_t object, pattern;
    const AccessFacts *facts;
    RangeAccess access;
    int64_t slopes[LOOP_AXES];
    bool is_async;
    uint32_t groups_left; /* by a wait for copies */
} Event;

/* An asynchronous access that no wait has covered yet. */
typedef struct {
    uint32_t object, pattern;
    uint32_t group; /* how many commits came before */
    RangeAccess access;
} InFlight;

typedef struct {
    const CheckedKernel *kernel;
    const Slice *slice;
    const Launch *launch;
    VEC(TrackedObject) objects;
    uint32_t *object_of; /* by origin */
    Doubts doubts;
    VEC(OriginSet) linked; /* the origins of one object, or of one access, are all proved or none is */
    bool is_brief, has_lost_order;
    bool may_assume_apart;
    OriginSet assumed_apart;
    double work;

    uint64_t steps;     /* the work done for this part */
    double steps_saved; /* by taking turns at once */
    uint64_t steps_before_skipping, vague_accesses;
    unsigned open_loops; /* whose turns are being followed all at once */
    VEC(Event) events;
    uint32_t order, phase, warp_phases[MAX_BLOCK_WARPS];
    VEC(InFlight) in_flight;
    uint32_t commits;
} Analysis;

/* tracked_objects.c */
void find_objects(Analysis *analysis);
void doubt_contested(Analysis *analysis, unsigned spaces, Reason reason);
void free_objects(Analysis *analysis);
uint64_t origin_address(const Analysis *analysis, uint32_t origin);
Allocation *origin_allocation(const Analysis *analysis, uint32_t origin); /* NULL unless there is a live one */

/* Each has room for a value in every thread. They serve one part after another, since fresh pages are slow to get. */
typedef VEC(int64_t *) Rows;

/* interpret.c: follows one block of the part. false: it set `cut`, or else took more than `max_steps`. */
bool interpret_partition(Analysis *analysis, const Partition *part, uint64_t max_steps, Rows *rows, Cut *cut);

/* accesses.c. `certainty` is by thread. */
void start_partition(Analysis *analysis);
void note_access(Analysis *analysis, const Scope *scope, const Inst *access, const Symbolic *address,
                 const uint8_t *certainty);
/* Why guards alone can judge the access, or NULL. */
const char *special_role(const Analysis *analysis, const TrackedObject *object, const Inst *access);

/* events.c */
/* The halves of a copy that last until its wait. A source that nothing changes may as well be read at once. */
static inline bool stays_in_flight(const TrackedObject *object, const Inst *access) {
    return access->mods & MOD_ASYNC && object->may_be_written &&
           object->space == (access->op == OP_ST ? SPACE_SHARED : SPACE_GLOBAL);
}
void end_copies(Analysis *analysis, uint32_t before_group);
void add_event(Analysis *analysis, const Event *event);
/* Closes the innermost open loop, whose turn made the events from `first` on. */
void repeat_events(Analysis *analysis, size_t first, uint32_t turns);

/* doubts.c */
void doubt(Analysis *analysis, OriginSet origins, Property property, Reason reason);
void doubt_all(Analysis *analysis, OriginSet origins, Reason reason);
/* Of a complete analysis, given what has been written by now: sets the proof's origins, properties and buffers. */
void conclude(const Analysis *analysis, Proof *proof);
const Proof *no_proof(const CheckedKernel *kernel, const char *why); /* NULL; HEDDLE_PRINT_PROOFS prints why */

static inline bool is_doubted(const Analysis *analysis, const TrackedObject *object, Property property) {
    return analysis->doubts.of[property] & object->origins;
}

/* Whether its accesses can still show anything but their bounds. */
static inline bool is_worth_listing(const Analysis *analysis, const TrackedObject *object) {
    return !is_doubted(analysis, object, PROPERTY_RACES) ||
           (object->space == SPACE_SHARED && !is_doubted(analysis, object, PROPERTY_WRITTEN));
}

/* conflicts.c */
void judge_shared_phase(Analysis *analysis, TrackedObject *object);
void judge_global_partition(Analysis *analysis, TrackedObject *object, const Partition *part);
void judge_global_launch(Analysis *analysis, TrackedObject *object);

static inline void widen_input(TrackedObject *object, ByteRange bytes) {
    ByteRange *input = &object->input;
    *input = input->end ? (ByteRange){MIN(input->begin, bytes.begin), MAX(input->end, bytes.end)} : bytes;
}

#endif
