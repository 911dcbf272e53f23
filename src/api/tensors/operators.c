/* operators.c - tells the checks which bytes an operator uses, as for a call to cuBLAS. */
#include "api/tensors/tensors.h"
#include "os/i18n.h"
#include "runtime/capture.h"
#include "runtime/library_work.h"
#include "runtime/runtime.h"

enum { LINE = 64 };

typedef struct {
    const TensorOperand *operands;
    size_t count;
    bool *is_faulty;
} Operator;

static uint64_t element_count(const TensorOperand *tensor) {
    uint64_t count = 1;
    for (uint32_t i = 0; i < tensor->rank; i++) count *= (uint64_t)tensor->sizes[i];
    return count;
}

/* In bytes from the first. */
static uint64_t element_offset(const TensorOperand *tensor, uint64_t number) {
    uint64_t offset = 0;
    for (uint32_t i = tensor->rank; i--; number /= (uint64_t)tensor->sizes[i])
        offset += number % (uint64_t)tensor->sizes[i] * (uint64_t)tensor->strides[i];
    return offset * tensor->element_size;
}

static uint64_t span_of(const TensorOperand *tensor) {
    return element_offset(tensor, element_count(tensor) - 1) + tensor->element_size;
}

/* No element lies across two lines, since its size is a power of two. */
static StridedSet flagged_bytes(const TensorOperand *tensor, const bool *flags) {
    uint64_t line_count = (span_of(tensor) + LINE - 1) / LINE, count = element_count(tensor);
    uint64_t *lines = xcalloc(line_count, sizeof *lines);
    for (uint64_t i = 0; i < count; i++) {
        if (flags && !flags[i]) continue;
        uint64_t offset = element_offset(tensor, i);
        lines[offset / LINE] |= ((UINT64_C(1) << tensor->element_size) - 1) << offset % LINE;
    }
    StridedSet bytes = {0};
    for (uint64_t i = 0; i < line_count; i++) strided_set_add_line(&bytes, i * LINE, lines[i]);
    free(lines);
    return bytes;
}

static StridedSet used_bytes(const TensorOperand *tensor) {
    Repeat repeats[MAX_REPEATS];
    unsigned count = 0;
    for (uint32_t i = 0; i < tensor->rank; i++) {
        if (tensor->sizes[i] == 1) continue;
        if (count == MAX_REPEATS) return flagged_bytes(tensor, tensor->used);
        repeats[count++] = (Repeat){tensor->strides[i] * tensor->element_size, (uint64_t)tensor->sizes[i]};
    }
    if (tensor->used) return flagged_bytes(tensor, tensor->used);
    StridedSet bytes = {0};
    strided_set_add(&bytes, &(ByteRanges){&(ByteRange){0, tensor->element_size}, 1, 1}, repeats, count);
    return bytes;
}

static bool use_operand(const TensorOperand *tensor) {
    StridedSet used = used_bytes(tensor);
    StridedSet unwritten = tensor->unwritten ? flagged_bytes(tensor, tensor->unwritten) : (StridedSet){0};
    LibraryOperand operand = {.name = tensor->name,
                              .address = tensor->address,
                              .element_size = tensor->element_size,
                              .run_length = span_of(tensor) / tensor->element_size,
                              .runs = 1,
                              .use = (OperandUse)tensor->use,
                              .is_tensor = true,
                              .elements = &used,
                              .unwritten = &unwritten};
    bool is_sound = heddle_library_operand(&operand);
    strided_set_free(&used);
    strided_set_free(&unwritten);
    return is_sound;
}

static void use_operands(const void *arguments) {
    const Operator *call = arguments;
    for (size_t i = 0; i < call->count; i++) *call->is_faulty |= !use_operand(&call->operands[i]);
}

static cudaError_t enter(cudaStream_t handle, const TensorOperand *operands, size_t count) {
    Stream *stream = stream_find(handle);
    if (stream && capture_intercepts(stream))
        return api_explain(capture_fail(stream, cudaErrorStreamCaptureUnsupported),
                           _("on the CPU, a graph cannot capture PyTorch's own operators"));
    bool is_faulty = false;
    Operator call = {operands, count, &is_faulty};
    cudaError_t status = host_catch_up();
    if (!status)
        status =
            library_submit(&(LibraryCall){api_thread.name, handle, use_operands, &call, sizeof call, .is_tiny = true});
    if (!status) status = host_catch_up();
    return !status && is_faulty ? cudaErrorIllegalAddress : status;
}

cudaError_t heddle_operator_enter(const char *name, cudaStream_t stream, const TensorOperand *operands, size_t count) {
    api_thread.alias = name;
    return API(enter(stream, operands, count));
}

static cudaError_t find_unwritten(bool *any, const TensorOperand *tensor, bool *flags) {
    cudaError_t status = host_catch_up();
    uint64_t start = 0;
    const Buffer *buffer = buffer_find((uintptr_t)tensor->address, &start);
    if (status || !buffer || buffer->freed || span_of(tensor) > buffer->allocation.size - start) return status;
    const InitMap *map = &buffer->allocation.init;
    uint64_t end = start + span_of(tensor);
    *any = init_map_next(map, start, end, false) < end;
    for (uint64_t i = 0, count = *any && flags ? element_count(tensor) : 0; i < count; i++) {
        uint64_t at = start + element_offset(tensor, i);
        flags[i] = init_map_next(map, at, at + tensor->element_size, false) < at + tensor->element_size;
    }
    return cudaSuccess;
}

bool heddle_tensor_unwritten(const TensorOperand *tensor, bool *flags) {
    bool any = false;
    (void)API(find_unwritten(&any, tensor, flags));
    return any;
}

bool heddle_operators_may_race(void) { return runtime.checks & CHECK_RACE && streams_were_created(); }

static cudaError_t learn_type(const void *pointer, Element element) {
    Buffer *buffer = buffer_of(allocation_find((uintptr_t)pointer));
    if (!buffer || !buffer->is_frameworks || !(runtime.checks & CHECK_INIT)) return cudaSuccess;
    cudaError_t status = host_catch_up(); /* the device's thread writes this too */
    if (!buffer->allocation.element.name) buffer->allocation.element = element;
    return status;
}

cudaError_t heddle_tensor_copy(const char *name, cudaStream_t stream, void *to, const void *from, size_t count,
                               const char *type, uint32_t element_size) {
    cudaError_t status = API(learn_type(from, (Element){.name = type, .size = element_size}));
    if (status) return status;
    api_thread.alias = name;
    return cudaMemcpyAsync(to, from, count * element_size, cudaMemcpyDefault, stream);
}
