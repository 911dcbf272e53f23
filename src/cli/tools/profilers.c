/* profilers.c - nvprof, nsys and ncu, as a run with --profile. A saved profile is a JSON report under the name that
 * the tool would give its own file, so that a Makefile finds it. */
#include "cli/tools/program.h"
#include "cli/tools/tools.h"
#include "diag/display.h"
#include "diag/members.h"
#include "formats/formats.h"
#include "os/folders.h"
#include "os/i18n.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

/* How one tool spells things. */
typedef struct {
    const char *switches, *output, *import, *kernel;
    const char *ending;  /* of a saved profile */
    const char *granted; /* flags that ask for what is shown anyway */
    bool always_saves, uses_stderr;
} Dialect;

static const Dialect nvprof = {
    .switches = "--print-* -s --csv -f --force-overwrite --analysis-metrics --dependency-analysis --quiet --query-* "
                "--profile-all-processes --profile-child-processes",
    .output = "-o --export-profile --output-profile",
    .import = "-i --import-profile",
    .kernel = "",
    .ending = "",
    .granted = "-s --print-summary --print-gpu-summary --print-gpu-trace --profile-child-processes",
    .uses_stderr = true};
static const Dialect nsys_profile = {.switches = "-f --force-overwrite --stats",
                                     .output = "-o --output",
                                     .import = "",
                                     .kernel = "",
                                     .ending = ".nsys-rep",
                                     .granted = "--stats -w --show-output",
                                     .always_saves = true};
static const Dialect ncu = {
    .switches =
        "-f --force-overwrite --csv --nvtx --quiet --verbose --open-in-ui --details-all --list-* --query-metrics "
        "--call-stack --null-stdin --forward-signals --disable-profiler-start-stop",
    .output = "-o --export",
    .import = "-i --import",
    .kernel = "-k --kernel-name",
    .ending = ".ncu-rep",
    .granted = "--target-processes"};

typedef struct {
    FILE *stream;
    char *log, *output;
    const char *kernel; /* NULL: all */
    regex_t *pattern;   /* if it began with regex: */
} View;

static void introduce(const char *name) {
    display_say(_("standing in for %s: it counts what a GPU would do, and shows no times, since a CPU's say nothing "
                  "about a GPU's"),
                name);
}

static bool is_wanted(const View *view, const char *kernel) {
    if (view->pattern) return regexec(view->pattern, kernel, 0, NULL, 0) == 0;
    char *bare = format_string("%.*s", (int)strcspn(kernel, "<"), kernel), *scope = strrchr(bare, ':');
    bool is_named = strcmp(kernel, view->kernel) == 0 || strcmp(scope ? scope + 1 : bare, view->kernel) == 0;
    free(bare);
    return is_named;
}

static void keep_wanted(const View *view, json_t *report, const char *member) {
    json_t *kept = json_array();
    FOR_EACH_ENTRY (row, json_object_get(report, member))
        if (is_wanted(view, member_text(row, "kernel"))) json_array_append(kept, row);
    json_object_set_new(report, member, kept);
}

static bool show(const View *view, json_t *report) {
    Text text = {0};
    if (view->kernel) {
        keep_wanted(view, report, "profile");
        keep_wanted(view, report, "profile_launches");
    }
    if (view->kernel && !member_count(report, "profile_launches"))
        display_say(_("no kernel that ran matches `%s`"), view->kernel);
    else
        profile_describe(report, &text);
    bool is_shown = view->log ? save_report(&text, view->log)
                              : fputs(text_string(&text), view->stream) >= 0 && fflush(view->stream) == 0;
    text_free(&text);
    return is_shown;
}

static int conclude(const ToolResult *result, const void *context) {
    const View *view = context;
    if (!json_object_get(result->report, "profile")) return result->status;
    bool is_done = show(view, result->report);
    if (view->output && write_report(result->report, NULL, 0, view->output))
        display_say(_("saved %s, which heddle's stand-ins can read and NVIDIA's viewers cannot"), view->output);
    else if (view->output)
        is_done = false;
    return is_done ? result->status : EXIT_CANNOT_RUN;
}

/* NULL if it is no profile of heddle's. */
static json_t *load(const char *path) {
    json_t *report = json_load_file(path, 0, NULL);
    if (json_is_array(json_object_get(report, "profile_launches"))) return report;
    json_decref(report);
    return NULL;
}

static int show_saved(const Flags *flags, const View *view, const char *path) {
    if (!path_exists("%s", path)) return cannot_run(_("cannot read %s: %s"), path, strerror(ENOENT));
    json_t *report = load(path);
    if (!report) return cannot_run(_("%s is not a profile that heddle saved; it cannot read NVIDIA's"), path);
    flags_say_left(flags);
    bool is_shown = show(view, report);
    json_decref(report);
    return is_shown ? 0 : EXIT_CANNOT_RUN;
}

