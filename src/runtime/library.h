/* library.h - what libheddle.so offers to cuBLAS and its kin on the CPU: work in a stream, with operands that the
 * checks see. A call is queued with a copy of its arguments. Its work runs on the device's thread, and asks for each
 * operand before it touches it. */
#ifndef HEDDLE_RUNTIME_LIBRARY_H
#define HEDDLE_RUNTIME_LIBRARY_H

#include "core/operand.h"
#include "heddle/api/cuda_types.h"

typedef struct {
    const char *name; /* must last as long as the process */
    cudaStream_t stream;
    void (*work)(const void *arguments);
    const void *arguments;
    size_t argument_bytes;
    bool waits;   /* the work leaves a result on the caller's stack */
    bool is_tiny; /* so the caller's thread may do it */
} LibraryCall;

/* For a library's constructor: a program that has no kernels must not pick a GPU. */
HEDDLE_API void heddle_library_loaded(void);
HEDDLE_API cudaError_t heddle_library_submit(const LibraryCall *call);
/* Reports that the call, which is not submitted, is refused with the status so named. `why` is a sentence. */
HEDDLE_API void heddle_library_refuse(const LibraryCall *call, const char *status, const char *why);
/* Makes this thread's next runtime call go by that name in findings. */
HEDDLE_API void heddle_library_alias(const char *name);
/* Ends the program with status 125. */
HEDDLE_API _Noreturn void heddle_library_unsupported(const char *name, const char *what);
/* So does this, but under Python it only says that the function is missing, and returns. */
HEDDLE_API void heddle_library_lacks(const char *name);

/* For the work. Where the operand's bytes are, or NULL if this or an earlier operand of the call was at fault. */
HEDDLE_API void *heddle_library_operand(const LibraryOperand *operand);
/* Reports it, and puts the call at fault. */
HEDDLE_API void heddle_library_bad_index(const BadIndex *index);
HEDDLE_API unsigned heddle_library_threads(void);
/* Cuts 0 to `count` into ranges, one for each worker that so many `steps` in all are worth, and returns when they are
 * done. Within a range, it uses no further workers. */
typedef void RangeWork(const void *context, int64_t begin, int64_t end);
HEDDLE_API void heddle_library_share(int64_t count, double steps, RangeWork *work, const void *context);

#endif
