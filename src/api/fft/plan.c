#include "api/fft/plan.h"

#include "os/i18n.h"

#include <pthread.h>

#define REFUSE(status, ...) (report_refusal(name, NULL, 0, #status, __VA_ARGS__), status)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(Plan) plans;

/* Takes the lock, which `release` gives back. NULL if there is no such plan. */
static Plan *hold(cufftHandle handle) {
    pthread_mutex_lock(&lock);
    FOR_EACH (plan, plans)
        if (plan->handle == handle) return plan;
    return NULL;
}

static cufftResult release(const Plan *plan) {
    pthread_mutex_unlock(&lock);
    return plan ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

bool plan_find(cufftHandle handle, Plan *copy) {
    const Plan *plan = hold(handle);
    if (plan) *copy = *plan;
    return release(plan) == CUFFT_SUCCESS;
}

cufftResult cufftCreate(cufftHandle *plan) {
    static cufftHandle last;
    if (!plan) return CUFFT_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    cufftHandle handle = VEC_PUSH(plans, (Plan){.handle = ++last})->handle;
    pthread_mutex_unlock(&lock);
    *plan = handle;
    return CUFFT_SUCCESS;
}

#define CHANGE(name, parameters, change)                                                                               \
    cufftResult cufft##name parameters {                                                                               \
        Plan *held = hold(plan);                                                                                       \
        if (held) change;                                                                                              \
        return release(held);                                                                                          \
    }

CHANGE(Destroy, (cufftHandle plan), *held = plans.items[--plans.count])
CHANGE(SetStream, (cufftHandle plan, cudaStream_t stream), held->stream = stream)
CHANGE(SetWorkArea, (cufftHandle plan, void *workArea), held->work_area = workArea)
/* It counts only before the plan is made. */
CHANGE(SetAutoAllocation, (cufftHandle plan, int autoAllocate),
       held->needs_work_area = held->shape.type ? held->needs_work_area : !autoAllocate)

static const struct {
    cufftType type;
    cudaDataType input, output;
} types[] = {{CUFFT_C2C, CUDA_C_32F, CUDA_C_32F}, {CUFFT_R2C, CUDA_R_32F, CUDA_C_32F},
             {CUFFT_C2R, CUDA_C_32F, CUDA_R_32F}, {CUFFT_Z2Z, CUDA_C_64F, CUDA_C_64F},
             {CUFFT_D2Z, CUDA_R_64F, CUDA_C_64F}, {CUFFT_Z2D, CUDA_C_64F, CUDA_R_64F}};

static size_t row_of(cufftType type) {
    size_t row = 0;
    while (row < COUNT_OF(types) && types[row].type != type) row++;
    return row;
}

cudaDataType input_type(cufftType type) { return types[row_of(type)].input; }
cudaDataType output_type(cufftType type) { return types[row_of(type)].output; }

int64_t line_length(const Shape *shape, cudaDataType type) {
    bool is_halved = element_is_complex(type) && input_type(shape->type) != output_type(shape->type);
    return is_halved ? (shape->sizes[LAST_AXIS] / 2) + 1 : shape->sizes[LAST_AXIS];
}

typedef struct {
    const void *embed;
    int64_t stride, distance;
} Embedding;

/* What any of the functions that plan is given. */
typedef struct {
    int rank;
    const void *sizes;
    cufftType type;
    int64_t batch;
    Embedding input, output;
    bool is_wide; /* the arrays are of long long */
} Request;

static int64_t along(const Request *request, const void *array, int axis) {
    int at = axis - (AXES - request->rank);
    if (at < 0) return 1;
    return request->is_wide ? ((const long long *)array)[at] : ((const int *)array)[at];
}

/* The first entry of `embed` is never needed. The others may be so small that lines overlap. */
static bool lay_out(const Request *request, const Embedding *given, const Shape *shape, cudaDataType type,
                    Layout *layout) {
    if (given->stride < 1 || given->distance < 1 || (double)given->distance * (double)shape->batch > MAX_SPAN)
        return false;
    *layout = (Layout){.distance = given->distance};
    int64_t step = given->stride;
    for (int axis = LAST_AXIS; axis >= AXES - request->rank; axis--) {
        int64_t used = axis == LAST_AXIS ? line_length(shape, type) : shape->sizes[axis];
        int64_t room = axis == AXES - request->rank ? used : along(request, given->embed, axis);
        if (room < 0 || (double)step * (double)MAX(room, used) > MAX_SPAN) return false;
        layout->steps[axis] = step;
        step *= room;
    }
    return true;
}

static cufftResult find_shape(const char *name, const Request *request, Shape *shape) {
    if (row_of(request->type) == COUNT_OF(types))
        return REFUSE(CUFFT_INVALID_TYPE, _("`%s` is not one that it takes"), "type");
    if (request->rank < 1 || request->rank > AXES)
        return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is not one that it takes"), "rank");
    if (!request->sizes) return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is a null pointer"), "n");
    if (!request->input.embed != !request->output.embed)
        return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is a null pointer"), request->input.embed ? "onembed" : "inembed");
    *shape = (Shape){.type = request->type, .batch = request->batch, .has_own_layouts = request->input.embed != NULL};
    int64_t least = request->batch;
    double total = (double)request->batch;
    for (int axis = 0; axis < AXES; axis++) {
        shape->sizes[axis] = along(request, request->sizes, axis);
        least = MIN(least, shape->sizes[axis]);
        total *= (double)shape->sizes[axis];
    }
    if (least < 1) return REFUSE(CUFFT_INVALID_SIZE, _("a size is %d"), (int)least);
    if (total > MAX_SPAN) return REFUSE(CUFFT_INVALID_SIZE, "%s", _("its sizes are too large"));
    if (shape->has_own_layouts &&
        !(lay_out(request, &request->input, shape, input_type(shape->type), &shape->input) &&
          lay_out(request, &request->output, shape, output_type(shape->type), &shape->output)))
        return REFUSE(CUFFT_INVALID_VALUE, "%s",
                      _("a stride or a distance is not positive, or `inembed` or `onembed` is out of range"));
    return CUFFT_SUCCESS;
}

