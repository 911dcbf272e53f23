/* formats.h - writes a report to a file, in the format that the file's ending picks. */
#ifndef HEDDLE_FORMATS_FORMATS_H
#define HEDDLE_FORMATS_FORMATS_H

#include "base/text.h"

#include <jansson.h>
#include <stdint.h>
#include <sys/types.h>

enum { REPORT_VERSION = 1 };

/* These write all of the file, or leave it as it was and return false after saying why. `journal` may be NULL. */
bool write_report(const json_t *report, const json_t *journal, uint32_t fail_on, const char *path);
bool save_report(const Text *text, const char *path);

/* profile.c. Gives a report its `profile`, `profile_launches` and `profile_copies`. */
void profile_add(json_t *report, const json_t *journal);
/* Appends their tables, for a terminal. */
void profile_describe(const json_t *report, Text *out);

#endif
