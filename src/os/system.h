/* system.h - files, child processes, and where heddle is. Strings returned belong to the caller. */
#ifndef HEDDLE_OS_SYSTEM_H
#define HEDDLE_OS_SYSTEM_H

#include "base/exit_status.h"
#include "base/text.h"

#include <stdint.h>
#include <sys/types.h>

/* Whether that environment variable is 1. */
bool switch_is_on(const char *name);

/* Appends the file's bytes. false, with errno, if it cannot be read. */
bool file_read(const char *path, Text *contents);
/* Writes beside `path` and renames, so that readers see all or nothing. false, with errno. */
bool file_write_whole(const char *path, const void *bytes, size_t length);

/* Runs argv (searched on PATH, never through a shell) with no input, waits, and appends all that it printed to
 * `output`. Returns its exit status, 128 + N for signal N, or -1 with errno if it could not start. */
int process_run(const char *const argv[], Text *output);

/* The two halves of process_run, for programs that run side by side. Every start needs its wait. */
typedef struct {
    pid_t id; /* -1: it did not start */
    int output, error;
} Process;
Process process_start(const char *const argv[]);
int process_wait(Process process, Text *output);

/* What waitpid gave, as a shell would put it. */
int exit_status_of(int wait_status);

/* Where PATH has that program, or NULL. A name with a slash is only checked. */
char *program_path(const char *name);

/* Whether this process has anything mapped at that address. */
bool range_is_mapped(uint64_t address, uint64_t size);
/* mprotect, for callers that cannot go on if the system has no room for another mapping. */
void protect_pages(uint64_t address, uint64_t size, int protection);
static inline bool address_is_mapped(uint64_t address) { return range_is_mapped(address, 1); }

/* A path under the folder that holds bin/, lib/, libexec/ and include/, found from this code's own file.
 * An absolute path stays as it is. */
char *install_path(const char *relative);

/* Whether both name one regular file. */
bool is_same_file(const char *one, const char *other);

#endif
