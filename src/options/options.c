#include "options/options.h"

#include "options/kinds.h"
#include "os/clock.h"
#include "os/i18n.h"
#include "os/launcher.h"
#include "os/system.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

static const char *const device_names[] = {"auto", "cpu", "gpu"};

const char *device_choice_name(DeviceChoice device) { return device_names[device]; }

static double seconds_now(void) { return (double)clock_nanoseconds() * 1e-9; }

static uint32_t kinds_that_are(bool warnings) {
    uint32_t set = 0;
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++)
        if (kind_info(kind)->is_warning == warnings) set |= 1U << kind;
    return set;
}

_Static_assert(1U << KIND_COUNT < FAIL_ON_UNCHECKED, "the kinds' bits come first");

static unsigned failure_bits(const char *name) {
    if (strcmp(name, "error") == 0) return kinds_that_are(false);
    if (strcmp(name, "warning") == 0) return kinds_that_are(false) | kinds_that_are(true);
    if (strcmp(name, "unchecked") == 0) return FAIL_ON_UNCHECKED;
    FindingKind kind = kind_parse(name);
    return kind == KIND_COUNT ? 0 : 1U << kind;
}

/* The union of the bits of a comma list, or 0 if any word has none. */
static unsigned parse_list(const char *list, unsigned (*bit_of)(const char *word)) {
    char *copy = xstrdup(list);
    unsigned set = 0;
    for (char *rest = copy; rest;) {
        unsigned bit = bit_of(strsep(&rest, ","));
        set = bit ? set | bit : 0;
        if (!bit) break;
    }
    free(copy);
    return set;
}

/* Each setter returns NULL, or what the option takes instead. */

static const char *set_device(RunOptions *options, const char *value) {
    for (DeviceChoice device = DEVICE_AUTO; device <= DEVICE_GPU; device++) {
        if (strcmp(value, device_names[device]) != 0) continue;
        options->device = device;
        return NULL;
    }
    return N_("use auto, cpu or gpu");
}

static const char *set_check(RunOptions *options, const char *value) {
    unsigned checks = strcmp(value, "all") == 0 ? CHECK_ALL : parse_list(value, group_parse);
    if (!checks && strcmp(value, "none") != 0)
        return N_("use all, none, or a comma list of api, memory, init, race, sync and numeric");
    options->checks = checks;
    return NULL;
}

static void forget_reports(RunOptions *options) {
    FOR_EACH (path, options->reports) free(*path);
    VEC_FREE(options->reports);
    options->reports_are_inherited = false;
}

bool report_ending_is_known(const char *path) {
    return ends_with(path, ".json") || ends_with(path, ".sarif") || ends_with(path, ".xml") || ends_with(path, ".html");
}

static const char *set_report(RunOptions *options, const char *value) {
    if (!report_ending_is_known(value))
        return N_("the ending picks the format, so name a .json, .sarif, .xml or .html file");
    if (options->reports_are_inherited) forget_reports(options);
    VEC_ADD(options->reports, xstrdup(value));
    return NULL;
}

static bool parse_count(const char *value, long most, unsigned *count) {
    char *end;
    long number = strtol(value, &end, 10);
    if (*end || number < 1 || number > most) return false;
    *count = (unsigned)number;
    return true;
}

static const char *set_threads(RunOptions *options, const char *value) {
    return parse_count(value, MAX_THREADS, &options->threads) ? NULL : N_("use a whole number from 1 to 1024");
}

static const char *set_devices(RunOptions *options, const char *value) {
    return parse_count(value, MAX_CPU_DEVICES, &options->devices) ? NULL : N_("use a whole number from 1 to 16");
}

static const char *set_timeout(RunOptions *options, const char *value) {
    char *end;
    double seconds = strtod(value, &end);
    if (*end || !isfinite(seconds) || seconds <= 0) return N_("use a number of seconds above 0");
    options->timeout = seconds;
    return NULL;
}

static const char *set_fail_on(RunOptions *options, const char *value) {
    uint32_t kinds = parse_list(value, failure_bits);
    if (kinds == FAIL_ON_UNCHECKED) kinds |= kinds_that_are(false); /* whoever refuses gaps does not accept errors */
    if (!kinds && strcmp(value, "none") != 0)
        return N_("use none, or a comma list of error, warning, unchecked and the kinds that `heddle explain` lists");
    options->fail_on = kinds;
    return NULL;
}

static const char *set_warp_size(RunOptions *options, const char *value) {
    if (strcmp(value, "32") != 0 && strcmp(value, "64") != 0) return N_("use 32 or 64");
    options->warp_size = *value == '3' ? 32 : 64;
    return NULL;
}

static const char *parse_flag(const char *value, bool *flag) {
    if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0) return N_("use 1 for on or 0 for off");
    *flag = *value == '1';
    return NULL;
}

