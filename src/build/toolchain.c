#include "build/toolchain.h"

#include "base/path.h"
#include "base/words.h"
#include "build/preload/paths.h"
#include "device/gpu/driver/probe.h"
#include "os/i18n.h"
#include "os/source_text.h"
#include "os/system.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Only the clang of heddle's own LLVM will do: heddle-ptxgen reads its bitcode. */
char *find_clang(void) {
    char *clang = HEDDLE_BUNDLED ? NULL : program_path("clang++-" HEDDLE_LLVM_MAJOR), *own = install_path(HEDDLE_CLANG);
    if (!clang) clang = program_path(own);
    free(own);
    return clang;
}

/* The system's own comes first, since programs will load the system's C++ library. */
static char *find_system_compiler(void) {
    static const char *const names[] = {"/usr/bin/g++", "g++", "c++"};
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !path; i++) path = program_path(names[i]);
    return path;
}

static Text gcc_folder;

/* Left to itself clang takes the newest GCC, which may have come without its C++ headers. */
static void ask_for_gcc_folder(void) {
    char *compiler = find_system_compiler();
    Text answer = {0};
    if (compiler) process_run((const char *const[]){compiler, "-print-file-name=crtbegin.o", NULL}, &answer);
    const char *path = text_string(&answer);
    if (path[0] == '/') text_append(&gcc_folder, path, (size_t)(strrchr(path, '/') - path));
    text_free(&answer);
    free(compiler);
}

void add_system_flags(Words *command) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    words_split(command, HEDDLE_CLANG_FLAGS, " ");
    if (HEDDLE_BUNDLED) pthread_once(&once, ask_for_gcc_folder);
    if (gcc_folder.length) words_printf(command, "--gcc-install-dir=%s", text_string(&gcc_folder));
}

static bool lacks_cxx_library(void) {
    char *compiler = HEDDLE_BUNDLED ? find_system_compiler() : NULL;
    bool lacks = HEDDLE_BUNDLED && !compiler;
    free(compiler);
    return lacks;
}

/* In the wheel, each stand-in is a copy. */
static bool is_stand_in(const char *path) {
    return ends_with(path, TOOLKIT_STAND_IN) || strstr(path, "/libexec/heddle/toolkit/");
}

char *find_nvcc(void) {
    Words folders = {0};
    words_split(&folders, getenv("PATH") ? getenv("PATH") : "/usr/bin", ":");
    char *nvcc = NULL;
    for (size_t i = 0; i < folders.count && !nvcc; i++) {
        char *path = format_string("%s/nvcc", folders.items[i]), *real = realpath(path, NULL);
        if (real && !is_stand_in(real)) nvcc = program_path(path);
        free(real);
        free(path);
    }
    words_free(&folders);
    return nvcc;
}

char *toolkit_of_nvcc(const char *nvcc) {
    char *real = realpath(nvcc, NULL), *bin = path_folder(real ? real : nvcc), *root = path_folder(bin);
    free(bin);
    free(real);
    return root;
}

char *version_line(const char *program, const char *marker) {
    Text output = {0};
    process_run((const char *const[]){program, "--version", NULL}, &output);
    const char *text = text_string(&output), *line = strstr(text, marker);
    while (line && line > text && line[-1] != '\n') line--;
    char *version = line ? format_string("%.*s", (int)strcspn(line, "\n"), line) : xstrdup("");
    text_free(&output);
    return version;
}

static bool choose_cpu(Toolchain *tools, Text *why_not) {
    *tools = (Toolchain){DEVICE_CPU, find_clang(), find_clang(), install_path("libexec/heddle/heddle-ptxgen"), NULL};
    if (access(tools->ptxgen, X_OK) != 0)
        text_printf(why_not,
                    _("this heddle was built without LLVM, so it cannot run kernels on the CPU; run "
                      "`./dev build`, or install llvm-%s-dev and build it again"),
                    HEDDLE_LLVM_MAJOR);
    else if (!tools->compiler)
        text_printf(
            why_not,
            _("clang++-%s is not on the PATH; install it, with `sudo apt install clang-%s` on Debian or Ubuntu"),
            HEDDLE_LLVM_MAJOR, HEDDLE_LLVM_MAJOR);
    else if (lacks_cxx_library())
        text_printf(why_not, "%s",
                    _("this system has no C++ compiler, whose library and linker heddle needs; install it, with `sudo "
                      "apt install g++` on Debian or Ubuntu, or `sudo dnf install gcc-c++` on Fedora or RHEL"));
    return !why_not->length;
}

static bool choose_gpu(Toolchain *tools, const char *architecture, bool explain, Text *why_not) {
    *tools = (Toolchain){DEVICE_GPU, find_nvcc(), program_path("g++"), NULL, NULL};
    if (!tools->linker) tools->linker = program_path("c++");
    if (!tools->compiler && !explain) return false; /* spares the probe's time */

    GpuInfo gpu;
    Text no_gpu = {0};
    if (gpu_probe(&gpu, &no_gpu))
        tools->architecture = format_string("sm_%d%d", gpu.major, gpu.minor);
    else if (architecture && strcmp(architecture, "native") != 0)
        tools->architecture = xstrdup(architecture);

    if (!tools->architecture)
        text_printf(why_not, _("there is no GPU to use (%s); use `--device cpu`"), text_string(&no_gpu));
    else if (!tools->compiler)
        text_printf(why_not, "%s",
                    _("building for the GPU needs nvcc, which is not on the PATH; add the CUDA toolkit's bin "
                      "folder to it, or use `--device cpu`"));
    else if (!tools->linker)
        text_printf(why_not, "%s", _("building for the GPU needs g++, which is not on the PATH; install it"));
    text_free(&no_gpu);
    return !why_not->length;
}

bool toolchain_choose(Toolchain *tools, DeviceChoice wanted, const char *architecture, Text *why_not) {
    if (wanted == DEVICE_GPU) unsetenv(TOOLKIT_VARIABLE); /* under `heddle exec`, nvcc must see NVIDIA's files */
    if (wanted == DEVICE_GPU) return choose_gpu(tools, architecture, true, why_not);
    if (wanted == DEVICE_AUTO) {
        if (choose_gpu(tools, NULL, false, why_not)) return true;
        toolchain_free(tools);
        text_free(why_not);
    }
    return choose_cpu(tools, why_not);
}

void toolchain_free(Toolchain *tools) {
    free(tools->compiler);
    free(tools->linker);
    free(tools->ptxgen);
    free(tools->architecture);
    *tools = (Toolchain){0};
}
