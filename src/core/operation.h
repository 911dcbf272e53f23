/* operation.h - one piece of work in a stream. */
#ifndef HEDDLE_CORE_OPERATION_H
#define HEDDLE_CORE_OPERATION_H

#include "core/buffer.h"
#include "core/launch.h"
#include "core/vector_clock.h"

typedef enum {
    OPERATION_LAUNCH,
    OPERATION_LIBRARY, /* a call to cuBLAS or cuRAND on the CPU, all in its payload */
    OPERATION_COPY,
    OPERATION_SET,
    OPERATION_WAKE, /* a graph allocates its memory */
    OPERATION_REST, /* it is freed, but keeps its address */
    OPERATION_FREE,
    OPERATION_HOST_FUNCTION,
    OPERATION_RECORD_EVENT,
    OPERATION_AWAIT_EVENT,
    OPERATION_DESTROY_EVENT,
    /* The rest belong to no stream. They pass through the queue to be seen in order. */
    OPERATION_PREPARE,      /* the first touch of a large buffer */
    OPERATION_UNLOAD,       /* of a module */
    OPERATION_HOST_TOUCH,   /* the host used watched memory */
    OPERATION_MARK_WRITTEN, /* a finding explains whatever is odd about this buffer */
    OPERATION_POOL_MARK,    /* pieces of a pool begin or end */
} OperationKind;

typedef struct {
    uint64_t width, height, depth; /* the width is in bytes */
} Extent;

/* One side of a copy or memset. */
typedef struct {
    uint64_t address, pitch, slice_pitch;
    Buffer *buffer; /* NULL: pageable host memory, or another library's */
    uint64_t offset;
    void *array; /* on a GPU, the driver's array in place of an address */
    Dim3 corner; /* in that array; x is in bytes */
} Region;

/* Enough of a stream to name it after it is gone. */
typedef struct {
    enum { STREAM_LEGACY, STREAM_PER_THREAD, STREAM_BLOCKING, STREAM_NON_BLOCKING, STREAM_GRAPH } kind;
    CallSite made;
} StreamIdentity;

typedef struct Operation {
    struct Operation *next; /* in the device's queue */
    OperationKind kind;
    CallSite call;
    void *stream_handle;
    StreamIdentity stream;
    Epoch epoch;
    Clock after; /* what is ordered before it */
    Clock known; /* what the host had waited for */
    union {
        struct {
            void *kernel; /* the device's */
            const KernelTraits *traits;
            void **argument_pointers; /* valid only while it is submitted */
            Launch launch;
            int device;
            uint32_t reachable; /* a bit for each device whose memory it may use */
        };
        struct {
            Region destination, source;
            Extent extent;
            uint32_t pattern;    /* of a memset: these four bytes, repeated */
            bool is_synchronous; /* by the name of its call */
            bool source_is_staged;
        };
        struct {
            Buffer *buffer;
            uint64_t offset, length;
            bool is_write, is_stream_ordered;
            bool is_unseen; /* no touch: from here on the host could make one without heddle seeing it */
        };
        struct {
            void (*function)(void *data);
            void *data;
        };
        struct {
            ByteRange pieces; /* those at these addresses end */
            Buffer *taken;    /* and this one, if any, replaces them */
        };
        void *event;
        void *module; /* the device's */
        bool is_tiny; /* of a library's call: it is over sooner than another thread could take it */
    };
    _Alignas(16) uint8_t payload[]; /* a launch's arguments, or a staged source */
} Operation;

/* Whoever it is submitted to frees it. */
Operation *operation_new(OperationKind kind, size_t payload_bytes);
void operation_free(Operation *operation);

static inline uint64_t extent_bytes(Extent extent) { return extent.width * extent.height * extent.depth; }

/* Where row `row` of the extent starts, counted from the region's address. Rows are numbered across slices. */
static inline uint64_t region_row(const Region *region, Extent extent, uint64_t row) {
    return (row / extent.height * region->slice_pitch) + (row % extent.height * region->pitch);
}

/* From the region's address to the end of its last row. UINT64_MAX if that does not fit. */
uint64_t region_span(const Region *region, Extent extent);

/* The buffers, not yet freed, that a launch's arguments point into. The caller frees the list. */
Buffers launch_buffers(const Operation *operation);
/* For a device, before it runs the launch: the host allocates bytes, and pointer parameters say what they hold. */
void launch_learn_types(const Operation *launch);

#endif
