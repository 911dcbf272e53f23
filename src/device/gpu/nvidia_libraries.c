/* nvidia_libraries.c - the memory and the work of NVIDIA's libraries, which call the driver without passing through
 * heddle. */
#include "core/call_site.h"
#include "core/changes.h"
#include "device/gpu/gpu.h"
#include "diag/unchecked.h"
#include "os/fatbin.h"
#include "os/i18n.h"

#include <dlfcn.h>
#include <string.h>

bool gpu_has_proxy;

static struct {
    unsigned long long loads; /* of any object, when last counted */
    char *name;
} libraries;

static int find_nvidia_library(struct dl_phdr_info *object, size_t size, void *is_first) {
    static const char *const prefixes[] = {"libcublas", "libcudnn",    "libcudss",    "libcufft",    "libcufile",
                                           "libcurand", "libcusolver", "libcusparse", "libcutensor", "libnccl",
                                           "libnpp",    "libnvjpeg",   "libnvshmem",  "libcuda.so"};
    (void)size;
    if (*(bool *)is_first && object->dlpi_adds == libraries.loads) return true;
    *(bool *)is_first = false;
    libraries.loads = object->dlpi_adds;
    const char *slash = strrchr(object->dlpi_name, '/'), *name = slash ? slash + 1 : "";
    /* Once heddle has loaded the driver itself, there is no telling who else uses it. */
    for (size_t i = 0; i < COUNT_OF(prefixes) - (cu != NULL) && !libraries.name; i++)
        if (starts_with(name, prefixes[i])) libraries.name = format_string("%.*s", (int)strcspn(name, "."), name);
    return libraries.name != NULL;
}

bool gpu_has_nvidia_library(void) {
    if (!libraries.name && !gpu_has_proxy) walk_all_objects(find_nvidia_library, &(bool){true});
    return libraries.name || gpu_has_proxy;
}

static void note_library(void) {
    char *message = format_string(
        _("the work of %s, and so unwritten or unread global memory and races between streams or with the host"),
        libraries.name);
    unchecked_note(NULL, message);
    free(message);
}

/* It may read, write and wait for anything. */
void gpu_allow_for_libraries(void) {
    static bool is_done;
    if (!gpu_has_nvidia_library()) return;
    if (current_gpu()->checker) gpu_checker_expect_untracked(current_gpu()->checker);
    if (is_done || gpu_has_proxy) return;
    is_done = true;
    changes_lose_track(NULL);
    listeners_notify(gpu_client->listeners, (ProgramEvent){.kind = EVENT_UNTRACKED_WORK});
    note_library();
}

typedef VEC(const char *) Paths;

static int list_if_it_has_kernels(struct dl_phdr_info *object, size_t size, void *paths) {
    (void)size;
    if (!strstr(object->dlpi_name, "/libcuda.so") && file_has_fatbin(object->dlpi_name))
        VEC_ADD(*(Paths *)paths, object->dlpi_name);
    return 0;
}

static void note_if_out_of_sight(const char *path) {
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!object) return;
    Dl_info own, its;
    if (dladdr(&libraries, &own) &&
        (!dladdr(dlsym(object, "__cudaRegisterFatBinary"), &its) || its.dli_fbase != own.dli_fbase)) {
        char *message = format_string(_("the kernels of %s, which go to NVIDIA's own runtime"), basename(path));
        unchecked_note(NULL, message);
        free(message);
    }
    dlclose(object);
}

/* A PyTorch extension loads heddle, but its calls go to the runtime that PyTorch loaded first. */
void gpu_note_unseen_work(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver || gpu_has_proxy || dlsym(driver, "heddle_driver_is_stand_in")) return;
    Paths paths = {0};
    if (!cu)
        unchecked_note(NULL, _("all work on the GPU, which went straight to NVIDIA's own runtime or driver"));
    else if (gpu_has_nvidia_library())
        note_library();
    else
        walk_all_objects(list_if_it_has_kernels, &paths);
    FOR_EACH (path, paths) note_if_out_of_sight(*path);
    VEC_FREE(paths);
}

cudaMemoryType gpu_memory_type(uint64_t address) {
    unsigned type = 0;
    unsigned is_managed = 0;
    if (cu->cuPointerGetAttribute(&type, DRIVER_POINTER_MEMORY_TYPE, address)) return cudaMemoryTypeUnregistered;
    cu->cuPointerGetAttribute(&is_managed, DRIVER_POINTER_IS_MANAGED, address);
    if (is_managed) return cudaMemoryTypeManaged;
    return type == DRIVER_MEMORY_HOST ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
}

/* While heddle captures a stream, the driver does too. */
static void begin_untracked_work(void *stream) {
    if (gpu_has_nvidia_library()) cu->cuStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
}

static void *end_untracked_work(void *stream) {
    int state = cudaStreamCaptureStatusNone;
    if (cu->cuStreamIsCapturing(stream, &state) || state == cudaStreamCaptureStatusNone) return NULL;
    void *graph = NULL;
    void *executable = NULL;
    size_t count = 0;
    int status = cu->cuStreamEndCapture(stream, &graph);
    if (!status) status = cu->cuGraphGetNodes(graph, NULL, &count);
    if (!status && count) status = cu->cuGraphInstantiateWithFlags(&executable, graph, 0);
    if (status) gpu_client->unsupported(_("the driver cannot capture what a library enqueued in this stream"));
    cu->cuGraphDestroy(graph);
    return executable;
}

static cudaError_t launch_untracked_work(void *work, void *stream) { return cu->cuGraphLaunch(work, stream); }

static void destroy_untracked_work(void *work) { cu->cuGraphExecDestroy(work); }

const UntrackedCapture gpu_untracked_capture = {begin_untracked_work, end_untracked_work, launch_untracked_work,
                                                destroy_untracked_work};
