/* capability.h - which GPU the CPU presents: the latest that any of the program's sources was built for. */
#ifndef HEDDLE_DEVICE_CPU_CAPABILITY_H
#define HEDDLE_DEVICE_CPU_CAPABILITY_H

typedef struct {
    int number;                  /* 86 for sm_86 */
    int threads, blocks, shared; /* of a multiprocessor */
    int float_ratio;             /* of its speed on floats to that on doubles */
} Capability;

void capability_raise(int number);
const Capability *capability_presented(void);

#endif
