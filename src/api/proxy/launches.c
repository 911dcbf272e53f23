/* launches.c - checks the launches of the user's kernels. Of any other it notes which buffers it is given. */
#include "api/proxy/proxy.h"
#include "base/words.h"
#include "check/gpu/guarded_kernel.h"
#include "device/gpu/names.h"
#include "diag/unchecked.h"
#include "os/i18n.h"

#include <search.h>
#include <string.h>

/* CUlaunchAttributeID: those that change no result, and two that the checked launch can keep or do without. */
enum { IGNORED, ACCESS_POLICY, COOPERATIVE, SYNC_POLICY, CLUSTER, CLUSTER_POLICY, OVERLAPS_PREVIOUS };
enum { PRIORITY = 8, SYNC_DOMAIN_MAP = 9, SYNC_DOMAIN = 10, SHARED_CARVEOUT = 14 };

const cudaLaunchAttribute cooperative_launch = {.id = (cudaLaunchAttributeID)COOPERATIVE, .val.cooperative = 1};

/* What a CUfunction or a CUkernel stands for. */
typedef struct {
    void *handle; /* first: the key */
    bool is_function, is_users, talks_to_others;
    char *symbol;
    Image *image;
    VEC(ArgumentSlot) slots;
    const void *names[MAX_DEVICES]; /* in the registry */
} KnownKernel;

static void *known;                /* a tsearch tree */
static VEC(KnownKernel *) in_tree; /* the same */

static int compare_handles(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)*(void *const *)a, second = (uintptr_t)*(void *const *)b;
    return (first > second) - (first < second);
}

/* One whose image is unknown may be of the image that goes. */
void kernels_forget(const Image *image) {
    for (size_t i = in_tree.count; i--;) {
        KnownKernel *kernel = in_tree.items[i];
        if (image && kernel->image && kernel->image != image) continue;
        in_tree.items[i] = in_tree.items[--in_tree.count];
        tdelete(kernel, &known, compare_handles);
        VEC_FREE(kernel->slots);
        free(kernel->symbol);
        free(kernel);
    }
}

static KnownKernel *identify(void *handle) {
    const char *symbol = NULL;
    void *owner = NULL;
    bool is_function = !ask.cuFuncGetName(&symbol, handle);
    if (is_function ? ask.cuFuncGetModule(&owner, handle)
                    : ask.cuKernelGetName(&symbol, handle) || ask.cuKernelGetLibrary(&owner, handle))
        return NULL;
    KnownKernel *kernel = xcalloc(1, sizeof *kernel);
    *kernel = (KnownKernel){.handle = handle, .is_function = is_function, .symbol = xstrdup(symbol)};
    kernel->image = is_function ? image_of_module(owner, symbol) : image_of_library(owner);
    kernel->is_users = kernel->image && !image_is_frameworks(kernel->image) && !word_is_among(symbol, "cupy_* cupyx_*");
    kernel->talks_to_others = strstr(symbol, "nccl") || strstr(symbol, "nvshmem");
    for (size_t offset, size; !(is_function ? cu->cuFuncGetParamInfo
                                            : ask.cuKernelGetParamInfo)(handle, kernel->slots.count, &offset, &size);)
        VEC_ADD(kernel->slots, (ArgumentSlot){(uint32_t)offset, (uint32_t)size});
    if (!tsearch(kernel, &known, compare_handles)) out_of_memory();
    VEC_ADD(in_tree, kernel);
    return kernel;
}

static KnownKernel *find_kernel(void *handle) {
    KnownKernel *const *found = (KnownKernel *const *)tfind((const void *)&handle, &known, compare_handles);
    return found ? *found : identify(handle);
}

typedef void WordVisitor(const void *words, size_t bytes);

static void visit_arguments(const KnownKernel *kernel, void **arguments, void **extra, WordVisitor *visit) {
    for (size_t i = 0; arguments && i < kernel->slots.count; i++) {
        ArgumentSlot slot = kernel->slots.items[i];
        uint32_t skipped = -slot.offset % sizeof(uint64_t);
        if (arguments[i] && slot.size > skipped) visit((const char *)arguments[i] + skipped, slot.size - skipped);
    }
    const void *packed = NULL;
    size_t bytes = 0;
    for (; extra && ((uintptr_t)extra[0] == EXTRA_BUFFER || (uintptr_t)extra[0] == EXTRA_BUFFER_SIZE); extra += 2) {
        if ((uintptr_t)extra[0] == EXTRA_BUFFER)
            packed = extra[1];
        else if (extra[1])
            bytes = *(const size_t *)extra[1];
    }
    if (packed) visit(packed, bytes);
}

static void prepare_buffers(const void *words, size_t bytes) {
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        Buffer *buffer = tracked_buffer(word);
        if (buffer && !buffer->freed) spell_out_blank(buffer);
        if (buffer && buffer->allocation.kind == MEMORY_MANAGED) gpu_note_managed_memory();
        if (!buffer && bytes == sizeof word && word > UINT32_MAX && gpu_memory_type(word) != cudaMemoryTypeUnregistered)
            note_untracked_memory();
    }
}

