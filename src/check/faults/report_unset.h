/* report_unset.h - words for a local variable that is used before it is set. */
#ifndef HEDDLE_CHECK_FAULTS_REPORT_UNSET_H
#define HEDDLE_CHECK_FAULTS_REPORT_UNSET_H

#include "check/faults/wording.h"

/* Does nothing unless the fault is the first use of such a variable. */
void report_unset(Wording *w, const Fault *use);

#endif