static char *output_path(Flags *flags, const Dialect *dialect) {
    char *given = tool_take_path(flags, dialect->output), *path = NULL;
    if (given) {
        path = format_string("%s%s", given, ends_with(given, dialect->ending) ? "" : dialect->ending);
    } else if (dialect->always_saves) {
        unsigned number = 1;
        while (path_exists("report%u%s", number, dialect->ending)) number++;
        path = format_string("report%u%s", number, dialect->ending);
    }
    free(given);
    return path;
}

/* A profile from a real GPU may be hard to make again. */
static bool may_replace(const char *path, bool is_forced) {
    if (!path || is_forced || !path_exists("%s", path)) return true;
    json_t *old = load(path);
    bool is_own = old != NULL;
    json_decref(old);
    if (!is_own)
        display_say(_("%s exists, and is not a profile that heddle saved; add --force-overwrite to replace it"), path);
    return is_own;
}

static int run(Flags *flags, View *view, const Dialect *dialect) {
    RunOptions options;
    view->output = output_path(flags, dialect);
    bool is_ready = tool_inherit_options(&options) && tool_may_write(flags, view->output) &&
                    tool_may_write(flags, view->log) &&
                    may_replace(view->output, flags_take_switch(flags, "-f --force-overwrite"));
    options.profile = true;
    int status = is_ready ? tool_run_program(flags, &options, &(Tool){conclude, view}) : EXIT_CANNOT_RUN;
    run_options_free(&options);
    free(view->output);
    return status;
}

static int profile(Flags *flags, const Dialect *dialect) {
    static const char regex_mark[] = "regex:";
    regex_t pattern;
    View view = {.stream = dialect->uses_stderr ? stderr : stdout, .kernel = flags_take(flags, dialect->kernel)};
    if (view.kernel && starts_with(view.kernel, regex_mark)) {
        if (regcomp(&pattern, view.kernel + strlen(regex_mark), REG_EXTENDED | REG_NOSUB) != 0)
            return cannot_run(_("`%s` is not a regular expression"), view.kernel);
        view.pattern = &pattern;
    }
    view.log = tool_take_path(flags, "--log-file");
    flags_take(flags, dialect->granted);
    if (!flags_take_switch(flags, "--quiet")) introduce(flags->tool);
    const char *saved = flags_take(flags, dialect->import);
    int status = saved ? show_saved(flags, &view, saved) : run(flags, &view, dialect);
    if (view.pattern) regfree(&pattern);
    free(view.log);
    return status;
}

static int read_and_profile(const char *name, char **words, const Dialect *dialect) {
    Flags flags = {.tool = name};
    flags_read(&flags, words, dialect->switches);
    int status = profile(&flags, dialect);
    flags_free(&flags);
    return status;
}

int tool_nvprof(const char *name, char **words) { return read_and_profile(name, words, &nvprof); }

int tool_ncu(const char *name, char **words) { return read_and_profile(name, words, &ncu); }

/* Tutorials also name the files that nsys derives from its profile, and those of older releases. */
static char *saved_by_nsys(const char *given) {
    const char *dot = strrchr(given, '.');
    if (path_exists("%s", given) || !dot || !word_is_among(dot, ".sqlite .qdrep")) return xstrdup(given);
    return format_string("%.*s%s", (int)(dot - given), given, nsys_profile.ending);
}

/* Its flags may stand on either side of the file. */
static int nsys_stats(Flags *flags, char **words) {
    static const char switches[] = "-q --quiet --force-export --force-overwrite";
    flags_read(flags, words, switches);
    const char *given = flags->rest[0];
    if (!given) return cannot_run(_("`nsys stats` needs the file that `nsys profile` saved"));
    flags_read(flags, flags->rest + 1, switches);
    if (!flags_take_switch(flags, "-q --quiet")) introduce(flags->tool);
    flags_take(flags, switches);
    char *path = saved_by_nsys(given);
    int status = show_saved(flags, &(View){.stream = stdout}, path);
    free(path);
    return status;
}

int tool_nsys(const char *name, char **words) {
    const char *command = *words ? *words : "";
    if (strcmp(command, "profile") == 0) return read_and_profile(name, words + 1, &nsys_profile);
    if (strcmp(command, "nvprof") == 0) {
        Dialect dialect = nvprof;
        dialect.ending = nsys_profile.ending;
        dialect.always_saves = true;
        dialect.uses_stderr = false;
        return read_and_profile(name, words + 1, &dialect);
    }
    if (strcmp(command, "stats") != 0)
        return cannot_run(_("standing in for nsys, it has the commands profile, nvprof and stats, but not `%s`"),
                          command);
    Flags flags = {.tool = name};
    int status = nsys_stats(&flags, words + 1);
    flags_free(&flags);
    return status;
}
