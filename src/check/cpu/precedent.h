/* precedent.h - the CPU checker's part in check/prove/precedents.h. */
#ifndef HEDDLE_CHECK_CPU_PRECEDENT_H
#define HEDDLE_CHECK_CPU_PRECEDENT_H

#include "check/cpu/checker.h"
#include "check/prove/fingerprint.h"

/* Two threads met, and only the values that they stored made it no race. Safe from any worker. */
void note_equal_stores(Checker *checker, const Site *site, const Site *other);
/* Before checker_finish. */
void checker_judge_conduct(const Checker *checker, Conduct *conduct);
Hasher fingerprint_of;

#endif
