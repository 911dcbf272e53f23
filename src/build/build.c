#include "build/build.h"

#include "base/path.h"
#include "build/clean_sources.h"
#include "build/dependencies.h"
#include "build/diagnose.h"
#include "build/jobs.h"
#include "build/removed_features.h"
#include "cache/folder.h"
#include "cache/trim.h"
#include "diag/status.h"
#include "os/i18n.h"
#include "os/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_TOOL_ERROR = 255 };

int build_refuse(Build *build, const char *format, ...) {
    text_printf(&build->messages, "heddle: ");
    TEXT_ADD_FORMATTED(&build->messages, format);
    text_printf(&build->messages, "\n");
    return EXIT_CANNOT_RUN;
}

int build_refuse_cache(Build *build, int error) {
    return build_refuse(build, _("cannot write to the cache (%s); set HEDDLE_CACHE to a folder of your own"),
                        strerror(error));
}

int build_begin(Build *build, Request *request, const Toolchain *tools) {
    *build = (Build){.request = request, .tools = tools};
    clock_gettime(CLOCK_REALTIME, &build->started);
    FOR_EACH (input, request->inputs)
        if (input->kind == INPUT_UNKNOWN)
            return build_refuse(build,
                                _("cannot tell what kind of file %s is; name it .cu, .hip, .cpp or .c, or add `-x cu`"),
                                input->path);
    Text error = {0};
    cache_limit(&error);
    int status = error.length ? build_refuse(build, "%s", error.data) : 0;
    text_free(&error);
    return status || entry_make(&build->entry, "programs") ? status : build_refuse_cache(build, errno);
}

bool build_moves_to_spare(Build *build, int status) {
    if (status != EXIT_CANNOT_RUN || !says_no_room(text_string(&build->messages))) return false;
    if (cache_use_spare()) return true;
    build_refuse(build, "%s", _("the disk is full; make room, or set HEDDLE_CACHE to a folder on another"));
    return false;
}

CacheEntry build_keep(Build *build) {
    FOR_EACH (file, build->files) unlink(*file);
    CacheEntry entry = build->entry;
    build->entry = (CacheEntry){0};
    return entry;
}

void build_end(Build *build) {
    entry_release(&build->entry);
    words_free(&build->files);
    words_free(&build->dependencies);
    text_free(&build->messages);
}

const char *build_file(Build *build, const char *ending) {
    words_printf(&build->files, "%s/.%zu%s", build->entry.path, build->files.count, ending);
    return VEC_LAST(build->files);
}

bool build_save(Build *build, const char *path, const Text *text) {
    if (file_write_whole(path, text_string(text), text->length)) return true;
    if (!build->write_error) build->write_error = errno;
    return false;
}

int build_outcome(Build *build, int tool_status, const char *output) {
    if (tool_status == 0) {
        copy_output(&build->messages, output);
        return 0;
    }
    text_free(&build->messages); /* other files' warnings would only hide the error */
    if (jobs_were_stopped()) return EXIT_CANNOT_RUN;
    bool tool_broke = tool_status < 0 || tool_status == EXIT_CANNOT_RUN || says_no_room(output) ||
                      (tool_status > EXIT_SIGNAL_BASE && tool_status != STATUS_TOOL_ERROR);
    if (!tool_broke) return diagnose_failure(build->request, build->tools->device, output, &build->messages);
    text_printf(&build->messages, "%s", output);
    return EXIT_CANNOT_RUN;
}

int build_run(Build *build, Words *command) {
    Text output = {0};
    int status = job_run(command, &output);
    status = build_outcome(build, status, text_string(&output));
    text_free(&output);
    return status;
}

int build_link(Build *build, Words *command, const char *output) {
    int status = build_run(build, command);
    if (status || !linker_ran_out_of_room(output)) return status;
    return build_refuse(build, _("cannot write %s: %s"), output, strerror(ENOSPC));
}

