/* activity.h - the profile's launches, with how much of a GPU each would fill, and its copies. */
#ifndef HEDDLE_FORMATS_ACTIVITY_H
#define HEDDLE_FORMATS_ACTIVITY_H

#include "base/text.h"

#include <jansson.h>

/* Gives a report its `profile_launches` and `profile_copies`. */
void activity_add(json_t *report, const json_t *journal);
/* Appends their tables. */
void activity_describe(const json_t *report, Text *out);

#endif
