#include "build/program.h"

#include "base/path.h"
#include "build/jobs.h"
#include "build/manifest.h"
#include "build/preload/paths.h"
#include "build/search.h"
#include "diag/display.h"
#include "os/i18n.h"
#include "os/system.h"

#include <unistd.h>

static void add_and_free(Text *key, char *string) {
    add_field(key, string);
    free(string);
}

static void add_programs(Text *key, const Request *request, const Toolchain *tools) {
    const char *nvccs_choice = getenv("NVCC_CCBIN") ? getenv("NVCC_CCBIN") : "gcc";
    const char *host = request->host_compiler ? request->host_compiler : nvccs_choice;
    const char *programs[] = {"/proc/self/exe",
                              tools->compiler,
                              tools->linker,
                              tools->ptxgen,
                              "ld",
                              tools->device == DEVICE_GPU ? host : NULL};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        char *path = programs[i] ? program_path(programs[i]) : NULL;
        add_and_free(key, path ? file_identity(path) : NULL);
        free(path);
    }
    char *llvm = install_path(HEDDLE_LLVM_LIBRARY);
    add_and_free(key, file_identity(llvm));
    free(llvm);
}

/* All that is known before a build. The rest is left to the manifest. */
static Digest key_of(const Request *request, const Toolchain *tools) {
    Text key = {0};
    add_programs(&key, request, tools);
    Words variables = {0};
    words_split(&variables, COMPILER_VARIABLES " HEDDLE_WARP_SIZE " TOOLKIT_VARIABLE, " ");
    FOR_EACH (variable, variables) add_field(&key, getenv(*variable));
    words_free(&variables);
    add_field(&key, tools->architecture);
    add_field(&key, language_wanted_is_chinese() ? "zh" : "en"); /* the notes are kept too */
    add_and_free(&key, install_path(""));
    add_and_free(&key, realpath(".", NULL));
    for (size_t i = 0; i < request->given.count; i++) add_field(&key, request->given.items[i]);
    for (size_t i = 0; i < request->inputs.count; i++) {
        add_field(&key, request->inputs.items[i].path);
        add_field(&key, digest_of_file(request->inputs.items[i].path).hex);
    }
    Digest digest = digest_of(&key);
    text_free(&key);
    return digest;
}

static char *path_in(const CacheEntry *entry, const Request *request) {
    char *stem = path_stem(request->inputs.items[0].path), *path = format_string("%s/%s", entry->path, stem);
    free(stem);
    return path;
}

static bool find(Program *program, const Request *request, const Digest *key) {
    if (!entry_find(&program->entry, "programs", key)) return false;
    program->path = path_in(&program->entry, request);
    Text messages = {0};
    bool is_good = access(program->path, X_OK) == 0 && manifest_holds(program->path, key, &messages, NULL);
    if (is_good)
        show_messages(text_string(&messages));
    else
        program_release(program);
    text_free(&messages);
    return is_good;
}

/* Returns whether to try again, in the spare cache. */
static bool build(Program *program, Request *request, const Toolchain *tools, const Digest *key) {
    Build build;
    int status = build_begin(&build, request, tools);
    char *path = status ? NULL : path_in(&build.entry, request);
    if (status == 0) status = build_all(&build, path);
    bool again = build_moves_to_spare(&build, status);
    if (status == 0) {
        bool is_kept = manifest_write(path, key, &build);
        program->entry = build_keep(&build);
        program->path = path;
        if (is_kept) entry_publish(&program->entry, key);
    } else {
        program->failure = status == EXIT_COMPILE_ERROR ? OUTCOME_COMPILE_ERROR : OUTCOME_CANNOT_RUN;
        free(path);
    }
    if (!again) show_messages(text_string(&build.messages));
    build_end(&build);
    return again;
}

Program program_get(const RunOptions *options, Request *request, const Toolchain *tools) {
    Program program = {0};
    Digest key = key_of(request, tools);
    if (find(&program, request, &key)) return program;
    jobs_begin(run_options_seconds_left(options), request->verbose);
    while (build(&program, request, tools, &key) && !find(&program, request, &key)) continue;
    if (jobs_end()) {
        display_say("%s", _("--timeout expired while the program was being compiled"));
        program_release(&program);
        program.failure = OUTCOME_TIMEOUT;
    }
    return program;
}

void program_release(Program *program) {
    entry_release(&program->entry);
    free(program->path);
    program->path = NULL;
}
