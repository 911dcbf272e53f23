/* run.c - `heddle run`: builds the program unless the cache has it, then runs it under supervision. */
#include "build/program.h"
#include "cli/cc.h"
#include "cli/commands.h"
#include "cli/gdb.h"
#include "diag/display.h"
#include "os/fatbin.h"
#include "os/i18n.h"
#include "os/system.h"
#include "supervise/session.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A file named `-` is standard input. It is saved in the cache, since findings quote it. */
static void save_standard_input(Request *request, Text *error) {
    FOR_EACH (input, request->inputs) {
        if (strcmp(input->path, "-") != 0) continue;
        static CacheEntry entry; /* held until the run ends */
        Text source = {0};
        bool is_read = file_read("/dev/stdin", &source);
        const char *name = strstr(text_string(&source), "hip/hip_runtime.h") ? KEPT_INPUT ".hip" : KEPT_INPUT ".cu";
        char *path = is_read ? entry_keep_source(&entry, name, &source) : NULL;
        if (path)
            input->path = path;
        else
            text_printf(error, _("cannot save standard input in heddle's cache: %s"), strerror(errno));
        text_free(&source);
        request_take(request, 1, (char *[]){"-I."}, &(int){0}, error);
    }
}

/* Reads on after an error, so that a --report further along still gets written. `error` is the first. */
static void parse(RunOptions *options, Request *request, Words *arguments, int argc, char **argv, Text *error) {
    run_options_read_environment(options, error);
    int index = 0;
    while (index < argc && strcmp(argv[index], "--") != 0) {
        Text problem = {0};
        if (take_run_option(options, argc, argv, &index, &problem) == OPTION_OTHER)
            request_take(request, argc, argv, &index, &problem);
        if (!error->length) text_printf(error, "%s", text_string(&problem));
        text_free(&problem);
    }
    words_add_all(arguments, &request->run_arguments);
    if (index < argc) words_add_array(arguments, (const char *const *)argv + index + 1);
    if (!error->length && (request->goal != GOAL_LINK || request->output || words_contain(&request->linker, "-shared")))
        text_printf(error, "%s", _("`heddle run` keeps no output; use `heddle cc` for -o, -c, -ptx and -shared"));
    if (!error->length) save_standard_input(request, error);
    if (!error->length) request_finish(request, error);
    Words files = {0};
    words_add_all(&files, arguments);
    if (options->reports.count) request_list_files(request, true, &files);
    run_options_spare(options, words_argv(&files), error);
    words_free(&files);
}

static void add_to_library_path(const char *folder) {
    const char *old = getenv("LD_LIBRARY_PATH");
    char *own = install_path(folder), *value = format_string("%s%s%s", old ? old : "", old && *old ? ":" : "", own);
    setenv("LD_LIBRARY_PATH", value, 1);
    free(value);
    free(own);
}

static bool runs_on_cpu(const RunOptions *options, DeviceChoice built_for, const char *path) {
    DeviceChoice device = built_for == DEVICE_AUTO ? options->device : built_for;
    if (device != DEVICE_AUTO) return device == DEVICE_CPU;
    return access("/dev/nvidiactl", F_OK) != 0 && access("/dev/dxg", F_OK) != 0 && !file_has_fatbin(path);
}

static int run_executable(const RunOptions *options, DeviceChoice built_for, const char *path, const Words *arguments) {
    /* A library or a child that brings NVIDIA's runtime then meets heddle's driver, which tells of it. */
    if (runs_on_cpu(options, built_for, path)) add_to_library_path("lib/heddle");
    Words argv = {0};
    gdb_add_command(options, path, &argv);
    WORDS_ADD(&argv, path);
    words_add_all(&argv, arguments);
    int status = session_run(options, built_for, argv.items[0], words_argv(&argv));
    words_free(&argv);
    return status;
}

static int build_and_run(const RunOptions *options, Request *request, const Toolchain *tools, const Words *arguments) {
    add_wrappers_flags(request);
    Program program = program_get(options, request, tools);
    int status = program.path ? run_executable(options, tools->device, program.path, arguments)
                              : session_end_unstarted(options, program.failure);
    program_release(&program);
    return status;
}

/* The executable that the command line names in place of sources, or NULL. */
static char *named_executable(const Request *request, Text *error) {
    const Input *first = request->inputs.items;
    if (!first || first->kind != INPUT_UNKNOWN || access(first->path, X_OK) != 0) return NULL;
    if (request->inputs.count == 1 && !request->given.count)
        return format_string("%s%s", strchr(first->path, '/') ? "" : "./", first->path);
    text_printf(error, _("%s is built already, so it takes no other files or flags; its own arguments go after `--`"),
                first->path);
    return NULL;
}

int command_run(int argc, char **argv) {
    RunOptions options;
    run_options_init(&options, CHECK_ALL);
    Request request = {0};
    Toolchain tools = {0};
    Words arguments = {0};
    Text error = {0};
    parse(&options, &request, &arguments, argc, argv, &error);
    char *executable = error.length ? NULL : named_executable(&request, &error);
    if (!error.length) gdb_prepare(&options, &request, executable != NULL, &error);

    int status = 0;
    if (executable && !error.length) {
        add_to_library_path(
            "lib"); /* a program that g++ linked under `heddle exec` may not know where the runtime is */
        status = run_executable(&options, DEVICE_AUTO, executable, &arguments);
    } else if (!error.length && toolchain_choose(&tools, options.device, NULL, &error)) {
        status = build_and_run(&options, &request, &tools, &arguments);
    } else {
        display_say("%s", text_string(&error));
        status = session_end_unstarted(&options, OUTCOME_CANNOT_RUN);
    }
    free(executable);
    text_free(&error);
    words_free(&arguments);
    toolchain_free(&tools);
    request_free(&request);
    run_options_free(&options);
    return status;
}