static const char *set_profile(RunOptions *options, const char *value) { return parse_flag(value, &options->profile); }

static const char *set_strict(RunOptions *options, const char *value) { return parse_flag(value, &options->strict); }

static const char *set_gdb(RunOptions *options, const char *value) { return parse_flag(value, &options->gdb); }

static const char *set_stop_at_finding(RunOptions *options, const char *value) {
    return parse_flag(value, &options->stop_at_finding);
}

static const char *set_dump(RunOptions *options, const char *value) {
    if (!*value) return N_("name a folder");
    char *here = *value == '/' ? NULL : realpath(".", NULL); /* the program may change its own */
    free(options->dump);
    options->dump = here ? format_string("%s/%s", here, value) : xstrdup(value);
    free(here);
    return NULL;
}

static const char *set_lang(RunOptions *options, const char *value) {
    if (strcmp(value, "en") != 0 && strcmp(value, "zh") != 0) return N_("use en or zh");
    options->lang = *value == 'e' ? "en" : "zh";
    return NULL;
}

static const char *set_suppress(RunOptions *options, const char *value) {
    if (!*value) return N_("name a file of suppressions, or none");
    VEC_ADD(options->suppressions, xstrdup(value));
    return NULL;
}

static const char running[] = "run exec shell", debugging[] = "run", merging[] = "merge", comparing[] = "diff";

/* clang-format off */
const Option option_table[] = {
    {"device", running, {"auto|cpu|gpu", TAKES_WORD, "auto cpu gpu"},
     N_("where kernels run (default: a usable NVIDIA GPU, else the CPU)"), set_device, false},
    {"check", running, {"all|none|LIST", TAKES_WORD, "all none api memory init race sync numeric"},
     N_("groups: api, memory, init, race, sync, numeric (default: all)"), set_check, false},
    {"strict", running, {"", TAKES_NOTHING, NULL},
     N_("also report the data races that working programs commonly hold"), set_strict, true},
    {"fail-on", running, {"LEVEL|KINDS", TAKES_KIND, "error warning unchecked none"},
     N_("what gives status 66: error (default), warning, unchecked, none, or kinds"), set_fail_on, false},
    {"report", running, {"FILE", TAKES_FILE, NULL},
     N_("also write a .json, .html, .sarif or .xml (JUnit) report"), set_report, false},
    {"suppress", running, {"FILE|none", TAKES_FILE, NULL},
     N_("leave out the findings that FILE lists; none: ignore heddle-suppress comments"), set_suppress, false},
    {"profile", running, {"", TAKES_NOTHING, NULL},
     N_("count memory traffic, bank conflicts and idle lanes per line"), set_profile, true},
    {"dump", running, {"FOLDER", TAKES_FOLDER, NULL}, N_("save what each launch wrote, as .npy files"), set_dump, true},
    {"timeout", running, {"SECONDS", TAKES_TEXT, NULL},
     N_("stop the run, and say where each kernel stood"), set_timeout, false},
    {"threads", running, {"N", TAKES_TEXT, NULL},
     N_("CPU workers (default: the cores this process may use)"), set_threads, false},
    {"devices", running, {"N", TAKES_TEXT, NULL},
     N_("how many devices the program sees on the CPU (default: 1)"), set_devices, true},
    {"warp-size", running, {"32|64", TAKES_WORD, "32 64"},
     N_("lanes in a warp; 64 is for HIP programs on the CPU"), set_warp_size, true},
    {"gdb", debugging, {"", TAKES_NOTHING, NULL}, N_("run under gdb, with each thread's variables"), set_gdb, true},
    {"stop-at-finding", debugging, {"", TAKES_NOTHING, NULL},
     N_("run under gdb, and stop at the first finding"), set_stop_at_finding, true},
    {"report", merging, {"FILE", TAKES_FILE, NULL}, N_("write a .json, .html, .sarif, .xml or .csv file"), NULL, false},
    {"fail-on", merging, {"LEVEL|KINDS", TAKES_KIND, "error warning unchecked none"},
     N_("exit as `run` would for the worst of the runs"), NULL, false},
    {"rtol", comparing, {"R", TAKES_TEXT, NULL}, N_("the relative difference to allow (default: 1e-5)"), NULL, false},
    {"atol", comparing, {"A", TAKES_TEXT, NULL}, N_("the absolute difference to allow (default: 1e-8)"), NULL, false},
    {"tolerance", comparing, {"T", TAKES_TEXT, NULL}, N_("set both; 0 asks for equal numbers"), NULL, false},
    {"kernel", comparing, {"NAME", TAKES_TEXT, NULL}, N_("compare only this kernel's launches"), NULL, false},
    {"lang", NULL, {"en|zh", TAKES_WORD, "en zh"},
     N_("the language of messages (default: from LANGUAGE or LANG)"), set_lang, true},
    {"help", NULL, {"", TAKES_NOTHING, NULL}, N_("print the usage"), NULL, false},
    {"version", NULL, {"", TAKES_NOTHING, NULL}, N_("print the version"), NULL, false},
    {0},
};
/* clang-format on */

