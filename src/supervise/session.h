/* session.h - one run of a program under supervision: its time limit, its report, its closing line and its status. */
#ifndef HEDDLE_SUPERVISE_SESSION_H
#define HEDDLE_SUPERVISE_SESSION_H

#include "diag/explain.h"
#include "formats/outcome.h"
#include "options/options.h"

/* Is set in `heddle shell`, to the folder that holds heddle's bin/ and libexec/. */
#define SHELL_VARIABLE "HEDDLE_SHELL"

/* Runs the executable at `path` with `argv` and this process's standard streams, writes the reports and the closing
 * line, and returns the exit status of `heddle run`. `built_for` is the device that the caller has just built it for,
 * or DEVICE_AUTO for an executable that the user named. */
int session_run(const RunOptions *options, DeviceChoice built_for, const char *path, const char *const argv[]);

/* The same for `heddle exec`: the command may build programs, and every process that it starts belongs to the run. */
int session_run_command(const RunOptions *options, DeviceChoice device, const char *path, const char *const argv[]);

typedef struct {
    json_t *report;
    const char *closing_line;
    int status; /* as if --fail-on were none */
    bool has_failing_findings;
} ToolResult;

typedef struct {
    /* Comes before the closing line, in place of the profile's tables. Returns the exit status. */
    int (*conclude)(const ToolResult *result, const void *context);
    const void *context;
} Tool;

/* The same for a stand-in for one of NVIDIA's tools. If this process is attached to a run's journal, that run gets all
 * that this one finds. */
int session_run_tool(const RunOptions *options, const Tool *tool, const char *path, const char *const argv[]);

/* Ends a run whose program never started, once the caller has said why: writes the reports and returns the exit
 * status. `outcome` is OUTCOME_COMPILE_ERROR, OUTCOME_CANNOT_RUN or OUTCOME_TIMEOUT. It prints no closing line. */
int session_end_unstarted(const RunOptions *options, Outcome outcome);

/* For a program that was started without `heddle run`: forks, and returns only in the child, which goes on as the
 * program. The parent supervises it as session_run does, and exits. */
void session_supervise_self(const RunOptions *options);

#endif
