/* report_units.h - findings about the asynchronous units of sm_90, and about the blocks of a cluster. */
#ifndef HEDDLE_CHECK_FAULTS_REPORT_UNITS_H
#define HEDDLE_CHECK_FAULTS_REPORT_UNITS_H

#include "check/faults/wording.h"

/* Reports all the races on this fault's object as one, if a unit has a part in any. */
bool report_unit_race(Wording *w, const Fault *fault, bool *told);
void report_missing_proxy_fence(Wording *w, const Fault *fault, bool *told);
void report_weak_arrival(Wording *w, const Fault *fault, bool *told);
void report_product_registers(Wording *w, const Fault *fault, bool *told);
void report_absent_peer(Wording *w, const Fault *fault);

#endif
