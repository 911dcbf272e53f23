/* journal.h - how a program tells its supervisor what happened, in a way that survives any end of the program.
 * The journal is a file in memory that the program inherits. It opens with a header that both sides map: the
 * settings of the run, and counters that the program changes in place. Lines of JSON follow, each appended in one
 * write; the first is the suppressions that the run was given. */
#ifndef HEDDLE_DIAG_JOURNAL_H
#define HEDDLE_DIAG_JOURNAL_H

#include "base/location.h"
#include "options/options.h"

#include <jansson.h>
#include <signal.h>

/* Asks a program to say where it stands and end. */
#define TIMEOUT_SIGNAL (SIGRTMAX - 3)

enum { JOURNAL_MAX_LAUNCHES = 1000 };

typedef struct {
    DeviceChoice device;
    unsigned checks, threads;
    uint32_t fail_on;
    bool has_timeout, wants_launches;
    bool wants_page, wants_profile;
    bool has_colour; /* the supervisor's standard error */
} RunSettings;

/* What a process's checks have yet to judge: launches and copies that have not finished, and live allocations. */
typedef enum { BACKLOG_QUEUED, BACKLOG_ALLOCATED, BACKLOG_COUNT } Backlog;

/* The supervisor's side. */

/* Makes a journal that children will find. Returns its descriptor, or -1 with errno. */
int journal_create(const RunSettings *settings, const json_t *suppressions);
/* An object that maps each topic to the array of its entries. Launches have their `count`, and
 * "launches_left_out", "work_seen", "queued" and "allocated" are numbers. An entry that came with counters has their
 * values as `counters`. The caller owns it.
 */
json_t *journal_read(int journal);
/* Makes one of the findings, and of the launches, that several processes entered alike. */
void journal_merge_repeats(json_t *topics);
/* For a run inside another, to which this process is attached: adds all that journal_read gave to the outer journal. */
void journal_pass_on(json_t *topics);

/* The program's side. Without a journal these do nothing. */

/* false if no supervisor is listening. */
bool journal_attach(RunSettings *settings);
bool journal_is_attached(void);
/* All zeroes if no supervisor is listening. */
const RunSettings *journal_settings(void);
/* What the supervisor gave to journal_create, or NULL. The caller owns it. */
json_t *journal_suppressions(void);
/* The name for a report: relative to the supervisor's directory, if the file lies below it. The caller frees it. */
char *journal_file_name(const char *file);
/* Takes the entry. Safe from any thread. */
void journal_add(const char *topic, json_t *entry);
/* Needs no memory. */
void journal_note_cannot_run(void);
/* Whether this process's standard error goes elsewhere than its supervisor's, which then shows the texts under the
 * topic "unshown". */
bool journal_stream_is_diverted(void);
/* A kernel was launched or compiled. */
void journal_note_work(void);
/* Safe from any thread. A backlog that is left at the end of the run is a gap. */
void journal_change_backlog(Backlog backlog, int change);
/* For a process that ends in order. */
void journal_clear_backlogs(void);
/* Like journal_add, for an object that comes with `count` counters, all zero, whose last values the supervisor will
 * see. NULL, with nothing added, if there is no room for them. There is room only if a page or a profile is wanted. */
uint64_t *journal_add_counted(const char *topic, json_t *entry, size_t count);
/* `kernel` and `at.file` are compared by address. For one thread at a time. */
void journal_count_launch(const char *kernel, Dim3 grid, Dim3 block, SrcLoc at);

#endif
