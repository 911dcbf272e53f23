/* finding.h - the one record of something wrong with a program, and how checks build it. */
#ifndef HEDDLE_DIAG_FINDING_H
#define HEDDLE_DIAG_FINDING_H

#include "base/location.h"
#include "base/memory.h"
#include "base/text.h"
#include "options/kinds.h"

typedef struct Finding Finding;

/* The headline must stand alone. All text is copied. */
Finding *finding_new(FindingKind kind, SrcLoc at, const char *headline, ...) PRINTF_LIKE(3);
/* The first thread at fault, and how many there were. */
void finding_set_threads(Finding *finding, const char *kernel, Dim3 block, Dim3 thread, uint64_t count);
/* Carets under `width` bytes of the source line from the finding's column (0: the token there), then the label. */
void finding_label(Finding *finding, uint32_t width, const char *format, ...) PRINTF_LIKE(3);
/* "= topic: text" under the source line, for topics such as "threads" and "note". */
void finding_fact(Finding *finding, const char *topic, const char *format, ...) PRINTF_LIKE(3);
/* "note: text at file:line", with that source line. `related` in the JSON report. */
void finding_related(Finding *finding, SrcLoc at, const char *format, ...) PRINTF_LIKE(3);
void finding_help(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
/* Shows the last help as the line at `at` with `insertion` put in before its column. */
void finding_help_insert(Finding *finding, SrcLoc at, const char *insertion);

/* Takes the finding and reports it, unless its group is off or an earlier one had the same kind and `cause`
 * (NULL: the same kind and line). One that is suppressed goes only to the report files. Safe from any thread. */
void finding_submit(Finding *finding, const char *cause);

/* How many times it happened, for a finding on the host. The default is 1. */
void finding_set_count(Finding *finding, uint64_t count);
/* Like finding_submit, but on the terminal the finding is left to an earlier one that lists it. */
void finding_submit_unshown(Finding *finding, const char *cause);
/* Forgets a finding that will not be submitted. */
void finding_free(Finding *finding);

/* The groups whose findings are reported. Until this is called, all are. */
void findings_enable(unsigned checks);
/* How many have been reported in this round (see inbox.h): all of them, or those that are errors. Suppressed ones do
 * not count. */
unsigned findings_reported(bool errors_only);

/* Line `at.line` of the user's file without its line ending, or NULL. The caller frees it. */
char *source_line(SrcLoc at);

#endif
