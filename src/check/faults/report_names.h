/* report_names.h - words for accesses that are inside their object, but wrong for the name that they go through: a
 * member array, a local whose function has returned, or a pointer that must have no alias. */
#ifndef HEDDLE_CHECK_FAULTS_REPORT_NAMES_H
#define HEDDLE_CHECK_FAULTS_REPORT_NAMES_H

#include "check/faults/wording.h"

/* Both mark in `told` the faults that they have explained. */
void report_failed_index_tests(Wording *w, bool *told);
void report_aliasing(Wording *w, const Fault *fault, bool *told);

#endif
