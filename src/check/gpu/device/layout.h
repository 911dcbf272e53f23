/* layout.h - what the host and the checker on the GPU share. Device memory starts as zeroes, so each least value is
 * kept inverted. */
#ifndef HEDDLE_CHECK_GPU_DEVICE_LAYOUT_H
#define HEDDLE_CHECK_GPU_DEVICE_LAYOUT_H

#include "check/faults/thread_id.h"
#include "check/rules.h"
#include "ir/sites.h"

#include <stdalign.h>
#include <stddef.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL /* for hashing */
#define POISON 0xf5f5f5f5f5f5f5f5ULL       /* what local arrays start out as */
#define SIGN_BIT (1ULL << 63)

/* What a variant does. */
enum { VARIANT_PROTECTS = 1, VARIANT_CHECKS_MASKS = 2, VARIANT_TAINT = 4, VARIANT_INTERRUPTIBLE = 8 };
/* Why a lane waits for its warp. Warp operations have greater numbers, and places to wait for a turn the greatest. */
enum { PURPOSE_BARRIER = 1, PURPOSE_PASSING = 2, PURPOSE_LEAVING = 3, PURPOSE_TURN = 1 << 24 };

enum { USE_LOADED, USE_STORED, USE_UPDATED, USE_KINDS };
enum { SAMPLES = 256, CHANGE_SHIFT = 16 };

/* Around the bytes used in one part of an object, where other streams or the host may use them too. */
typedef struct {
    uint64_t not_begin, end;
} Sample;
/* By whether the access is a signal, by kind of use, and by part. */
typedef Sample Samples[2][USE_KINDS][SAMPLES];

/* One allocation or shared array. The shadows of a shared one are at offsets in its block's slot. */
typedef struct {
    alignas(128) uint64_t base;
    uint64_t size;
    uint64_t bits, slot_mask; /* one for each written byte, or 0 if all are; all ones if it is shared */
    uint64_t cells, taints;   /* each may be 0 */
    uint64_t samples;         /* its Samples, or 0 */
    uint64_t copies;          /* for each granule of a shared array that cp.async writes; see copies.c */
    uint64_t names;           /* for each granule, if loads and stores may alias in it; see aliasing.c */
    uint32_t granule_shift, cell_shift, sample_shift;
    uint32_t uses;                        /* a bit for each kind, by pointers that were looked up */
    uint32_t first_changed, past_changed; /* around the `bits` that changed, in units of 1 << CHANGE_SHIFT bytes */
    uint32_t forbidden_uses;              /* as in `uses` */
} DeviceObject;

/* The first objects of a table. Shared arrays follow, then the allocations in order. */
enum { NO_OBJECT, ALL_SHARED, FIRST_SHARED };
/* What heddle_locate gives instead of an object's number, above OFFSET_BITS, and an offset. */
enum { LOCATED_NOWHERE, LOCATED_OUTSIDE, LOCATED_ONCE_TOO_OFTEN };
enum { OFFSET_BITS = 40 };
#define OFFSET_MASK ((1ULL << OFFSET_BITS) - 1)

typedef struct {
    uint32_t gone;  /* the threads that have left */
    uint64_t owner; /* the word that says whose the slot is */
} SlotHeader;

/* A granule's access records; a narrow cell has just the first. From the lowest bit, a record is a thread, its time,
 * the class of its site, and its block, whose unused bits hold a hash of what it stored. A time is the __syncwarp and
 * fences since the last barrier, then the barriers. With very many classes, those take bits from the time. */
