/* report_copies.h - words for a race with an asynchronous copy that no wait has covered. */
#ifndef HEDDLE_CHECK_FAULTS_REPORT_COPIES_H
#define HEDDLE_CHECK_FAULTS_REPORT_COPIES_H

#include "check/faults/wording.h"

/* Reports all the races on the fault's object, and marks them in `told`. false: none is of this kind. */
bool report_copy_in_flight(Wording *w, const Fault *fault, bool *told);

#endif
