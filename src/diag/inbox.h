/* inbox.h - a file that gets findings and gaps as they are made, for a caller that shows them itself: a test runner, or
 * heddle's Python module. Each is a line of JSON. The variable names the file, and may change while the program runs.
 */
#ifndef HEDDLE_DIAG_INBOX_H
#define HEDDLE_DIAG_INBOX_H

#include <jansson.h>
#include <stdbool.h>

#define INBOX_VARIABLE "HEDDLE_INBOX"

/* What was reported in an earlier round is reported again. A round begins when the variable changes, or when asked. */
unsigned inbox_round(void);
void inbox_begin_round(void);

bool inbox_is_named(void);
/* Adds the entry, with `text` to show and whether it `fails` the run by --fail-on. false if there is no inbox. */
bool inbox_add(const json_t *entry, const char *text, bool fails);

#endif
