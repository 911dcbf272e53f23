/* activity.h - counts launches, copies and library calls for the profile, in the journal's topic "activity". */
#ifndef HEDDLE_OBSERVE_ACTIVITY_H
#define HEDDLE_OBSERVE_ACTIVITY_H

#include "core/events.h"

void activity_notify(void *unused, const ProgramEvent *event);

#endif
