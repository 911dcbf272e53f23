#include "cli/tools/program.h"

#include "diag/display.h"
#include "diag/journal.h"
#include "os/i18n.h"
#include "os/system.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

bool tool_inherit_options(RunOptions *options) {
    Text error = {0};
    run_options_init(options, CHECK_ALL);
    bool is_good = run_options_read_environment(options, &error);
    if (!is_good) display_say("%s", text_string(&error));
    text_free(&error);
    RunSettings outer;
    if (journal_attach(&outer)) {
        options->checks = outer.checks;
        options->threads = outer.threads;
    }
    return is_good;
}

int tool_run_program(const Flags *flags, const RunOptions *options, const Tool *tool) {
    const char *command = flags->rest[0];
    if (!command) return cannot_run(_("no program was named; `%s --help` says how"), flags->tool);
    char *path = program_path(command);
    if (!path && !strchr(command, '/')) { /* the tools take `a.out` for ./a.out */
        char *here = format_string("./%s", command);
        path = program_path(here);
        free(here);
    }
    if (!path) return cannot_run(_("there is no program called `%s` to run"), command);
    flags_say_left(flags);
    int status = session_run_tool(options, tool, path, (const char *const *)flags->rest);
    free(path);
    return status;
}

/* Appends what the start of `pattern` stands for, and returns the rest. */
static const char *expand_one(Text *path, const char *pattern) {
    const char *closing = starts_with(pattern, "%q{") ? strchr(pattern, '}') : NULL;
    char host[HOST_NAME_MAX + 1];
    if (closing) {
        char *name = format_string("%.*s", (int)(closing - pattern - 3), pattern + 3);
        const char *value = getenv(name);
        text_printf(path, "%s", value ? value : "");
        free(name);
        return closing + 1;
    }
    if (starts_with(pattern, "%p")) {
        text_printf(path, "%d", getpid());
    } else if (starts_with(pattern, "%h") && gethostname(host, sizeof host) == 0) {
        text_printf(path, "%s", host);
    } else {
        text_append(path, pattern, 1);
        return pattern + 1;
    }
    return pattern + 2;
}

char *tool_take_path(Flags *flags, const char *names) {
    Text path = {0};
    for (const char *pattern = flags_take(flags, names); pattern && *pattern;) pattern = expand_one(&path, pattern);
    return path.data;
}

bool tool_may_write(const Flags *flags, const char *path) {
    for (char **word = flags->rest; path && *word; word++) {
        if (!is_same_file(path, *word)) continue;
        display_say(_("%s would overwrite %s, which this run reads; name another file"), flags->tool, path);
        return false;
    }
    return true;
}
