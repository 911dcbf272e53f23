/* exports.h - the kernels and host functions of this program that Python may call, by its debug information. */
#ifndef HEDDLE_TOOLS_SERVE_EXPORTS_H
#define HEDDLE_TOOLS_SERVE_EXPORTS_H

#include "base/memory.h"

#include <jansson.h>
#include <stdbool.h>

typedef enum { PASSED_NOT, PASSED_AS_INTEGER, PASSED_AS_FLOAT, PASSED_AS_STRUCT, PASSED_AS_POINTER } Passing;

typedef struct {
    const char *name;
    Passing passing;
    uint64_t size;
    bool is_const; /* what it points to */
} ExportParameter;

typedef struct {
    const void *address;
    const char *name;
    bool is_kernel;
    VEC(ExportParameter) parameters;
    Passing result;
} Export;
typedef VEC(Export) Exports;

/* Also appends each one's description to the array. Types there have their spelling, and NumPy's `dtype`. */
Exports exports_find(json_t *descriptions);

/* Calls a host function. Each value is an argument, widened with its sign; a float's bits come first. So is the result.
 */
enum { MAX_HOST_PARAMETERS = 32 };
uint64_t export_call(const Export *function, const uint64_t *values);

#endif
