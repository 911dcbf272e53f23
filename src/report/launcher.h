/* launcher.h - what mpirun or srun has told this process. */
#ifndef HEDDLE_REPORT_LAUNCHER_H
#define HEDDLE_REPORT_LAUNCHER_H

enum { MOST_RANKS = 1 << 20 };

typedef struct {
    long number; /* negative: there is no launcher */
    long count;  /* of the job's ranks; 0: unknown */
} Rank;

Rank launcher_rank(void);

#endif
