/* flags.h - a tool's command line. The tools have hundreds of flags, so any is accepted, and those that the stand-in
 * did not ask for are named afterwards. */
#ifndef HEDDLE_CLI_TOOLS_FLAGS_H
#define HEDDLE_CLI_TOOLS_FLAGS_H

#include "base/words.h"

typedef struct {
    char *name;
    const char *value; /* empty if it has none */
    bool is_taken;
} Flag;

typedef struct {
    const char *tool;
    VEC(Flag) flags;
    char **rest; /* the words after them; ends with NULL */
} Flags;

/* Adds the flags at the start of `words`. Each has a value, unless it is among `switches` and no word such as `yes`
 * follows. */
void flags_read(Flags *flags, char **words, const char *switches);
/* The last value of any of these space-separated names, or NULL. */
const char *flags_take(Flags *flags, const char *names);
bool flags_take_switch(Flags *flags, const char *names);
/* The names of those that were not taken, separated by spaces, or NULL. The caller frees it. */
char *flags_left(const Flags *flags);
/* Says which were not taken. */
void flags_say_left(const Flags *flags);
void flags_free(Flags *flags);

#endif
