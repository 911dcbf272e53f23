/* shell.c - `heddle shell`: the user's shell in the environment of `heddle exec`, with no supervisor. The options go
 * into variables, so each program supervises itself and has its own closing line and status. */
#include "base/path.h"
#include "base/words.h"
#include "cache/folder.h"
#include "cli/commands.h"
#include "diag/display.h"
#include "os/i18n.h"
#include "os/system.h"
#include "supervise/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A file stays the same one after `cd`. */
static void export_option(const Option *option, const char *value) {
    bool is_relative = option->operand.takes == TAKES_FILE && *value != '/' && strcmp(value, "none") != 0;
    char *here = is_relative ? realpath(".", NULL) : NULL;
    char *whole = here ? format_string("%s/%s", here, value) : xstrdup(value);
    if (!option->is_exported) option_export(option, whole);
    free(whole);
    free(here);
}

static void take_options(RunOptions *options, int argc, char **argv, Text *error) {
    Words files = {0};
    run_options_read_environment(options, error);
    for (int index = 0; index < argc && !error->length;) {
        if (argv[index][0] != '-') {
            text_printf(error, _("`heddle shell` takes no command; try `heddle exec %s`"), argv[index]);
            break;
        }
        const Option *option = option_find(NULL, argv[index]);
        const char *value = option_take(option, argc, argv, &index, error);
        if (!value || !run_options_set(options, option, value, error)) break;
        if (words_contain(&files, option->name))
            text_printf(error, _("`heddle shell` takes only one --%s"), option->name);
        if (option->operand.takes == TAKES_FILE) WORDS_ADD(&files, option->name);
        export_option(option, value);
    }
    words_free(&files);
    const char *checks = getenv("HEDDLE_CHECK");
    if (!checks || !*checks) setenv("HEDDLE_CHECK", "all", 1);
}

/* zsh takes no file by name, only a folder with a .zshenv. */
static void divert_zsh(void) {
    static const char line[] = ". \"$" SHELL_VARIABLE "/libexec/heddle/shell/enter.zsh\"\n";
    char *folder = cache_folder("zsh"), *file = folder ? format_string("%s/.zshenv", folder) : NULL;
    const char *own = getenv("ZDOTDIR");
    if (file && file_write_whole(file, line, sizeof line - 1)) {
        if (own) setenv("HEDDLE_ZDOTDIR", own, 1);
        setenv("ZDOTDIR", folder, 1);
    } else {
        display_say(_("cannot write to the cache (%s); set HEDDLE_CACHE to a folder of your own"), strerror(errno));
    }
    free(file);
    free(folder);
}

/* The shells that heddle knows run a file of shell_files/ after their own. */
static void add_start_up(Words *argv, const char *shell) {
    if (strcmp(shell, "bash") == 0) {
        WORDS_ADD(argv, "--rcfile");
        VEC_ADD(*argv, install_path("libexec/heddle/shell/bashrc.sh"));
    } else if (strcmp(shell, "fish") == 0) {
        WORDS_ADD(argv, "--init-command", "source $" SHELL_VARIABLE "/libexec/heddle/shell/enter.fish");
    } else if (strcmp(shell, "zsh") == 0) {
        divert_zsh();
    }
}

static int become_shell(const char *path) {
    char *home = install_path(".");
    setenv(SHELL_VARIABLE, home, 1);
    free(home);
    Words argv = {0};
    WORDS_ADD(&argv, path);
    add_start_up(&argv, path_base(path));
    display_say(
        _("in this shell, nvcc, hipcc and NVIDIA's tools are heddle's, and it checks each program; `exit` leaves it"));
    execv(path, (char *const *)words_argv(&argv));
    int status = cannot_run(_("cannot start %s: %s"), path, strerror(errno));
    words_free(&argv);
    return status;
}

int command_shell(int argc, char **argv) {
    RunOptions options;
    run_options_init(&options, CHECK_ALL);
    Text error = {0};
    take_options(&options, argc, argv, &error);
    const char *shell = getenv("SHELL");
    char *path =
        error.length ? NULL : exec_prepare(&options, shell && *shell ? shell : "sh", &(DeviceChoice){0}, &error);
    int status = path ? become_shell(path) : cannot_run("%s", text_string(&error));
    free(path);
    text_free(&error);
    run_options_free(&options);
    return status;
}