char *standard_flag(const Request *request, const Input *input, const char *dialect) {
    const char *given = request->standard, *pluses = given ? strstr(given, "++") : NULL;
    if (input->kind == INPUT_C) return given && !pluses ? format_string("-std=%s", given) : NULL;
    const char *year = pluses ? pluses + 2 : "17";
    /* heddle's headers need C++11, and nvcc wants each standard's final name. */
    static const char *const renamed[][2] = {{"98 03 0x", "11"}, {"1y", "14"}, {"1z", "17"}, {"2a", "20"}};
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (word_is_among(year, renamed[i][0])) year = renamed[i][1];
    return format_string("-std=%s++%s", dialect, year);
}

/* The files that were read, less the build's own copies of them. */
static void forget_copies(Build *build) {
    Words kept = {0};
    FOR_EACH (file, build->dependencies)
        if (!starts_with(*file, build->entry.path) || ends_with(*file, ".d")) WORDS_ADD(&kept, *file);
    words_free(&build->dependencies);
    build->dependencies = kept;
}

static int compile(Build *build, const Input *input, const char *output) {
    int status = sources_check(build, input);
    if (status) return status;
    size_t known = build->dependencies.count;
    WORDS_ADD(&build->dependencies, input->path); /* first, as make expects */
    status_compiling_file(input->path);
    if (!build->request->verbose) status_wait_begin();
    status = build->tools->device == DEVICE_GPU ? compile_for_gpu(build, input, output)
                                                : compile_for_cpu(build, input, output);
    if (!build->request->verbose) status_wait_end();
    status_idle();
    if (build->write_error) { /* the compiler read the file as it was saved, which is not what it means */
        text_free(&build->messages);
        return build_refuse_cache(build, build->write_error);
    }
    forget_copies(build);
    bool is_quiet = words_contain(&build->request->host, "-w") || build->request->goal >= GOAL_PREPROCESS;
    if (status == 0 && !speaks_hip(build, input) && !is_quiet) removed_features_note(build, known);
    return status;
}

/* To standard output if there is no path. The path may be a device or a pipe, so it is written in place. */
static int deliver(Build *build, const Text *text, const char *path) {
    int status = path ? build_check_output(build, path) : 0;
    if (status) return status;
    FILE *file = path ? fopen(path, "we") : stdout;
    bool written = file && fwrite(text_string(text), 1, text->length, file) == text->length;
    if (file && (path ? fclose(file) : fflush(file)) != 0) written = false;
    return written ? 0 : build_refuse(build, _("cannot write %s (%s)"), path ? path : "stdout", strerror(errno));
}

/* `listing` is where -M alone writes; -MD writes beside the target. */
static int write_rules(Build *build, const char *target, const char *listing) {
    const Request *request = build->request;
    char *beside = format_string("%.*s.d", (int)(path_extension(target) - target), target);
    const char *path = request->goal == GOAL_RULES ? listing : beside;
    Text rule = {0};
    dependencies_write(&rule, target, &build->dependencies, &request->rules);
    int status = deliver(build, &rule, request->rules.file ? request->rules.file : path);
    text_free(&rule);
    free(beside);
    return status;
}

static char *default_output(const Request *request, const char *stem, const char *ending) {
    const char *folder = request->output_folder;
    return format_string("%s%s%s.%s", folder ? folder : "", folder ? "/" : "", stem, ending);
}

/* For -cuda: a file that any C++ compiler turns into the same object. */
static void wrap_assembly(Text *text) {
    Text source = {0};
    text_printf(&source, "__asm__(");
    add_string_literal(&source, text_string(text));
    text_printf(&source, ");\n");
    text_free(text);
    *text = source;
}

