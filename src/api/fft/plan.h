/* plan.h - cuFFT's plans. A handle is a number that is never given out twice. Safe from any thread. */
#ifndef HEDDLE_SRC_API_FFT_PLAN_H
#define HEDDLE_SRC_API_FFT_PLAN_H

#include "api/maths/calls.h"
#include "cufftXt.h"

enum { AXES = 3, LAST_AXIS = AXES - 1 };

/* How many elements apart neighbours are: along each axis, and in the batch. */
typedef struct {
    int64_t steps[AXES], distance;
} Layout;

typedef struct {
    cufftType type;      /* 0 until the plan is made */
    int64_t sizes[AXES]; /* a lower rank has ones in front */
    int64_t batch;
    bool has_own_layouts; /* otherwise they depend on whether a call is in place */
    Layout input, output;
} Shape;

typedef struct {
    cufftHandle handle;
    Shape shape;
    cudaStream_t stream;
    bool needs_work_area;
    void *work_area;
} Plan;

bool plan_find(cufftHandle handle, Plan *copy);
cudaDataType input_type(cufftType type);
cudaDataType output_type(cufftType type);
/* The elements along the last axis, in an array of that type: a real sequence's spectrum keeps only its first half. */
int64_t line_length(const Shape *shape, cudaDataType type);

#endif