typedef struct {
    uint64_t store, atomic, load, other_load;
} ShadowCell;
enum { NARROW_CELL_SHIFT = 3, CELL_SHIFT = 5 };
enum { STEP_BITS = 9, MIN_CLASS_BITS = 9, MAX_CLASS_BITS = 16, MAX_BLOCK_BITS = 18, BLOCK_SHIFT = THREAD_BITS + 32 };
/* A class is its first site, and above that its manner: all that bears on which others it conflicts with. */
enum { MANNER_SHIFT = 20 };
/* Instead of a cell, a granule may have a word of a conflict filter; see filter.c. */
enum { FILTER_CELL_SHIFT = 2, FILTER_MEMBER_SHIFT = 3 };
enum { FILTER_LOADS = 1, FILTER_UPDATES = 2, FILTER_STORES = 3 }; /* uses, of which any two join to the last */
/* Or it may have only a mark, which holds a use. The marks of a tile fill 32 words. */
enum { MARK_BITS = 2, MARKS_IN_TILE = 512 };
enum { FILTER_JUDGES = 1, FILTER_READS = 2, FILTER_MARKS = 4, FILTER_REPLACES = 8 }; /* a shared word */
#define FILTER_WRITTEN (1U << 31)
/* Of two manners. */
enum {
    CONFLICT_ACROSS_BLOCKS = 1,
    CONFLICT_IN_BLOCK = 2,
    EARLIER_IS_FLAG = 4,
    LATER_IS_UNCONDITIONAL = 8,
    SAME_CLASS_AGREES = 16
};
/* Of a site, above the first that is like it. */
enum { SITE_INFO_COLLECTIVE = 1 << 20, SITE_INFO_FLOAT = 1 << 21, SITE_INFO_DOUBLE = 1 << 22 };
enum { SITE_INFO_HALF_SHIFT = 16 }; /* a store's stored_half_exponent, whose low seven bits are clear */

/* What is known of the order between one block and the others. */
typedef struct {
    alignas(16) uint32_t fenced_in_block; /* the latest time of such a fence */
    uint32_t fenced_for_all;
    uint32_t has_read_flag;
} BlockFences;

/* One thread's part in a fault. */
typedef struct {
    uint64_t thread; /* plus one */
    int64_t offset;
    uint64_t detail, other_thread;
    uint32_t other_site, record;
} Witness;

enum { KEY_OTHER_SHIFT = 18, KEY_SITE_SHIFT = 38, KEY_KIND_SHIFT = 58 }; /* the object's number is lowest */
enum { MAX_OBJECTS = 1 << KEY_OTHER_SHIFT, MAX_RECORDS = 128, MAX_WITNESSES = 384 };

typedef struct {
    uint64_t key, count;
    uint64_t first, last; /* threads */
    uint64_t low, high;   /* offsets, with the sign bit flipped */
    Witness witness;      /* the first to come; those with a lower number go to the list */
} FaultRecord;

/* Where a launch's checks gave up, as bits. */
enum { GAP_FAULTS = 1, GAP_TIMES = 2, GAP_BLOCKS = 4, GAP_FLAGS = 8, GAP_LOCAL = 16, GAP_LOCAL_TAINT = 32 };

/* In host memory, so that neither side waits for a copy. */
typedef struct {
    uint32_t is_done, has_faults;
    uint32_t must_stop, stopped_at; /* a site */
} Signals;

typedef struct {
    uint64_t signals;
    uint64_t objects, owners, slots, slot_bytes, fences;
    uint64_t copy_waits; /* where a slot has a word for each thread; see copies.c */
    uint64_t heap;       /* the least address that malloc has given in any launch, and the greatest */
    uint64_t block_mask; /* in an access record */
    uint64_t zero;       /* that no compiler can know to be so */
    uint32_t first_sorted, object_count, slot_count, fence_mask;
    uint32_t trusts_untracked; /* an address in no object may be some library's memory */
    /* The kernel sets the rest. */
    uint32_t is_ending, has_given_up, wants_trace, has_printed, has_equal_stores, witness_count, gaps;
    OriginSet written;
    OriginSet suspects; /* of an optimistic variant. The unknown origin stands for a fault of any other kind */
} Setup;

typedef struct {
    alignas(256) Setup setup;
    FaultRecord records[MAX_RECORDS];
    Witness witnesses[MAX_WITNESSES];
} Results;

/* The kernel's last parameter: the address of its Results, then this for each origin. */
typedef struct {
    uint64_t base, size, object;
} Bounds;

enum { MAX_BOUNDS = 8 * sizeof(OriginSet) };

/* In each thread's local memory. */
typedef struct {
    uint64_t counted;   /* the records that count it, by their number */
    uint64_t skipped;   /* accesses */
    uint32_t taints[4]; /* what an outlined guard has loaded */
} ThreadState;

/* These follow it. A thread that reads back its own stores races only where they do, as when each fills a table with
 * the same values. So it keeps its last run of adjacent stored bytes. For stores in any other order it keeps their
 * hull, and the sum of hash(end) - hash(begin), which telescopes if they have filled the hull. */
typedef struct {
    uint64_t key; /* the object and the time that the rest is of */
    uint64_t from, to, least, greatest, sum;
} OwnStores;

#endif