const Option *option_find(const char *command, const char *word) {
    size_t length = strcspn(word, "=");
    for (const Option *option = option_table; option->name && starts_with(word, "--"); option++) {
        bool applies = command ? option->commands && strcmp(option->commands, command) == 0 : option->set != NULL;
        if (applies && length == strlen(option->name) + 2 && starts_with(word + 2, option->name)) return option;
    }
    return NULL;
}

const char *option_take(const Option *option, int argc, char **argv, int *index, Text *error) {
    const char *word = argv[(*index)++], *equals = strchr(word, '=');
    if (!option)
        text_printf(error, _("unknown option `%s`; `heddle --help` lists the options"), word);
    else if (equals || option->operand.takes == TAKES_NOTHING)
        return equals ? equals + 1 : "1";
    else if (*index < argc)
        return argv[(*index)++];
    else
        text_printf(error, _("`%s` needs a value"), word);
    return NULL;
}

/* HEDDLE_FAIL_ON for --fail-on. The caller frees it. */
static char *variable_of(const Option *option) {
    char *name = format_string("HEDDLE_%s", option->name);
    for (char *c = name; *c; c++)
        if (*c == '-' || *c >= 'a') *c = (char)(*c == '-' ? '_' : *c - 'a' + 'A'); /* toupper follows the locale */
    return name;
}

void option_export(const Option *option, const char *value) {
    char *variable = variable_of(option);
    setenv(variable, value, 1);
    free(variable);
}

void run_options_init(RunOptions *options, unsigned default_checks) {
    *options = (RunOptions){.checks = default_checks,
                            .fail_on = kinds_that_are(false),
                            .started = seconds_now(),
                            .warp_size = 32,
                            .devices = 1};
}

bool run_options_read_environment(RunOptions *options, Text *error) {
    for (const Option *option = option_table; option->name; option++) {
        char *variable = variable_of(option);
        const char *value = option->set ? getenv(variable) : NULL;
        const char *advice = value && *value ? option->set(options, value) : NULL;
        if (advice && !error->length) text_printf(error, "%s=%s: %s", variable, value, _(advice));
        free(variable);
    }
    options->reports_are_inherited = true;
    return !error->length;
}

bool run_options_set(RunOptions *options, const Option *option, const char *value, Text *error) {
    const char *advice = option->set(options, value);
    if (advice)
        text_printf(error, "--%s %s: %s", option->name, value, _(advice));
    else if (option->is_exported)
        option_export(option, option->set == set_dump ? options->dump : value);
    return !advice;
}

OptionResult take_run_option(RunOptions *options, int argc, char **argv, int *index, Text *error) {
    const Option *option = option_find(NULL, argv[*index]);
    if (!option) return OPTION_OTHER;
    const char *value = option_take(option, argc, argv, index, error);
    return value && run_options_set(options, option, value, error) ? OPTION_TAKEN : OPTION_BAD;
}

static bool is_input(RunOptions *options, const char *path, const char *const files[]) {
    bool found = is_same_file(path, "/dev/stdin");
    FOR_EACH (file, options->suppressions) found |= is_same_file(path, *file);
    for (; *files; files++) {
        const char *equals = strchr(*files, '=');
        found |= is_same_file(path, *files) || (equals && is_same_file(path, equals + 1));
    }
    return found;
}

void run_options_spare(RunOptions *options, const char *const files[], Text *error) {
    size_t kept = 0;
    FOR_EACH (report, options->reports) {
        char *path = expand_path(*report, 0);
        if (is_input(options, path, files)) {
            if (!error->length)
                text_printf(error, _("--report would overwrite %s, which this run reads; name another file"), path);
            free(*report);
        } else {
            options->reports.items[kept++] = *report;
        }
        free(path);
    }
    options->reports.count = kept;
}

double run_options_seconds_left(const RunOptions *options) {
    if (options->timeout <= 0) return -1;
    double left = options->started + options->timeout - seconds_now();
    return MAX(left, 0);
}

void run_options_free(RunOptions *options) {
    forget_reports(options);
    FOR_EACH (path, options->suppressions) free(*path);
    VEC_FREE(options->suppressions);
    free(options->dump);
    options->dump = NULL;
}

static RunOptions inherited;

static void inherit(void) {
    Text error = {0}; /* whoever starts a run has reported it */
    run_options_init(&inherited, 0);
    run_options_read_environment(&inherited, &error);
    text_free(&error);
}

const RunOptions *run_options_inherited(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inherit);
    return &inherited;
}
