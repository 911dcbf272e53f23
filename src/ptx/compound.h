/* compound.h - instructions that the IR has no operation for. For the CPU each is rewritten as simpler PTX, which is
 * parsed in its place, so the analyses and the checks need not know it. */
#ifndef HEDDLE_PTX_COMPOUND_H
#define HEDDLE_PTX_COMPOUND_H

#include "ptx/parser.h"

enum { MAX_WORDS = 16, MAX_ARGUMENTS = 8, MAX_ITEMS = 128 };

/* An operand's text: one item, those of a list or of `a|b`, or an address without its brackets, and then
 * any coordinates. */
typedef struct {
    const char *items[MAX_ITEMS];
    unsigned count;
} Argument;

typedef struct {
    Parser *parser;
    const char *name, *words[MAX_WORDS]; /* a modifier is NULL once it has been taken */
    Argument arguments[MAX_ARGUMENTS];
    unsigned argument_count, serial, temporaries;
    bool is_unknown;
} Compound;

/* Reads the operands of the instruction that `spelling` names. false: heddle does not know it. */
bool parse_compound(Parser *p, const char *spelling);

bool compound_is(const Compound *c, const char *name);
bool compound_take(Compound *c, const char *modifier);
/* The first modifier left that is among these, which spaces separate; or "". */
const char *compound_choose(Compound *c, const char *choices);
/* Returns the condition, and makes the instruction unknown without it. */
bool compound_require(Compound *c, bool condition);
/* Parses statements. In the format, #N is operand N, and $ starts a name of this instruction's own: a register whose
 * first letter gives its type (p, h, r, l, f or d, as in inline assembly), or with a capital, a label. */
void compound_emit(Compound *c, const char *format, ...) PRINTF_LIKE(2);
/* The text that compound_emit would parse. It lives as long as the module. */
const char *compound_text(Compound *c, const char *format, ...) PRINTF_LIKE(2);
Operand compound_source(Compound *c, const char *text, Type type);
Reg compound_result(Compound *c, const char *text);
/* Whether the text is a whole number. */
bool compound_number(const char *text, uint64_t *value);

/* One for each family. */
void expand_half_arithmetic(Compound *c);
void expand_half_comparison(Compound *c);
void expand_conversion(Compound *c);
bool expand_byte_conversion(Compound *c); /* false: it is none */
void expand_half_atomic(Compound *c);
void expand_video(Compound *c);
void expand_permutation(Compound *c);
void expand_bit_mask(Compound *c);
void expand_extension(Compound *c);
void expand_nth_bit(Compound *c);
void expand_async_copy(Compound *c);
void expand_mbarrier(Compound *c);
void expand_mbarrier_state(Compound *c); /* the forms that need no barrier in memory */
void expand_chosen_barrier(Compound *c);
void expand_mma(Compound *c);
void expand_matrix_move(Compound *c);

#endif
