/* sanitizer.c - compute-sanitizer and cuda-memcheck, as a run with heddle's checks. */
#include "cli/tools/program.h"
#include "cli/tools/tools.h"
#include "diag/display.h"
#include "diag/members.h"
#include "formats/formats.h"
#include "options/kinds.h"
#include "os/i18n.h"

#include <string.h>

enum { MAX_STATUS = 255 };

static const char switches[] = "--force-blocking-launches --track-unused-memory --xml --quiet -q --backtrace-short "
                               "--check-api-memory-access --check-device-heap --check-exit-code --require-cuda-init";

typedef struct {
    long error_status; /* 0: the program's own */
    char *log;
} Sanitizer;

static bool choose_checks(Flags *flags, RunOptions *options) {
    static const struct {
        const char *tool;
        unsigned checks;
    } choices[] = {{"memcheck", CHECK_API | CHECK_MEMORY},
                   {"racecheck", CHECK_RACE},
                   {"initcheck", CHECK_INIT},
                   {"synccheck", CHECK_SYNC}};
    const char *tool = flags_take(flags, "--tool"), *leaks = flags_take(flags, "--leak-check");
    if (leaks && strcmp(leaks, "full") == 0) options->fail_on |= 1U << KIND_LEAK;
    options->checks = tool ? 0 : CHECK_ALL;
    for (size_t i = 0; tool && i < COUNT_OF(choices); i++)
        if (strcmp(tool, choices[i].tool) == 0) options->checks = choices[i].checks;
    if (!options->checks) display_say(_("--tool %s: use memcheck, racecheck, initcheck or synccheck"), tool);
    return options->checks;
}

static bool choose_status(Flags *flags, Sanitizer *sanitizer) {
    const char *value = flags_take(flags, "--error-exitcode");
    if (!value) return true;
    char *end;
    sanitizer->error_status = strtol(value, &end, 10);
    if (!*end && sanitizer->error_status >= 0 && sanitizer->error_status <= MAX_STATUS) return true;
    display_say(_("--error-exitcode %s: use a whole number from 0 to 255"), value);
    return false;
}

static bool write_log(const char *path, const ToolResult *result) {
    Text log = {0};
    FOR_EACH_ENTRY (finding, json_object_get(result->report, "findings")) {
        append_place(&log, finding);
        text_printf(&log, "%s[%s]: ", member_text(finding, "severity"), member_text(finding, "kind"));
        describe_finding(finding, &log);
        text_printf(&log, "\n");
    }
    text_printf(&log, "heddle: %s\n", result->closing_line);
    bool written = save_report(&log, path);
    text_free(&log);
    return written;
}

static int conclude(const ToolResult *result, const void *context) {
    const Sanitizer *sanitizer = context;
    if (sanitizer->log && !write_log(sanitizer->log, result)) return EXIT_CANNOT_RUN;
    return result->has_failing_findings && sanitizer->error_status ? (int)sanitizer->error_status : result->status;
}

int tool_sanitizer(const char *name, char **words) {
    Flags flags = {.tool = name};
    RunOptions options;
    Sanitizer sanitizer = {0};
    int status = EXIT_CANNOT_RUN;
    flags_read(&flags, words, switches);
    if (tool_inherit_options(&options) && choose_checks(&flags, &options) && choose_status(&flags, &sanitizer)) {
        sanitizer.log = tool_take_path(&flags, "--log-file");
        if (!flags_take_switch(&flags, "--quiet -q"))
            display_say(_("standing in for %s, with heddle's own checks"), name);
        if (tool_may_write(&flags, sanitizer.log))
            status = tool_run_program(&flags, &options, &(Tool){conclude, &sanitizer});
    }
    free(sanitizer.log);
    flags_free(&flags);
    run_options_free(&options);
    return status;
}
