/* transform.c - runs a plan. The data go through a packed grid in double precision. An inverse transform is the forward
 * one between conjugations. */
#include "api/fft/fourier.h"
#include "api/fft/plan.h"
#include "os/i18n.h"

#include <complex.h>
#include <string.h>

enum { STRIP_WIDTH = 16, ELEMENTS_PER_WORKER = 1 << 15, STEPS_PER_ELEMENT = 4 };

typedef struct {
    Plan plan;
    void *input, *output;
    bool is_inverse;
} Transform;

/* The input or the output, where the host can reach it. */
typedef struct {
    cudaDataType type;
    Layout layout;
    int64_t line_length;
    void *data;
} Side;

/* In place, a real line is padded to the size of its spectrum. */
static Layout basic_layout(const Transform *call, cudaDataType type) {
    const Shape *shape = &call->plan.shape;
    bool is_padded = call->input == call->output && !element_is_complex(type);
    int64_t line = is_padded ? 2 * line_length(shape, CUDA_C_64F) : line_length(shape, type);
    return (Layout){{line * shape->sizes[1], line, 1}, line * shape->sizes[1] * shape->sizes[0]};
}

static Side reach_side(const Transform *call, OperandUse use) {
    const Shape *shape = &call->plan.shape;
    bool is_input = use == OPERAND_READ;
    Side side = {.type = (is_input ? input_type : output_type)(shape->type),
                 .layout = is_input ? shape->input : shape->output};
    if (!shape->has_own_layouts) side.layout = basic_layout(call, side.type);
    side.line_length = line_length(shape, side.type);
    unsigned size = element_size(side.type);
    const Repeat repeats[] = {{side.layout.distance * size, shape->batch},
                              {side.layout.steps[0] * size, shape->sizes[0]},
                              {side.layout.steps[1] * size, shape->sizes[1]},
                              {side.layout.steps[LAST_AXIS] * size, side.line_length}};
    StridedSet bytes = {0};
    strided_set_add(&bytes, &(ByteRanges){&(ByteRange){0, size}, 1, 1}, repeats, COUNT_OF(repeats));
    side.data = reach_part(is_input ? "idata" : "odata", is_input ? call->input : call->output, size,
                           bytes.hull.end / size, bytes, use);
    return side;
}

/* Lines are numbered through the whole batch. */
static int64_t line_start(const Shape *shape, const Layout *layout, int64_t line) {
    int64_t plane = line / shape->sizes[1];
    return (plane / shape->sizes[0] * layout->distance) + (plane % shape->sizes[0] * layout->steps[0]) +
           (line % shape->sizes[1] * layout->steps[1]);
}

/* Programs repeat their transforms, so the device's thread keeps the last one of each axis. */
static const Fourier *fourier_of(const Shape *shape, int axis) {
    static Fourier *kept[AXES];
    if (!kept[axis] || kept[axis]->length != shape->sizes[axis]) {
        fourier_free(kept[axis]);
        kept[axis] = fourier_new(shape->sizes[axis]);
    }
    return kept[axis];
}

typedef struct {
    const Shape *shape;
    bool is_inverse;
    Side input, output;
    Number *grid;
    int64_t first_line, width; /* of the grid */
    const Fourier *fourier;    /* along the axis at hand */
    int64_t step;              /* in the grid, along that axis */
} Run;

/* The last axis comes first, unless the output is real: only the other axes' transforms make each line symmetric. */
static void load_lines(const void *context, int64_t begin, int64_t end) {
    const Run *run = context;
    const Side *side = &run->input;
    Number *line = xcalloc(2 * run->fourier->length, sizeof *line);
    for (int64_t number = begin; number < end; number++) {
        int64_t start = line_start(run->shape, &side->layout, run->first_line + number);
        for (int64_t i = 0; i < side->line_length; i++) {
            Number value = element_load(side->type, side->data, start + (i * side->layout.steps[LAST_AXIS]));
            line[i] = run->is_inverse ? conj(value) : value;
        }
        if (element_is_complex(run->output.type)) fourier_run(run->fourier, line, line + run->fourier->length, 1);
        memcpy(run->grid + (number * run->width), line, run->width * sizeof *line);
    }
    free(line);
}

static void store_lines(const void *context, int64_t begin, int64_t end) {
    const Run *run = context;
    const Side *side = &run->output;
    Number *line = element_is_complex(side->type) ? NULL : xcalloc(2 * side->line_length, sizeof *line);
    for (int64_t number = begin; number < end; number++) {
        const Number *from = run->grid + (number * run->width);
        if (line) {
            for (int64_t i = 0; i < side->line_length; i++)
                line[i] = i < run->width ? from[i] : conj(from[side->line_length - i]);
            fourier_run(run->fourier, line, line + side->line_length, 1);
            from = line;
        }
        int64_t start = line_start(run->shape, &side->layout, run->first_line + number);
        for (int64_t i = 0; i < side->line_length; i++) /* subtracting, unlike conj, makes no negative zeros */
            element_store(side->type, side->data, start + (i * side->layout.steps[LAST_AXIS]),
                          run->is_inverse ? __builtin_complex(creal(from[i]), 0 - cimag(from[i])) : from[i]);
    }
    free(line);
}

/* The sequences along another axis than the last. Neighbours are copied out together, so that they stay in the cache.
 */
