/* options.h - the options of every command, and those of a run as flags and HEDDLE_* variables set them. */
#ifndef HEDDLE_OPTIONS_OPTIONS_H
#define HEDDLE_OPTIONS_OPTIONS_H

#include "base/memory.h"
#include "base/text.h"
#include "options/groups.h"

#include <stdint.h>

enum { MAX_CPU_DEVICES = 16, FAIL_ON_UNCHECKED = 1 << 30 };

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;

typedef struct {
    DeviceChoice device;
    unsigned checks; /* CHECK_* bits */
    VEC(char *) reports;
    bool reports_are_inherited; /* from HEDDLE_REPORT, so the first --report replaces them */
    VEC(char *) suppressions;   /* files, or "none"; --suppress adds to HEDDLE_SUPPRESS */
    unsigned threads;           /* 0: the cores this process may use */
    double timeout;             /* seconds from `started`; 0: none */
    uint32_t fail_on;           /* a bit for each FindingKind, and FAIL_ON_UNCHECKED */
    double started;
    unsigned warp_size; /* 32 or 64 */
    unsigned devices;   /* how many CPU devices the program sees */
    bool profile, strict;
    char *dump;       /* a folder, as an absolute path; NULL: none */
    const char *lang; /* "en" or "zh"; NULL: LANGUAGE and LANG decide */
    bool gdb, stop_at_finding;
} RunOptions;

typedef enum { TAKES_NOTHING, TAKES_TEXT, TAKES_WORD, TAKES_KIND, TAKES_FILE, TAKES_FOLDER, TAKES_COMMAND } Takes;

/* What may follow a command or an option. */
typedef struct {
    const char *usage;
    Takes takes;
    const char *words; /* to choose from, separated by spaces */
} Syntax;

typedef struct {
    const char *name;     /* without dashes */
    const char *commands; /* that take it, separated by spaces; NULL: all */
    Syntax operand;
    const char *description;                                    /* marked for translation */
    const char *(*set)(RunOptions *options, const char *value); /* NULL: it is no option of a run */
    bool is_exported; /* to this process's environment, where children find it */
} Option;

extern const Option option_table[]; /* ends with a row of zeroes */

/* The option that `--name` or `--name=value` is, among a command's own or, for NULL, those of a run. NULL if none. */
const Option *option_find(const char *command, const char *word);
/* Moves *index past that option and returns its value, "1" for a flag. NULL, with `error`, if either is missing. */
const char *option_take(const Option *option, int argc, char **argv, int *index, Text *error);
/* Sets its HEDDLE_* variable. */
void option_export(const Option *option, const char *value);

/* The defaults. The clock of --timeout starts here. */
void run_options_init(RunOptions *options, unsigned default_checks);
/* Applies the HEDDLE_* variables; call it before the flags. false: `error` is one sentence. */
bool run_options_read_environment(RunOptions *options, Text *error);
bool run_options_set(RunOptions *options, const Option *option, const char *value, Text *error);
typedef enum { OPTION_TAKEN, OPTION_OTHER, OPTION_BAD } OptionResult;
/* Takes `--name value` or `--name=value` at argv[*index], if it is one of heddle's own options. */
OptionResult take_run_option(RunOptions *options, int argc, char **argv, int *index, Text *error);
/* Drops each report that would be written over one of `files`, a file of suppressions or standard input, and says so
 * in `error` if that is empty. `files` ends with NULL, and may hold any word of a command line. */
void run_options_spare(RunOptions *options, const char *const files[], Text *error);
/* What is left of --timeout: 0 once it has expired, and negative if there is none. */
double run_options_seconds_left(const RunOptions *options);
void run_options_free(RunOptions *options);

/* What this process's environment held at the first call. In a program or a compiler that heddle started, that gives
 * the options after `started`, whether they came from flags or variables. Safe from any thread. */
const RunOptions *run_options_inherited(void);

bool report_ending_is_known(const char *path);
const char *device_choice_name(DeviceChoice device); /* "auto", "cpu" or "gpu" */

#endif
