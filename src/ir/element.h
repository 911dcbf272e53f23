/* element.h - the type of an array's elements, as the source has it. */
#ifndef HEDDLE_IR_ELEMENT_H
#define HEDDLE_IR_ELEMENT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* NULL: unknown */
    uint32_t size;
    bool has_padding; /* a struct with bytes that nobody need write */
    uint32_t rows[2]; /* of an array of arrays: its sizes after the first; else 0 */
} Element;

#endif
