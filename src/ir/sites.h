/* sites.h - the places in a kernel at which it talks to the runtime, and the origins of its pointers.
 * Both tables are stored in the compiled kernel, so they hold no pointers. */
#ifndef HEDDLE_IR_SITES_H
#define HEDDLE_IR_SITES_H

#include <stdint.h>

typedef struct {
    uint32_t file, line, column; /* line 0: unknown */
} Place;

typedef enum { SITE_OTHER, SITE_LOAD, SITE_STORE, SITE_ATOMIC, SITE_BARRIER, SITE_COLLECTIVE, SITE_WAIT } SiteKind;

enum {
    SITE_POLLS = 1,          /* a load that watches a flag or seeds a compare-and-swap, and so counts as atomic */
    SITE_CANNOT_RACE = 2,    /* its object is proved to have none, or the code shows that this access adds none */
    SITE_HAS_ANCHOR = 4,     /* the guard is told at run time where the pointer came from */
    SITE_STORES_RESULT = 8,  /* what it stores may be the result of floating-point arithmetic */
    SITE_ONLY_WAITS = 16,    /* a loop that can end only if another thread changes memory */
    SITE_ALWAYS_YIELDS = 32, /* a waiting loop with a barrier in it */
    SITE_SIGNALS = 64,       /* a store that comes straight after a fence, and so may raise a flag */
    SITE_MAY_PAUSE = 128,    /* a collective whose lanes can stop to wait for others */
    SITE_OBSERVES = 256,     /* an atomic whose result is used */
    SITE_UPDATES = 512,      /* one half of a load and then a store of the same bytes, as in `+=` */
    SITE_STORES_CONSTANT = 1024,
    SITE_SELF_CONTAINED = 2048,    /* a waiting loop with no state but registers, and shared and global memory */
    SITE_IS_PROVED = 4096,         /* an access that has no guard */
    SITE_UNCONDITIONAL = 1 << 13,  /* an access that no flag decides, so that none can order it after another */
    SITE_ACCUMULATES = 1 << 14,    /* an atomic whose update a store would wipe out */
    SITE_SYNCS_SOME = 1 << 15,     /* a __syncwarp whose mask may leave lanes out */
    SITE_SCATTERS = 1 << 16,       /* an access whose lanes, in some copy of it, may not touch consecutive bytes */
    SITE_STORES_F16 = 1 << 17,     /* such a result may be one or several halves, */
    SITE_STORES_BF16 = 1 << 18,    /* or bfloat16s */
    SITE_STORES_DOUBLES = 1 << 19, /* or else, in 64 bits, pairs of floats */
    SITE_MOVES_ROWS = 1 << 20,     /* a probe at which each lane has a row of an 8 by 8 matrix */
    SITE_IS_LIBRARYS = 1 << 21,    /* an access in the code of Thrust or CUB, and not in a functor of the user */
    SITE_ENDS_ALONE = 1 << 22,     /* a waiting loop whose number of turns no other thread can change */
    SITE_AMONG_ATOMICS = 1 << 23,  /* between its two barriers, its shared array sees nothing but atomics */
    /* What a proof has shown of an access that keeps its guard. See ProvedProperties. */
    SITE_IN_BOUNDS = 1 << 24,
    SITE_READS_WRITTEN = 1 << 25,
    SITE_NEEDS_ONLY_BOUNDS = 1 << 26,
    SITE_READS_MAP = 1 << 27, /* a tensor copy's read of its map */
};

/* Only under --strict. */
enum {
    STRICT_APPLIES = 1,         /* to an access, unless it is a library's own */
    STRICT_GUESSES = 2,         /* a plain load that seeds a compare-and-swap, and would otherwise count as atomic */
    STRICT_HOLDS_LOCK = 4,      /* an access between the taking of a spin lock and its release */
    STRICT_NO_FENCE = 8,        /* and with no fence since the taking, */
    STRICT_NO_DEVICE_FENCE = 16 /* or none that reaches other blocks */
};

/* A bit for each of the first origins. The later ones share the bit of the unknown origin. */
typedef uint32_t OriginSet;
#define ALL_ORIGINS UINT32_MAX
static inline OriginSet origin_bit(uint32_t origin) { return origin < 32 ? 1U << origin : 1; }

/* For objects that are not wholly proved: the origins for which each property holds at every access. The last three
 * take it that an access outside its bounds is skipped. */
typedef struct {
    OriginSet in_bounds;     /* and aligned */
    OriginSet race_free;     /* within the launch */
    OriginSet reads_written; /* no load meets an unwritten byte. Stores to global memory must still be marked */
    OriginSet accounted;     /* both, and the proof has its footprint and keeps its input, so it needs no shadow */
} ProvedProperties;

static inline uint32_t proved_site_flags(OriginSet origins, OriginSet proved, ProvedProperties partly) {
    if (!(origins & ~proved)) return SITE_IS_PROVED;
    return (origins & ~partly.in_bounds ? 0 : SITE_IN_BOUNDS) | (origins & ~partly.race_free ? 0 : SITE_CANNOT_RACE) |
           (origins & ~partly.reads_written ? 0 : SITE_READS_WRITTEN) |
           (origins & ~partly.accounted ? 0 : SITE_NEEDS_ONLY_BOUNDS);
}

typedef struct {
    Place place;
    uint8_t kind, op, type, mode; /* a SiteKind; then as in the instruction */
    uint32_t mods, flags, spaces;
    uint32_t strict;          /* STRICT_* bits */
    uint32_t index;           /* the instruction's; for a barrier, its number */
    uint32_t elements, bytes; /* of an access, for one lane */
    uint32_t run;    /* of an access: how many lanes at a time should touch consecutive bytes; 0 if that is not known */
    uint32_t origin; /* of an access's pointer, if that is always the same; else 0 */
    OriginSet origins; /* all that it can come from */
    /* Of a load: the origins whose stores to the same object, earlier in the launch, can make it `aliasing`. */
    OriginSet rivals;
    uint32_t is_read_only; /* that is because of `__ldg` or `.nc` */
} Site;

#define NO_VARIABLE UINT32_MAX /* as the index of an OP_UNSET site */

typedef enum { ORIGIN_UNKNOWN, ORIGIN_ARGUMENT, ORIGIN_VARIABLE, ORIGIN_LOCAL } OriginKind;

typedef struct {
    uint32_t kind;  /* an OriginKind. The first origin is unknown, and stands for every pointer loaded from memory */
    uint32_t index; /* the offset in the arguments, the variable, or the local array */
    uint8_t is_read, is_written;
} Origin;

#endif
