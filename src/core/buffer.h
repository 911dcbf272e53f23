/* buffer.h - the runtime's whole record of an allocation, and the index behind allocation.h.
 * A buffer is `freed` when the program asks, and `retired` when the device gets there. Its record is recycled once its
 * addresses are, and never returned to the heap, so a stale pointer to one is safe to read.
 * A buffer in which the program has marked pieces is a pool, and each piece is a buffer too. */
#ifndef HEDDLE_CORE_BUFFER_H
#define HEDDLE_CORE_BUFFER_H

#include "base/memory.h"
#include "core/allocation.h"

#include <stdatomic.h>

typedef struct {
    const char *name; /* of the API function; NULL for a kernel or a module */
    SrcLoc at;
} CallSite;

/* The host's view is that of whoever holds the runtime's lock. The device's follows its operations. */
typedef enum { VIEW_DEVICE, VIEW_HOST, VIEW_COUNT } View;
extern _Thread_local View thread_view;

typedef struct Buffer {
    Allocation allocation;                  /* first, so that buffer_of is a cast */
    uint64_t host_base;                     /* differs from the base only for registered memory */
    uint64_t row_bytes;                     /* what a pitched row holds before its padding */
    unsigned flags;                         /* as given to the allocating call */
    struct CUmemPoolHandle_st *memory_pool; /* that it came from, if it is stream-ordered */
    int device;
    bool is_open_to_peers; /* kernels of other devices may use it, whatever peer access is enabled */
    bool is_mapped;        /* it stands for adjacent mappings of virtual memory, which the program owns */
    bool needs_preparing;  /* the device asks for an OPERATION_PREPARE */
    CallSite made, release;
    atomic_bool freed, retired;
    struct Buffer *pool; /* NULL unless it is a piece */
    atomic_bool has_pieces[VIEW_COUNT];
    struct {
        uint64_t begin, size; /* the addresses set aside for it, gaps included */
        bool owns_pages;      /* it shares no page with a neighbour */
    } slot;
    struct {
        unsigned holders;       /* nodes that allocate or free it */
        bool is_allocated;      /* as the host sees it */
        uint64_t owner, freer;  /* the ids of the graph that allocates it, and of the last that was to free it */
        atomic_bool is_dormant; /* as the device does */
    } graph;
    struct {
        uint64_t last, last_of_pieces; /* moments: see changes.h */
        atomic_bool are_untracked;
    } changes;

    struct {
        bool is_adopted; /* the driver's proxy saw it allocated */
        bool is_blank;   /* nothing has written it, though its map of written bytes has yet to say so */
        bool is_in_pool; /* a framework handed it out, and keeps its addresses when it is freed */
    } proxy;

    bool leak_is_explained;
    bool is_frameworks;      /* a Python package's, which decides when it is read and freed */
    char parameter[32];      /* its name in the last launch of Triton's or Numba's; empty if that is longer */
    bool has_mixed_types;    /* kernels see it as arrays of different elements */
    struct History *history; /* the host checker's */
    struct {
        atomic_bool untouched;                    /* managed memory that the host has yet to use */
        uint64_t faults;                          /* of the process, when that was last found to be so */
        struct Area *_Atomic area;                /* NULL: it is not watched */
        bool mapped;                              /* registered memory that kernels may use */
        atomic_bool is_reached;                   /* by a launch that was not given it */
        atomic_bool is_reported;                  /* by a finding, since its latest watch began */
        _Atomic uint64_t last_launch, last_given; /* the latest launch that it was watched for, and given to */
    } watch;
} Buffer;

typedef VEC(Buffer *) Buffers;

static inline Buffer *buffer_of(Allocation *allocation) { return (Buffer *)allocation; }

static inline uint64_t buffer_end(const Buffer *buffer) { return buffer->allocation.base + buffer->allocation.size; }

/* A piece's pool, or else the buffer itself, and where in that it starts. */
static inline Buffer *buffer_whole(Buffer *buffer) { return buffer->pool ? buffer->pool : buffer; }

static inline uint64_t piece_offset(const Buffer *buffer) {
    return buffer->pool ? buffer->allocation.base - buffer->pool->allocation.base : 0;
}

static inline bool buffer_is_on_host(const Buffer *buffer) {
    return buffer->allocation.kind == MEMORY_PINNED || buffer->allocation.kind == MEMORY_REGISTERED;
}

static inline bool buffer_is_host_visible(const Buffer *buffer) {
    return allocation_is_host_visible(&buffer->allocation);
}

/* On the CPU a __managed__ variable is host memory that no call registered. */
static inline bool buffer_is_managed(const Buffer *buffer) {
    return buffer->allocation.kind == MEMORY_MANAGED ||
           (buffer->allocation.kind == MEMORY_REGISTERED && !buffer->made.name);
}

static inline bool buffer_is_variable(const Buffer *buffer) {
    return buffer->allocation.kind == MEMORY_VARIABLE || buffer->allocation.kind == MEMORY_CONSTANT;
}

/* A record that is not yet findable. The device gives it addresses; then it is published or discarded. */
Buffer *buffer_new(MemoryKind kind, uint64_t size, CallSite made);
void buffer_publish(Buffer *buffer);
void buffer_discard(Buffer *buffer);
/* Drops its shadows, once no operation can use it. */
void buffer_retire(Buffer *buffer);

/* Takes the retired buffers at these addresses out of the index, since other memory may come to lie there. */
void buffers_forget(uint64_t base, uint64_t size);
/* One that is not retired and holds any of these addresses, or NULL. */
Buffer *buffer_overlapping(uint64_t base, uint64_t size);

/* These are for the thread that keeps that view. A piece that is published displaces those that it overlaps. */
void piece_publish(Buffer *piece, View view);
void pieces_forget(Buffer *pool, View view);
/* The caller frees the list. */
Buffers pieces_live(View view, uint64_t base, uint64_t size);

/* The buffer that an address from host code lies in or just past, with the offset in it. In a pool, only a piece. */
Buffer *buffer_find(uint64_t address, uint64_t *offset);
/* The same as CUDA sees it, which knows nothing of pieces. */
Buffer *buffer_find_whole(uint64_t address, uint64_t *offset);
/* The buffers that any word of a call's arguments points into. The caller frees the list. */
Buffers buffers_in_arguments(const void *arguments, size_t bytes);
/* Whether a live buffer holds any of these host addresses. */
bool buffer_overlaps(uint64_t address, uint64_t size);
/* Those not yet freed, oldest first, without pieces. The caller frees the list. */
Buffers buffers_live(void);
bool buffers_include_huge(void);
bool buffers_were_registered(void); /* any, ever */

/* Between these, no record or index changes. */
void buffers_freeze(void);
void buffers_thaw(void);

void buffer_note_failure(CallSite call, uint64_t size, const char *reason);

#endif
