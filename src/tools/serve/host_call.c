/* host_call.c - on x86-64 and on AArch64, integers and floats each fill their own registers, and the rest take a word
 * of the stack each, in order. So one prototype fits every function of scalars and pointers. */
#include "tools/serve/exports.h"

#include <string.h>

#ifdef __aarch64__
#define INTEGERS(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
enum { INTEGER_REGISTERS = 8 };
#else
#define INTEGERS(X) X(0), X(1), X(2), X(3), X(4), X(5)
enum { INTEGER_REGISTERS = 6 };
#endif
#define EIGHT(X, n) X(n), X((n) + 1), X((n) + 2), X((n) + 3), X((n) + 4), X((n) + 5), X((n) + 6), X((n) + 7)
#define ALL(INTEGER, FLOAT, WORD)                                                                                      \
    INTEGERS(INTEGER), EIGHT(FLOAT, 0), EIGHT(WORD, 0), EIGHT(WORD, 8), EIGHT(WORD, 16), EIGHT(WORD, 24)
enum { FLOAT_REGISTERS = 8 };

#define A_WORD(i) uint64_t
#define A_DOUBLE(i) double
#define INTEGER(i) integers[i]
#define FLOAT(i) floats[i]
#define STACKED(i) stack[i]
typedef uint64_t GivesInteger(ALL(A_WORD, A_DOUBLE, A_WORD));
typedef double GivesFloat(ALL(A_WORD, A_DOUBLE, A_WORD));

uint64_t export_call(const Export *function, const uint64_t *values) {
    uint64_t integers[INTEGER_REGISTERS] = {0}, stack[MAX_HOST_PARAMETERS] = {0};
    double floats[FLOAT_REGISTERS] = {0};
    size_t integer_count = 0, float_count = 0, stacked = 0;
    for (size_t i = 0; i < function->parameters.count; i++) {
        bool is_float = function->parameters.items[i].passing == PASSED_AS_FLOAT;
        if (is_float && float_count < FLOAT_REGISTERS)
            memcpy(&floats[float_count++], &values[i], sizeof(double));
        else if (!is_float && integer_count < INTEGER_REGISTERS)
            integers[integer_count++] = values[i];
        else
            stack[stacked++] = values[i];
    }
    if (function->result != PASSED_AS_FLOAT) return ((GivesInteger *)function->address)(ALL(INTEGER, FLOAT, STACKED));
    double result = ((GivesFloat *)function->address)(ALL(INTEGER, FLOAT, STACKED));
    uint64_t bits;
    memcpy(&bits, &result, sizeof bits);
    return bits;
}