/* Preprocessed text and device images pass through a file of the build's. */
static int compile_to_text(Build *build, const Input *input, const char *output) {
    const Request *request = build->request;
    const char *scratch = build_file(build, ".out");
    int status = compile(build, input, scratch);
    Text text = {0};
    file_read(scratch, &text);
    if (request->goal == GOAL_HOST_SOURCE && build->tools->device == DEVICE_CPU) wrap_assembly(&text);
    if (request->image && !wants_bitcode(request) && build->tools->device == DEVICE_CPU)
        text_append(&text, "", 1); /* it is PTX all the same */
    if (status == 0 && request->goal != GOAL_RULES) status = deliver(build, &text, output);
    text_free(&text);
    return status;
}

static int compile_only(Build *build, const Input *input, const char *output) {
    const Request *request = build->request;
    bool ptx = request->goal == GOAL_PTX, is_source = request->goal == GOAL_HOST_SOURCE;
    if (input->kind == INPUT_LINKABLE && request->driver != DRIVER_HEDDLE) return 0; /* as nvcc and hipcc do */
    if (input->kind == INPUT_LINKABLE || (ptx && !has_kernels(input)))
        return build_refuse(build, _("`%s` has nothing to do for %s; leave one of them out"), ptx ? "-ptx" : "-c",
                            input->path);
    const char *ending = ptx ? "ptx" : is_source ? "cu.cpp.ii" : "o";
    char *stem = path_stem(input->path),
         *usual = default_output(request, stem, request->image ? request->image : ending);
    const char *target = output && request->goal != GOAL_RULES ? output : usual;
    words_free(&build->dependencies);
    int status = request->goal == GOAL_OBJECTS ? build_check_output(build, target) : 0;
    if (status == 0)
        status = request->goal == GOAL_OBJECTS ? compile(build, input, target)
                                               : compile_to_text(build, input, ptx || is_source ? target : output);
    if (status == 0 && request->rules.wanted) status = write_rules(build, target, output);
    free(usual);
    free(stem);
    return status;
}

static int compile_each(Build *build, const char *output) {
    size_t sources = 0;
    FOR_EACH (input, build->request->inputs) sources += input->kind != INPUT_LINKABLE;
    if (output && sources > 1)
        return build_refuse(build, "%s", _("one `-o` cannot name the output of several files; leave it out"));
    int status = 0;
    FOR_EACH (input, build->request->inputs)
        if (status == 0) status = compile_only(build, input, output);
    return status;
}

static int archive(Build *build, const Words *objects, const char *output) {
    Words command = {0};
    unlink(output);
    WORDS_ADD(&command, "ar", "qcs", "--", output);
    words_add_all(&command, objects);
    return build_run(build, &command);
}

static int join(Build *build, Words *objects, const char *output) {
    Goal goal = build->request->goal;
    if (goal == GOAL_ARCHIVE) return archive(build, objects, output);
    bool made = false;
    if (goal == GOAL_DEVICE_LINK) return link_device_code(build, objects, output, true, &made);
    const char *device_code = build_file(build, ".o");
    int status = link_device_code(build, objects, device_code, false, &made);
    if (made) WORDS_ADD(objects, device_code);
    return status ? status : link_program(build, objects, output);
}

int build_all(Build *build, const char *output) {
    static const char *const usual[] = {
        [GOAL_LINK] = "a.out", [GOAL_DEVICE_LINK] = "a_dlink.o", [GOAL_ARCHIVE] = "a.a"};
    Request *request = build->request;
    if (request->goal >= GOAL_OBJECTS) return compile_each(build, output);
    if (!output) output = usual[request->goal];
    int status = build_check_output(build, output);
    Words objects = {0};
    FOR_EACH (input, request->inputs) {
        if (status) break;
        WORDS_ADD(&objects, input->kind == INPUT_LINKABLE ? input->path : build_file(build, ".o"));
        if (input->kind != INPUT_LINKABLE) status = compile(build, input, VEC_LAST(objects));
    }
    if (status == 0 && request->rules.wanted && build->dependencies.count) status = write_rules(build, output, NULL);
    if (status == 0) status = build_check_output(build, output); /* now that every header is known */
    if (status == 0) status = join(build, &objects, output);
    words_free(&objects);
    return status;
}