static bool is_dispensable(const cudaLaunchAttribute *attribute) {
    unsigned sizes[3];
    memcpy(sizes, &attribute->val, sizeof sizes);
    unsigned id = attribute->id;
    if (id == CLUSTER) return sizes[0] * sizes[1] * sizes[2] <= 1;
    return id <= OVERLAPS_PREVIOUS || (id >= PRIORITY && id <= SYNC_DOMAIN) || id == SHARED_CARVEOUT;
}

static bool enrol(KnownKernel *kernel) {
    const void **name = &kernel->names[api_thread.device];
    void *function = kernel->handle, *module = NULL;
    if (*name) return true;
    if ((!kernel->is_function && ask.cuKernelGetFunction(&function, kernel->handle)) ||
        ask.cuFuncGetModule(&module, function) ||
        registry_name(name, image_adopt(kernel->image, module), kernel->symbol, true))
        *name = NULL;
    return *name;
}

/* A clause that says why it cannot be checked, or NULL. */
static const char *obstacle(KnownKernel *kernel, const DriverLaunch *launch) {
    if (is_capturing()) return _("which is launched while a graph is captured");
    if (!image_has_ptx(kernel->image)) return _("which has no PTX");
    for (unsigned i = 0; i < launch->attribute_count; i++)
        if (!is_dispensable(&launch->attributes[i])) return _("whose launch has a cluster or an event");
    if (!proxy_use_context()) return _("which runs in a second context of its GPU");
    return enrol(kernel) ? NULL : _("which has no PTX");
}

static void note_gap(const KnownKernel *kernel, const char *why) {
    static bool has_said;
    if (!runtime.checks || (!why && has_said)) return;
    has_said |= !why;
    char *name = why ? kernel_source_name(kernel->symbol) : NULL, *quoted = why ? short_kernel_name(name) : NULL;
    char *message = why ? format_string(_("kernel %s, %s"), quoted, why) : NULL;
    unchecked_note(name, why ? message : _("the kernels that come with a framework or with NVIDIA's libraries"));
    free(message);
    free(quoted);
    free(name);
}

static int check_launch(KnownKernel *kernel, const DriverLaunch *launch, Stream *stream, void **arguments,
                        void **extra) {
    KernelRequest request;
    Kernel *enrolled = NULL;
    cudaError_t status = kernel_unpack(&request, &(cudaKernelNodeParams){
                                                     .func = (void *)kernel->names[api_thread.device],
                                                     .gridDim = {launch->grid.x, launch->grid.y, launch->grid.z},
                                                     .blockDim = {launch->block.x, launch->block.y, launch->block.z},
                                                     .sharedMemBytes = launch->shared_bytes,
                                                     .kernelParams = arguments,
                                                     .extra = extra,
                                                 });
    if (!status) status = registry_kernel(&enrolled, request.function);
    if (status) return (int)status;
    if (request.shared_bytes > (size_t)enrolled->attributes.maxDynamicSharedSizeBytes) /* it may have been raised */
        gpu_kernel_attributes(&enrolled->attributes, enrolled->handle);
    for (unsigned i = 0; i < launch->attribute_count; i++)
        if ((unsigned)launch->attributes[i].id == COOPERATIVE)
            request.is_cooperative = launch->attributes[i].val.cooperative;
    visit_arguments(kernel, request.arguments, NULL, prepare_buffers);
    return (int)kernel_request(&request, stream);
}

int take_launch(const DriverLaunch *launch, void *handle, void **arguments, void **extra) {
    KnownKernel *kernel = launch && handle ? find_kernel(handle) : NULL;
    if (!kernel) {
        note_unknown_launch();
        return NOT_TAKEN;
    }
    const char *why = kernel->is_users ? obstacle(kernel, launch) : NULL;
    Stream *stream = kernel->is_users && !why ? proxy_stream(launch->stream) : NULL;
    if (stream) return check_launch(kernel, launch, stream, arguments, extra);
    journal_note_work();
    note_gap(kernel, why);
    note_unseen_work(launch->stream);
    if (kernel->talks_to_others)
        note_unknown_work(); /* it takes its orders from the host's memory */
    else
        visit_arguments(kernel, arguments, extra, note_escapes_in);
    return NOT_TAKEN;
}

static void note_hidden_launch(const char *gap) {
    if (runtime.checks) unchecked_note(NULL, gap);
    journal_note_work();
    note_unknown_work();
}

void note_graph_launch(void) { note_hidden_launch(_("the CUDA graphs of Python's clients")); }

void note_unknown_launch(void) {
    note_hidden_launch(_("launches by an old call, or of a kernel that heddle cannot identify"));
}
