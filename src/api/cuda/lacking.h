/* lacking.h - why heddle lacks a call. */
#ifndef HEDDLE_API_CUDA_LACKING_H
#define HEDDLE_API_CUDA_LACKING_H

#include "os/i18n.h"

#define BETWEEN_PROCESSES _("heddle cannot share memory or events between processes")
#define INTEROP _("heddle cannot share resources with graphics or other APIs")
#define REFERENCES _("heddle's driver has texture objects, but not the references that CUDA 12 removed")
#define TENSOR_MAPS _("heddle has only tiled tensor maps, with no interleaving")
#define PARTITIONS _("heddle cannot partition a device")
#define OTHER _("heddle does not have this call")

/* It reads no argument, so one C type serves all. Its C name differs, since a header may declare the true type. */
#define LACKING(name)                                                                                                  \
    HEDDLE_API int lacking_##name(void) __asm__(#name);                                                                \
    int lacking_##name(void)

#endif
