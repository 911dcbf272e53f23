/* exec.c - `heddle exec`: runs a command under supervision, with heddle where it would look for CUDA and ROCm. */
#include "base/words.h"
#include "build/preload/paths.h"
#include "build/search.h"
#include "build/shadows.h"
#include "build/toolchain.h"
#include "cli/commands.h"
#include "diag/display.h"
#include "os/i18n.h"
#include "os/system.h"
#include "supervise/session.h"

#include <errno.h>
#include <string.h>

static const char root_variables[] = TOOLKIT_VARIABLE " CUDA_HOME CUDA_PATH CUDA_ROOT CUDA_BIN_PATH CUDAToolkit_ROOT "
                                                      "HIP_PATH ROCM_PATH ROCM_HOME";
static const char paths_library[] = "libheddle-paths.so";

static void prepend(const char *variable, const char *first, const char *ending) {
    const char *old = getenv(variable);
    char *value = format_string("%s%s%s%s", first, ending, old && *old ? ":" : "", old ? old : "");
    setenv(variable, value, 1);
    free(value);
}

static void set_within(const char *variable, const char *toolkit, const char *ending) {
    unsetenv(variable);
    prepend(variable, toolkit, ending);
}

static void preload_paths(const char *toolkit) {
    char *library = format_string("%s/lib64/%s", toolkit, paths_library);
    prepend("LD_PRELOAD", strchr(library, ' ') ? paths_library : library, ""); /* the loader splits at spaces */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0", "");
    free(library);
}

static void put_headers_first(const char *toolkit) {
    Words folders = given_header_folders(&(Request){0});
    char *shadows = shadow_folder(&folders);
    if (shadows) prepend("CPATH", shadows, "");
    prepend("CPATH", toolkit, "/include/heddle/clang");
    prepend("CPATH", toolkit, "/include");
    free(shadows);
    words_free(&folders);
}

static void hook_python(DeviceChoice device) {
    char *folder = install_path("libexec/heddle/python"), *proxy = device == DEVICE_GPU ? gpu_proxy() : NULL;
    prepend("PYTHONPATH", folder, "");
    setenv("HEDDLE_PROXY", proxy ? proxy : "", 1);
    free(proxy);
    free(folder);
}

static void enter_toolkit(const char *toolkit, DeviceChoice device) {
    Words roots = {0};
    words_split(&roots, root_variables, " ");
    FOR_EACH (variable, roots) setenv(*variable, toolkit, 1);
    words_free(&roots);
    setenv("HEDDLE_DEVICE", device_choice_name(device), 1);
    set_within("CUDACXX", toolkit, "/bin/nvcc");
    set_within("HIPCXX", toolkit, "/bin/amdclang++");
    prepend("PATH", toolkit, "/bin");
    prepend("CMAKE_PREFIX_PATH", toolkit, "");
    /* For the host's own compiler and linker, which may have a real toolkit in their usual folders. */
    if (device == DEVICE_CPU) put_headers_first(toolkit);
    prepend("LIBRARY_PATH", toolkit, "/lib64");
    prepend("LD_LIBRARY_PATH", toolkit, "/lib64");
    prepend("LD_LIBRARY_PATH", toolkit, "/lib64/loaded");
    prepend("LD_RUN_PATH", toolkit, "/lib64");
    preload_paths(toolkit);
    hook_python(device);
}

/* The index of the command. Reads on after an error, so that a --report further along still gets written. */
static int parse(RunOptions *options, int argc, char **argv, Text *error) {
    run_options_read_environment(options, error);
    int index = 0;
    while (index < argc && argv[index][0] == '-') {
        if (strcmp(argv[index], "--") == 0) return index + 1;
        Text problem = {0};
        if (take_run_option(options, argc, argv, &index, &problem) == OPTION_OTHER)
            option_take(NULL, argc, argv, &index, &problem);
        if (!error->length) text_printf(error, "%s", text_string(&problem));
        text_free(&problem);
    }
    return index;
}

static void enter(const Toolchain *tools, Text *error) {
    char *toolkit = tools->device == DEVICE_GPU ? gpu_toolkit(tools->compiler) : install_path("libexec/heddle/toolkit");
    if (!toolkit)
        text_printf(error, _("cannot write to the cache (%s); set HEDDLE_CACHE to a folder of your own"),
                    strerror(errno));
    else if (strchr(toolkit, ':'))
        text_printf(error, _("%s has a colon in it, so it cannot go on the PATH; move it"), toolkit);
    else
        enter_toolkit(toolkit, tools->device);
    free(toolkit);
}

char *exec_prepare(const RunOptions *options, const char *command, DeviceChoice *device, Text *error) {
    if (options->gdb || options->stop_at_finding) {
        text_printf(error, "%s", _("--gdb and --stop-at-finding need one program; give it to `heddle run`"));
        return NULL;
    }
    Toolchain tools = {0};
    if (toolchain_choose(&tools, options->device, NULL, error)) enter(&tools, error);
    *device = tools.device;
    toolchain_free(&tools);
    char *path = error->length ? NULL : program_path(command);
    if (!path && !error->length) text_printf(error, _("there is no program called `%s` to run"), command);
    return path;
}

int command_exec(int argc, char **argv) {
    RunOptions options;
    run_options_init(&options, CHECK_ALL);
    DeviceChoice device = DEVICE_AUTO;
    Text error = {0};
    int first = parse(&options, argc, argv, &error);
    run_options_spare(&options, (const char *const *)argv + first, &error);
    if (!error.length && first == argc) text_printf(&error, "%s", _("no command was named; try `heddle exec make`"));
    char *path = error.length ? NULL : exec_prepare(&options, argv[first], &device, &error);
    if (!path) display_say("%s", text_string(&error));
    int status = path ? session_run_command(&options, device, path, (const char *const *)argv + first)
                      : session_end_unstarted(&options, OUTCOME_CANNOT_RUN);
    free(path);
    text_free(&error);
    run_options_free(&options);
    return status;
}
