/* link.c - joins objects with libheddle.so, and with the GPU libraries that suit the device. */
#include "build/build.h"
#include "build/dependencies.h"
#include "build/jobs.h"
#include "os/i18n.h"
#include "os/system.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char gpu_libraries[] = "cuda cublas* curand* cufft* cusparse* cusolver* cudnn* nccl* npp* nvrtc* nvjpeg* "
                                    "nvJitLink* nvidia-ml cupti* cufile* nvvm hipblas* rocblas hiprand rocrand hipfft "
                                    "rocfft hipsparse rocsparse hipsolver rocsolver hiprtc rccl";
/* heddle's headers for these need no library, and NVIDIA's need none any more. */
static const char marker_libraries[] = "nvToolsExt nvtx3interop roctx64 rocprofiler-sdk-roctx";
/* For a GPU, heddle's HIP headers call NVIDIA's libraries. */
static const char *const nvidia_names[][2] = {
    {"hipblas", "cublas"}, {"hipblaslt", "cublasLt"}, {"hiprand", "curand"},    {"hiprtc", "nvrtc"},
    {"hipfft", "cufft"},   {"hipsparse", "cusparse"}, {"hipsolver", "cusolver"}};

static void add_searched_folder(Words *command, char *folder) {
    if (access(folder, F_OK) == 0) WORDS_ADD(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder);
    free(folder);
}

static bool has_stand_in(const char *name) {
    char *relative = format_string("lib/heddle/lib%s.so", name), *path = install_path(relative);
    bool found = access(path, F_OK) == 0;
    free(path);
    free(relative);
    return found;
}

static void add_gpu_library(Build *build, Words *flags, const char *given) {
    size_t length = strlen(given) - (ends_with(given, "_static") ? strlen("_static") : 0);
    char *shared = format_string("%.*s", (int)length, given);
    const char *name = shared;
    bool on_cpu = build->tools->device == DEVICE_CPU;
    for (size_t i = 0; i < COUNT_OF(nvidia_names) && !on_cpu; i++)
        if (strcmp(name, nvidia_names[i][0]) == 0) name = nvidia_names[i][1];
    /* Makefiles name libraries that the program never calls. If it does call this one, its header has refused. */
    if (!on_cpu || has_stand_in(name)) words_printf(flags, "-l%s", name);
    free(shared);
}

/* Returns whether there is a GPU library among them. */
static bool translate_flags(Build *build, Words *flags) {
    bool any = false;
    FOR_EACH (flag, build->request->linker) {
        const char *name = starts_with(*flag, "-l") ? *flag + strlen("-l") : "";
        if (word_is_among(name, gpu_libraries)) {
            add_gpu_library(build, flags, name);
            any = true;
        } else if (strcmp(name, "gomp") == 0 && build->tools->device == DEVICE_CPU) {
            WORDS_ADD(flags, "-fopenmp"); /* LLVM's library also serves what g++ compiled */
        } else if (!word_is_among(name, marker_libraries) &&
                   !word_is_among(*flag, "-Wl,--start-group -Wl,--end-group")) {
            WORDS_ADD(flags, *flag);
        }
    }
    return any;
}

static void add_gpu_folders(Words *command, const Toolchain *tools) {
    if (tools->device == DEVICE_CPU) {
        add_searched_folder(command, install_path("lib/heddle"));
        return;
    }
    char *root = toolkit_of_nvcc(tools->compiler);
    add_searched_folder(command, format_string("%s/lib64", root));
    words_printf(command, "-L%s/lib64/stubs", root);
    free(root);
}

/* The linker takes from it only if a kernel launches kernels. */
static void add_device_runtime(Words *command, const char *nvcc) {
    char *root = toolkit_of_nvcc(nvcc), *archive = format_string("%s/lib64/libcudadevrt.a", root);
    if (access(archive, R_OK) == 0) WORDS_ADD(command, archive);
    free(archive);
    free(root);
}

int link_program(Build *build, const Words *objects, const char *output) {
    Request *request = build->request;
    const char *dependency_list = build_file(build, ".d");
    /* ld gives no reason if it cannot make that. */
    if (!build_save(build, dependency_list, &(Text){0})) return build_refuse_cache(build, errno);
    Words command = {0}, flags = {0};
    WORDS_ADD(&command, build->tools->linker, "-o", output, "-pthread", "-Xlinker");
    words_printf(&command, "--dependency-file=%s", dependency_list);
    words_add_all(&command, &request->host);
    if (build->tools->device == DEVICE_CPU) {
        WORDS_ADD(&command, "-Qunused-arguments", "-Wno-unknown-warning-option");
        add_system_flags(&command);
    }
    WORDS_ADD(&command, "-Wl,--start-group"); /* as under nvcc, the order of archives does not matter */
    words_add_all(&command, objects);
    /* Even a program that never calls the runtime loads it, and so can be supervised. */
    add_searched_folder(&command, install_path("lib"));
    WORDS_ADD(&command, "-Wl,--push-state,--no-as-needed", "-lheddle", "-Wl,--pop-state");
    bool may_compile = request->driver == DRIVER_HIPCC && build->tools->device == DEVICE_CPU;
    /* ROCm's runtime library holds hiprtc too. */
    if (may_compile) WORDS_ADD(&flags, "-Wl,--push-state,--as-needed", "-lhiprtc", "-Wl,--pop-state");
    if (translate_flags(build, &flags) || may_compile) add_gpu_folders(&command, build->tools);
    FOR_EACH (folder, request->library_folders) WORDS_ADD(&command, "-L", *folder);
    words_add_all(&command, &flags);
    words_free(&flags);
    if (build->tools->device == DEVICE_GPU) add_device_runtime(&command, build->tools->compiler);
    WORDS_ADD(&command, "-Wl,--end-group", "-ldl", "-lrt");
    int status = build_link(build, &command, output);

    Words read = {0};
    if (status == 0) dependencies_read(dependency_list, &read);
    FOR_EACH (file, read)
        if (!starts_with(*file, build->entry.path) || !ends_with(*file, ".o")) WORDS_ADD(&build->dependencies, *file);
    words_free(&read);
    return status;
}

int twins_merge(Build *build, const char *twins, const char *object) {
    if (!twins) return 0;
    const char *both = build_file(build, ".o");
    Words command = {0};
    WORDS_ADD(&command, "ld", "-r", "-o", both, object, twins);
    int status = build_link(build, &command, both);
    Text bytes = {0}; /* the two may be on different file systems */
    if (status == 0 && !(file_read(both, &bytes) && file_write_whole(object, bytes.data, bytes.length)))
        status = build_refuse(build, _("cannot write %s: %s"), object, strerror(errno));
    text_free(&bytes);
    return status;
}
