/* probe.h - whether this machine has an NVIDIA GPU that heddle can use. Library: heddle_gpu_driver. */
#ifndef HEDDLE_DEVICE_GPU_DRIVER_PROBE_H
#define HEDDLE_DEVICE_GPU_DRIVER_PROBE_H

#include "base/text.h"

typedef struct {
    char name[256];
    int major, minor;   /* compute capability */
    int driver_version; /* the CUDA version it supports: 13000 is 13.0 */
} GpuInfo;

/* Describes the first GPU. false: `why_not` has a clause such as "no NVIDIA driver is installed". Where there is a
 * driver this starts it, which takes some tenths of a second. */
bool gpu_probe(GpuInfo *info, Text *why_not);
/* The file of that driver, or NULL. */
const char *gpu_driver_path(void);

#endif
