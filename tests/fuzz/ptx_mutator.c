/* ptx_mutator.c - changes PTX a token or a statement at a time. Most changes of single bytes end in the parser. */
#include "ir/ir.h"
#include "ptx/lexer.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

#define AS_SPELLING(id, spelling) spelling,
static const char *const modes[] = {MODES(AS_SPELLING)}, *const specials[] = {SPECIALS(AS_SPELLING)};
static const char *const modifiers[] = {"global",
                                        "shared",
                                        "local",
                                        "const",
                                        "param",
                                        "v2",
                                        "v4",
                                        "sat",
                                        "ftz",
                                        "rn",
                                        "rz",
                                        "rzi",
                                        "cc",
                                        "sync",
                                        "wave",
                                        "tile",
                                        "approx",
                                        "f16x2",
                                        "reg",
                                        "volatile",
                                        "func",
                                        "extern",
                                        "acquire",
                                        "release",
                                        "relaxed",
                                        "cta",
                                        "cluster",
                                        "shared::cta",
                                        "shared::cluster",
                                        "read",
                                        "expect_tx",
                                        "parity",
                                        "multicast::cluster",
                                        "L2::cache_hint",
                                        "tensor",
                                        "1d",
                                        "5d",
                                        "m64n16k16",
                                        "m64n8k8",
                                        "m64n8k32",
                                        "tf32",
                                        "e4m3",
                                        "x4"};
static const char *const operands[] = {"0",     "1",          "-1",         "3",   "16",         "33",     "64",
                                       "65536", "0x7fffffff", "4294967296", "1.5", "0fFF800000", "{0, 0}", "_"};

static const char *const registers[] = {"p0", "p1", "b0", "b1", "h0", "h1", "r0", "r1",
                                        "l0", "l1", "f0", "f1", "d0", "d1", "at", "tile"}; /* of ptx.c */

typedef VEC(Token) Tokens;

static size_t below(unsigned *seed, size_t limit) { return (size_t)rand_r(seed) % limit; }
#define ONE_OF(seed, array) (array)[below(seed, COUNT_OF(array))]

static const char *any_modifier(unsigned *seed) {
    if (below(seed, 2)) return type_name((Type)(TY_PRED + below(seed, TYPE_COUNT - TY_PRED)));
    return below(seed, 2) ? ONE_OF(seed, modes) : ONE_OF(seed, modifiers);
}

static void append_stand_in(Text *out, Token token, Tokens tokens, unsigned *seed) {
    Token other = tokens.items[below(seed, tokens.count)];
    for (unsigned tries = 0; tries < 8 && other.kind != token.kind; tries++)
        other = tokens.items[below(seed, tokens.count)];
    if (token.kind == TOKEN_DIRECTIVE)
        text_printf(out, "%s", any_modifier(seed));
    else if (token.kind == TOKEN_NAME && token.text[token.length] == '.')
        text_printf(out, "%s", op_info[below(seed, OP_COUNT)].spelling);
    else if (token.kind != TOKEN_NAME || !below(seed, 3))
        text_printf(out, "%s", below(seed, 4) ? ONE_OF(seed, operands) : ONE_OF(seed, specials));
    else if (below(seed, 2))
        text_printf(out, "%s", ONE_OF(seed, registers));
    else
        text_append(out, other.text, other.length);
}

static const char *after_statement(const char *at) { return at + strcspn(at, ";") + (strchr(at, ';') != NULL); }

static void append_changed(Text *out, const char *text, Tokens tokens, unsigned *seed) {
    enum { ADD_MODIFIER, ADD_OPERAND, DROP_TOKEN, COPY_STATEMENT, DROP_STATEMENT, REPLACE_ALL, CHOICES = 12 };
    Token token = tokens.items[below(seed, tokens.count)], other = tokens.items[below(seed, tokens.count)];
    const char *end = token.text + token.length, *statement = after_statement(other.text);
    size_t choice = below(seed, CHOICES);
    if (choice == COPY_STATEMENT || choice == DROP_STATEMENT) token.text = end = after_statement(token.text);
    text_append(out, text, (size_t)((choice <= ADD_OPERAND ? end : token.text) - text));
    size_t start = out->length;
    switch (choice) {
    case ADD_MODIFIER: text_printf(out, ".%s", any_modifier(seed)); break;
    case ADD_OPERAND: text_printf(out, "%c%s", ",,|"[below(seed, 3)], ONE_OF(seed, registers)); break;
    case DROP_TOKEN: out->length -= token.kind == TOKEN_DIRECTIVE; break;
    case COPY_STATEMENT: text_append(out, statement, (size_t)(after_statement(statement) - statement)); break;
    case DROP_STATEMENT: end = after_statement(end); break;
    default: append_stand_in(out, token, tokens, seed);
    }
    char *stand_in = choice == REPLACE_ALL ? xstrdup(out->data + start) : NULL; /* so that types still agree */
    FOR_EACH (later, tokens) {
        if (!stand_in || later->text < end || later->length != token.length ||
            memcmp(later->text, token.text, token.length) != 0)
            continue;
        text_printf(out, "%.*s%s", (int)(later->text - end), end, stand_in);
        end = later->text + later->length;
    }
    free(stand_in);
    text_printf(out, "%s", end);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    char *text = format_string("%.*s", (int)size, (const char *)data);
    Tokens tokens = {0};
    Lexer lexer = {text, 1};
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) VEC_ADD(tokens, token);
    Text changed = {0};
    if (tokens.count && below(&seed, 5)) append_changed(&changed, text, tokens, &seed);
    if (changed.length > 2 && !below(&seed, 16)) changed.data[2] = (char)('0' + below(&seed, 8)); /* the variant */
    bool fits = changed.length && changed.length <= capacity;
    if (fits) memcpy(data, changed.data, changed.length);
    size = fits ? changed.length : LLVMFuzzerMutate(data, size, capacity);
    text_free(&changed);
    VEC_FREE(tokens);
    free(text);
    return size;
}
