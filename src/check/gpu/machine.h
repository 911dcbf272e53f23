/* machine.h - what checks that are lowered for a GPU need of the device that runs them: a GPU's driver, or for tests
 * the CPU back end. No call may wait for a kernel of the program's, unless it says so. */
#ifndef HEDDLE_CHECK_GPU_MACHINE_H
#define HEDDLE_CHECK_GPU_MACHINE_H

#include "check/gpu/guarded_kernel.h"

/* Of whole words of 8 bytes. With `from` 0, they are cleared. */
typedef struct {
    uint64_t to, from, bytes;
} Move;

enum { MAX_MOVES = 32, SURVEYED_BYTES = 4096 };

/* `job` is the machine's own record of one of the program's operations. */
typedef struct {
    uint64_t (*allocate)(uint64_t bytes);          /* 0: there is no room */
    void (*release)(uint64_t address);             /* it may wait for the whole device */
    void *(*map)(size_t bytes, uint64_t *address); /* zeroed host memory that kernels can reach */
    /* These four take effect in their order, and before the next start or move. */
    void (*upload)(uint64_t to, const void *from, size_t bytes);
    void (*clear)(uint64_t address, size_t bytes);
    bool (*download)(void *to, uint64_t from, size_t bytes);
    /* Stores a byte for each run of SURVEYED_BYTES, which says whether all its bits are set. */
    void (*survey)(uint64_t to, uint64_t from, size_t runs);
    bool (*is_untracked)(uint64_t address); /* memory that kernels can use, though heddle did not allocate it */
    unsigned (*processors)(void);

    /* NULL: `error` says why. It may wait for the whole device. */
    void *(*load)(const char *ptx, const char *symbol, const Addresses *variables, Text *error);
    /* Makes room for the larger frames of checked functions. false: there is none, or that would take a wait. */
    bool (*widen_stack)(bool may_wait);
    /* How many blocks of the job, as the program has it, fit on a processor. */
    unsigned (*occupancy)(void *job);
    /* Without `code`, the program's own runs. The status is CUDA's. */
    int (*start)(void *job, void *code, void *context);
    /* These three go into the stream. Moves come in no order, and only once some code was loaded. */
    void (*copy)(void *stream, uint64_t to, uint64_t from, uint64_t bytes);
    void (*move)(void *stream, const Move *moves, size_t count);
    void (*signal)(void *stream, uint64_t word); /* sets it to 1 */
    bool (*has_failed)(void);
    bool (*may_be_held_up)(void); /* by a host function, which may be waiting for the host */
    /* Takes a job back, in the order in which they came. Without `result` it is no launch. */
    void (*finish)(void *job, LaunchResult *result);
} Machine;

#endif