static void transform_columns(const void *context, int64_t begin, int64_t end) {
    const Run *run = context;
    int64_t length = run->fourier->length, most = MIN(STRIP_WIDTH, run->step);
    Number *strip = xcalloc(2 * length * most, sizeof *strip);
    for (int64_t count; begin < end; begin += count) {
        count = MIN(MIN(most, end - begin), run->step - (begin % run->step));
        Number *first = run->grid + (begin / run->step * run->step * length) + (begin % run->step);
        for (int64_t i = 0; i < length; i++)
            memcpy(strip + (i * count), first + (i * run->step), count * sizeof *strip);
        fourier_run(run->fourier, strip, strip + (length * count), count);
        for (int64_t i = 0; i < length; i++)
            memcpy(first + (i * run->step), strip + (i * count), count * sizeof *strip);
    }
    free(strip);
}

/* Where there are too few sequences for the workers, those share each one's passes instead. */
static void along_axis(Run *run, int axis, int64_t sequences, RangeWork *step) {
    run->fourier = fourier_of(run->shape, axis);
    double steps = (double)sequences * (double)run->fourier->length * STEPS_PER_ELEMENT;
    heddle_library_share(sequences, sequences < heddle_library_threads() ? 0 : steps, step, run);
}

static void run_batch(Run *run, bool all_at_once) {
    const Shape *shape = run->shape;
    int64_t lines_in_entry = shape->sizes[0] * shape->sizes[1], all_lines = shape->batch * lines_in_entry;
    int64_t entries = ((int64_t)heddle_library_threads() * ELEMENTS_PER_WORKER / (lines_in_entry * run->width)) + 1;
    int64_t most_lines = all_at_once ? all_lines : MIN(entries * lines_in_entry, all_lines);
    run->grid = xcalloc(most_lines * run->width, sizeof *run->grid);
    for (; run->first_line < all_lines; run->first_line += most_lines) {
        int64_t lines = MIN(most_lines, all_lines - run->first_line);
        along_axis(run, LAST_AXIS, lines, load_lines);
        run->step = run->width;
        for (int axis = LAST_AXIS; axis--; run->step *= shape->sizes[axis])
            if (shape->sizes[axis] > 1)
                along_axis(run, axis, lines * run->width / shape->sizes[axis], transform_columns);
        along_axis(run, LAST_AXIS, lines, store_lines);
    }
    free(run->grid);
}

static void work(const void *arguments) {
    const Transform *call = arguments;
    const Shape *shape = &call->plan.shape;
    Run run = {.shape = shape, .is_inverse = call->is_inverse, .width = line_length(shape, CUDA_C_64F)};
    if (call->plan.work_area) reach_array("workArea", call->plan.work_area, 1, WORKSPACE_SIZE, OPERAND_WRITTEN);
    run.input = reach_side(call, OPERAND_READ);
    run.output = reach_side(call, OPERAND_WRITTEN);
    bool may_overwrite_later_input = shape->has_own_layouts && call->input == call->output;
    if (run.output.data) run_batch(&run, may_overwrite_later_input);
}

#define REFUSE(status, ...) (report_refusal(name, &call, sizeof call, #status, __VA_ARGS__), status)

/* A `type` of 0 is the plan's own. With a real output, any direction will do. */
static cufftResult execute(const char *name, cufftHandle handle, cufftType type, void *input, void *output,
                           int direction) {
    Transform call = {.input = input, .output = output};
    if (!plan_find(handle, &call.plan) || !call.plan.shape.type) return REFUSE(CUFFT_INVALID_PLAN, "%s", DEAD_HANDLE);
    if (type && type != call.plan.shape.type)
        return REFUSE(CUFFT_INVALID_VALUE, "%s", _("its plan was made for another type of transform"));
    if (!input || !output) return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is a null pointer"), input ? "odata" : "idata");
    cudaDataType from = input_type(call.plan.shape.type), to = output_type(call.plan.shape.type);
    if (((uintptr_t)input | (uintptr_t)output) % MAX(element_size(from), element_size(to)))
        return REFUSE(CUFFT_INVALID_VALUE, "%s",
                      _("`idata` and `odata` must be aligned as complex numbers are, even if they are real"));
    if (element_is_complex(to) && direction != CUFFT_FORWARD && (from != to || direction != CUFFT_INVERSE))
        return REFUSE(CUFFT_INVALID_VALUE, _("`%s` is not one that it takes"), "direction");
    if (call.plan.needs_work_area && !call.plan.work_area)
        return REFUSE(CUFFT_NO_WORKSPACE, "%s", _("its plan allocates no work area, and was given none"));
    call.is_inverse = from == to ? direction == CUFFT_INVERSE : element_is_complex(from);
    LibraryCall queued = {
        .name = name, .stream = call.plan.stream, .work = work, .arguments = &call, .argument_bytes = sizeof call};
    return heddle_library_submit(&queued) ? CUFFT_EXEC_FAILED : CUFFT_SUCCESS;
}

#define COMPLEX(type, T)                                                                                               \
    cufftResult cufftExec##type(cufftHandle plan, T *idata, T *odata, int direction) {                                 \
        return execute(__func__, plan, CUFFT_##type, idata, odata, direction);                                         \
    }
#define REAL(type, From, To)                                                                                           \
    cufftResult cufftExec##type(cufftHandle plan, From *idata, To *odata) {                                            \
        return execute(__func__, plan, CUFFT_##type, idata, odata, CUFFT_FORWARD);                                     \
    }

COMPLEX(C2C, cufftComplex)
COMPLEX(Z2Z, cufftDoubleComplex)
REAL(R2C, cufftReal, cufftComplex)
REAL(C2R, cufftComplex, cufftReal)
REAL(D2Z, cufftDoubleReal, cufftDoubleComplex)
REAL(Z2D, cufftDoubleComplex, cufftDoubleReal)

cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction) {
    return execute(__func__, plan, 0, input, output, direction);
}