static cufftResult estimate(const char *name, const Request *request, size_t *bytes) {
    Shape shape;
    if (!bytes) return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is a null pointer"), "workSize");
    *bytes = WORKSPACE_SIZE;
    return find_shape(name, request, &shape);
}

static cufftResult measure(const char *name, cufftHandle handle, const Request *request, size_t *bytes) {
    return release(hold(handle)) ? REFUSE(CUFFT_INVALID_PLAN, "%s", DEAD_HANDLE) : estimate(name, request, bytes);
}

static cufftResult make(const char *name, cufftHandle handle, const Request *request, size_t *bytes) {
    Shape shape;
    if (!bytes) return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is a null pointer"), "workSize");
    cufftResult status = find_shape(name, request, &shape);
    if (status) return status;
    Plan *plan = hold(handle);
    bool is_made = plan && plan->shape.type;
    if (plan && !is_made) plan->shape = shape;
    if (release(plan)) return REFUSE(CUFFT_INVALID_PLAN, "%s", DEAD_HANDLE);
    if (is_made) return REFUSE(CUFFT_INVALID_PLAN, "%s", _("its plan is already made"));
    *bytes = WORKSPACE_SIZE;
    return CUFFT_SUCCESS;
}

static cufftResult create_and_make(const char *name, cufftHandle *handle, const Request *request) {
    if (cufftCreate(handle)) return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is a null pointer"), "plan");
    cufftResult status = make(name, *handle, request, &(size_t){0});
    if (status) cufftDestroy(*handle);
    return status;
}

#define BASIC(count, ...)                                                                                              \
    &(Request) { .rank = COUNT_OF(((int[]){__VA_ARGS__})), .sizes = (int[]){__VA_ARGS__}, .type = type, .batch = count }
#define MANY(kind)                                                                                                     \
    &(Request) { rank, n, kind, batch, {inembed, istride, idist}, {onembed, ostride, odist}, sizeof *n > sizeof(int) }
#define PLANS(shape, request)                                                                                          \
    cufftResult cufftPlan##shape(cufftHandle *plan, HEDDLE_FFT_##shape) {                                              \
        return create_and_make(__func__, plan, request);                                                               \
    }                                                                                                                  \
    cufftResult cufftEstimate##shape(HEDDLE_FFT_##shape, size_t *workSize) {                                           \
        return estimate(__func__, request, workSize);                                                                  \
    }                                                                                                                  \
    cufftResult cufftMakePlan##shape(cufftHandle plan, HEDDLE_FFT_##shape, size_t *workSize) {                         \
        return make(__func__, plan, request, workSize);                                                                \
    }                                                                                                                  \
    cufftResult cufftGetSize##shape(cufftHandle plan, HEDDLE_FFT_##shape, size_t *workSize) {                          \
        return measure(__func__, plan, request, workSize);                                                             \
    }

PLANS(1d, BASIC(batch, nx))
PLANS(2d, BASIC(1, nx, ny))
PLANS(3d, BASIC(1, nx, ny, nz))
PLANS(Many, MANY(type))

cufftResult cufftMakePlanMany64(cufftHandle plan, HEDDLE_FFT_MANY(long long), size_t *workSize) {
    return make(__func__, plan, MANY(type), workSize);
}

cufftResult cufftGetSizeMany64(cufftHandle plan, HEDDLE_FFT_MANY(long long), size_t *workSize) {
    return measure(__func__, plan, MANY(type), workSize);
}

/* 0 if no transform has these types. */
static cufftType type_between(const char *name, cudaDataType input, cudaDataType output, cudaDataType execution) {
    if (execution == CUDA_C_16F || execution == CUDA_C_16BF) heddle_library_unsupported(name, _("16-bit floats"));
    for (size_t row = 0; row < COUNT_OF(types); row++)
        if (types[row].input == input && types[row].output == output) return types[row].type;
    return 0;
}

cufftResult cufftXtMakePlanMany(HEDDLE_FFT_TYPED) {
    return make(__func__, plan, MANY(type_between(__func__, inputtype, outputtype, executiontype)), workSize);
}

cufftResult cufftXtGetSizeMany(HEDDLE_FFT_TYPED) {
    return measure(__func__, plan, MANY(type_between(__func__, inputtype, outputtype, executiontype)), workSize);
}

cufftResult cufftGetSize(cufftHandle plan, size_t *workSize) {
    if (!workSize) return CUFFT_INVALID_VALUE;
    *workSize = WORKSPACE_SIZE;
    Plan found;
    return plan_find(plan, &found) && found.shape.type ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
}

cufftResult cufftGetVersion(int *version) {
    if (version) *version = CUFFT_VERSION;
    return version ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftGetProperty(libraryPropertyType type, int *value) {
    return give_version_part(type, value, CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH) ? CUFFT_SUCCESS
                                                                                             : CUFFT_INVALID_VALUE;
}

#define LACKS_IN_FFT(name) LIBRARY_LACKS(cufft##name, CUFFT_NOT_SUPPORTED)
HEDDLE_FFT_LACKING(LACKS_IN_FFT)
