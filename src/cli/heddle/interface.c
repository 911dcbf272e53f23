#include "cli/heddle/interface.h"

#include "cli/commands.h"
#include "diag/display.h"
#include "diag/explain.h"
#include "diag/source.h"
#include "formats/diff/diff.h"
#include "formats/merge/command.h"
#include "os/i18n.h"

#include <string.h>

const char heddle_summary[] =
    N_("heddle runs CUDA and HIP programs on a CPU or an NVIDIA GPU, and says what is wrong with them.");
const char operands_help[] =
    N_("FILE is one or more sources (.cu, .hip, .cpp, .c) and objects, or for `run` one executable.\n"
       "FLAGS are nvcc's or hipcc's: -D -I -L -l -O -std= -arch= -Xcompiler -Wall; for `cc` also -o -c -ptx.\n"
       "Most options are also variables: HEDDLE_FAIL_ON for --fail-on.\n");

int print_text(Text *text, FILE *stream) {
    fputs(text_string(text), stream);
    text_free(text);
    return 0;
}

static int command_explain(int argc, char **argv) {
    if (argc > 1) return cannot_run(_("`heddle explain` takes one kind of finding; `heddle explain` alone lists them"));
    Text text = {0};
    if (argc == 0)
        explain_list(&text);
    else if (strcmp(argv[0], "--markdown") == 0)
        explain_manual(&text);
    else if (!explain_kind(argv[0], &text))
        return cannot_run(_("there is no kind of finding called `%s`; `heddle explain` lists them"), argv[0]);
    return print_text(&text, stdout);
}

/* clang-format off */
const Command command_table[] = {
    {"run", {"[OPTIONS] [FLAGS] FILE... [-- ARGUMENTS]", TAKES_FILE, NULL},
     N_("build, run and check a program"), command_run},
    {"cc", {"[--device DEVICE] [FLAGS] FILE...", TAKES_FILE, NULL}, N_("build, as nvcc or hipcc would"), command_cc},
    {"exec", {"[OPTIONS] COMMAND...", TAKES_COMMAND, NULL},
     N_("run make, cmake or python with heddle as CUDA and HIP"), command_exec},
    {"shell", {"[OPTIONS]", TAKES_NOTHING, NULL},
     N_("open a shell in which nvcc and NVIDIA's tools are heddle"), command_shell},
    {"merge", {"[OPTIONS] REPORT.json...", TAKES_FILE, NULL},
     N_("one report and one table, from many ranks or runs"), command_merge},
    {"diff", {"[OPTIONS] DUMP DUMP", TAKES_FOLDER, NULL},
     N_("the first launch whose results differ, and where"), command_diff},
    {"explain", {"[KIND]", TAKES_KIND, ""}, N_("what a kind of finding means"), command_explain},
    {"doctor", {"", TAKES_NOTHING, NULL}, N_("what works here, and how to get the rest"), command_doctor},
    {"completion", {"bash|zsh|fish", TAKES_WORD, "bash zsh fish"},
     N_("print the script that completes in a shell"), command_completion},
    {"manual", {"", TAKES_NOTHING, NULL}, N_("print the man page, for `man -l -`"), command_manual},
    {0},
};
/* clang-format on */

const Definition exit_status_helps[] = {
    {"65", N_("the program does not compile or link")},
    {"125", N_("heddle cannot run it")},
    {"124", N_("the time limit expired")},
    {"66", N_("there is a finding, or a gap in the checks, that --fail-on names")},
    {"*", N_("otherwise, the program's own status")},
    {0},
};

const Definition variable_helps[] = {
    {"HEDDLE_CACHE", N_("the folder for compiled programs and kernels (default: ~/.cache/heddle)")},
    {"HEDDLE_CACHE_SIZE", N_("the most that the cache may hold, such as 500M (default: 1G)")},
    {"HEDDLE_DEVICE_MEMORY", N_("the memory of the CPU as a device, such as 512M or 8G")},
    {"LANGUAGE, LANG", N_("zh_CN gives messages in Simplified Chinese; the translation is model-written")},
    {"NO_COLOR", N_("if set, messages have no colour")},
    {0},
};

const Definition example_helps[] = {
    {"heddle run add.cu", N_("build, run, and check everything")},
    {"heddle run --check none -O3 add.cu", N_("run at full speed")},
    {"heddle run --report add.html add.cu", N_("see the findings, the grid and the buffers in a browser")},
    {"heddle exec nvprof ./add", N_("also nvidia-smi, compute-sanitizer, cuda-memcheck, nsys and ncu")},
    {0},
};

bool option_is_for(const Option *option, const char *command) {
    return !option->commands || source_find_word(option->commands, command) ||
           (strcmp(command, "cc") == 0 && strcmp(option->name, "device") == 0);
}

void append_operand_words(Text *out, Syntax operand) {
    size_t before = out->length;
    text_printf(out, "%s", operand.words ? operand.words : "");
    for (FindingKind kind = 0; operand.takes == TAKES_KIND && kind < KIND_COUNT; kind++)
        text_printf(out, "%s%s", out->length > before ? " " : "", kind_info(kind)->name);
}

char *option_group_title(const Option *option) {
    if (option > option_table && option[-1].commands == option->commands) return NULL;
    if (!option->commands) return xstrdup(_("options of every command:"));
    const char *second = strchr(option->commands, ' '), *third = strrchr(option->commands, ' ');
    if (!second) return format_string(_("options of `%s`:"), option->commands);
    return format_string(_("options of `%.*s`, `%.*s` and `%s`:"), (int)(second - option->commands), option->commands,
                         (int)(third - second - 1), second + 1, third + 1);
}
