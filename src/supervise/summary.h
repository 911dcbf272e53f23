/* summary.h - what a run came to, as the JSON report and as the closing line. */
#ifndef HEDDLE_SUPERVISE_SUMMARY_H
#define HEDDLE_SUPERVISE_SUMMARY_H

#include "supervise/session.h"

#include <jansson.h>
#include <sys/types.h>

typedef struct {
    Outcome outcome;
    int program_status;   /* negative: it never started */
    int signal;           /* that ended it, or 0 */
    bool is_out_of_sight; /* a program's kernels went to NVIDIA's own runtime */
    bool is_tools;        /* a stand-in for one of NVIDIA's tools made the run */
    pid_t process;
    DeviceChoice device;     /* DEVICE_AUTO: none was used */
    const char *device_name; /* may be NULL */
    unsigned checks;         /* the groups that ran */
    bool is_strict;          /* and the further checks of --strict */
    json_t *journal;         /* from journal_read; may be NULL */
} Summary;

/* The caller owns these two. */
json_t *summary_report(const Summary *summary, const RunOptions *options);
char *summary_closing_line(const Summary *summary);

/* Writes the files that --report names. false, after saying so, if one could not be written. */
bool summary_write_reports(const Summary *summary, const RunOptions *options);
void summary_say_closing_line(const Summary *summary);

#endif
