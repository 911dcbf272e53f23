#include "cli/program.h"

#include "base/i18n.h"
#include "cli/cache.h"
#include "cli/console.h"
#include "cli/jobs.h"
#include "cli/source.h"

/* NULL, with the outcome, if it cannot be built. */
static char *build_into_cache(const RunOptions *options, Request *request, const Toolchain *tools,
                              const CacheSlot *slot, Outcome *outcome) {
    jobs_begin(run_options_seconds_left(options), request->verbose);
    Build build;
    int status = build_begin(&build, request, tools);
    char *stem = path_stem(request->inputs.items[0].path);
    char *executable = status ? NULL : format_string("%s/%s", build.folder, stem);
    free(stem);
    if (status == 0) status = build_all(&build, executable);
    if (status == 0) cache_store(slot, &build, executable);
    show_messages(text_string(&build.messages));
    build_end(&build);

    bool timed_out = jobs_end();
    if (timed_out) cannot_run("%s", _("--timeout expired while the program was being compiled"));
    *outcome = timed_out ? OUTCOME_TIMEOUT : status == EXIT_COMPILE_ERROR ? OUTCOME_COMPILE_ERROR : OUTCOME_CANNOT_RUN;
    if (status == 0 && !timed_out) return executable;
    free(executable);
    return NULL;
}

Program program_get(const RunOptions *options, Request *request, const Toolchain *tools) {
    CacheSlot slot = cache_slot(request, tools);
    Text warnings = {0};
    Program program = {.path = cache_find(&slot, &warnings), .failure = OUTCOME_CANNOT_RUN};
    show_messages(text_string(&warnings));
    text_free(&warnings);
    if (!program.path) program.path = build_into_cache(options, request, tools, &slot, &program.failure);
    free(slot.manifest);
    return program;
}

void program_release(Program *program) { free(program->path); }
