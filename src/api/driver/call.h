/* call.h - what every call of the driver API does first and last. Each is a call of the runtime under another name. */
#ifndef HEDDLE_SRC_API_DRIVER_CALL_H
#define HEDDLE_SRC_API_DRIVER_CALL_H

#include "api/cuda/extensions.h"
#include "api/cuda/runtime_calls.h"
#include "core/device.h"
#include "heddle/api/driver.h"

static const RuntimeCalls *const rt = &heddle_runtime_calls;

/* The body of a function: `status`, which is the runtime's, is evaluated only if the driver is ready for it. */
#define AFTER_INIT(status) (call_begin(__func__, false) ? call_end(status) : call_refusal())
#define IN_CONTEXT(status) (call_begin(__func__, true) ? call_end(status) : call_refusal())
/* A row gives a call's name, the runtime's call that does its work, and its parameters. */
#define FORWARD(name, call, ...)                                                                                       \
    CUresult name(__VA_ARGS__) { return IN_CONTEXT(rt->call); }
/* The same, for a call that needs no context. */
#define FORWARD_FREELY(name, call, ...)                                                                                \
    CUresult name(__VA_ARGS__) { return AFTER_INIT(rt->call); }
/* Programs built with NVIDIA's header, and bindings made from it, ask for this name. */
#define ALSO(name, other) HEDDLE_API __typeof__(name)(other) __attribute__((alias(#name)))
#define ALSO_V2(name) ALSO(name, name##_v2)

bool call_begin(const char *name, bool needs_context);
CUresult call_end(cudaError_t status);
CUresult call_refusal(void);

/* contexts.c */
bool driver_is_initialised(void);
/* NULL if this thread has none. */
CUcontext context_current(void);
CUcontext context_of_device(int device);
/* -1 if the handle is not a live one. */
int context_device(CUcontext context);

/* device_memory.c: fills in the runtime's form of a copy and returns it, or NULL if the copy makes no sense. */
const cudaMemcpy3DParms *copy_shape(cudaMemcpy3DParms *made, const CUDA_MEMCPY3D *shape);
/* The other way. */
CUDA_MEMCPY3D copy_shape_of(const cudaMemcpy3DParms *shape);

#endif
