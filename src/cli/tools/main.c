/* heddle-tools - is nvidia-smi, a sanitizer or a profiler, by the name of the link that it was started through. */
#include "base/path.h"
#include "base/words.h"
#include "cli/tools/tools.h"
#include "diag/display.h"
#include "os/i18n.h"

#include <stdio.h>

static const char sanitizer_usage[] =
    N_("It runs a program with heddle's checks: all of them, or those that --tool picks.\n"
       "  --tool NAME         memcheck (api, memory), racecheck (race), initcheck (init) or synccheck (sync)\n"
       "  --error-exitcode N  the status if there is an error (default: the program's own)\n"
       "  --leak-check full   a leak counts as an error for that\n"
       "  --log-file FILE     also write the findings there\n");
static const char profiler_usage[] =
    N_("It runs a program on the CPU, and shows its launches, its copies and heddle's counts for each line.\n"
       "It shows no times, since a CPU's say nothing about a GPU's.\n"
       "  -o FILE          also save them, in heddle's own format; -f lets that replace any file\n"
       "  -i FILE          show a saved file (nvprof and ncu; for nsys, `nsys stats FILE`)\n"
       "  -k NAME          only this kernel, or those that match regex:PATTERN (ncu)\n"
       "  --log-file FILE  write the tables there (nvprof and ncu)\n");
static const char smi_usage[] = N_("It describes the CPU as the device that programs see.\n"
                                   "  -L       list the devices\n"
                                   "  -q       show all that is known of each\n"
                                   "  -i N     only this device\n"
                                   "  --query-gpu=FIELD,... --format=csv[,noheader][,nounits]\n");

static const struct {
    const char *names;
    int (*run)(const char *name, char **words);
    const char *usage;
} tools[] = {
    {"nvidia-smi", tool_smi, smi_usage},
    {"compute-sanitizer cuda-memcheck", tool_sanitizer, sanitizer_usage},
    {"nvprof", tool_nvprof, profiler_usage},
    {"nsys", tool_nsys, profiler_usage},
    {"ncu nv-nsight-cu-cli", tool_ncu, profiler_usage},
};

int main(int argc, char **argv) {
    const char *name = path_base(argv[0]), *last = argv[argc - 1];
    size_t tool = 0;
    while (tool < COUNT_OF(tools) && !word_is_among(name, tools[tool].names)) tool++;
    if (tool == COUNT_OF(tools)) return cannot_run(_("`%s` is none of the tools that heddle stands in for"), name);
    bool is_sole = argc == 2 || (argc == 3 && word_is_among(argv[1], "profile nvprof stats"));
    bool wants_help = is_sole && word_is_among(last, "--help* -h");
    if (!wants_help && !(is_sole && word_is_among(last, "--version -V -v"))) return tools[tool].run(name, argv + 1);
    printf(_("This is heddle %s, standing in for %s.\n"), HEDDLE_VERSION, name);
    if (wants_help) fputs(_(tools[tool].usage), stdout);
    return 0;
}
