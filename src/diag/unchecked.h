/* unchecked.h - what the checks that were asked for could not see, for the closing line and the report. */
#ifndef HEDDLE_DIAG_UNCHECKED_H
#define HEDDLE_DIAG_UNCHECKED_H

/* `message` is a noun phrase, and counts once. `kernel` may be NULL. Safe from any thread. */
void unchecked_note(const char *kernel, const char *message);
/* How often that has been called. */
unsigned long unchecked_count(void);

#endif
