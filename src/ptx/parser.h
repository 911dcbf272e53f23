/* parser.h - the state and the small steps that the parser's files share.
 * After the first error every token is TOKEN_END, so callers need not check each step. */
#ifndef HEDDLE_PTX_PARSER_H
#define HEDDLE_PTX_PARSER_H

#include "ir/ir.h"
#include "os/i18n.h"
#include "ptx/lexer.h"

typedef enum {
    NAME_REGISTER,       /* also a function's scalar parameter */
    NAME_REGISTER_RANGE, /* `%r<8>`: `count` registers from `index` */
    NAME_VARIABLE,       /* `count` is the bytes of an element */
    NAME_AGGREGATE,      /* a function's array parameter: register `index` holds its local address */
    NAME_FUNCTION,
    NAME_LABEL,
} NameKind;

typedef struct Name {
    struct Name *next;
    const char *text;
    uint32_t length, scope;
    NameKind kind;
    uint32_t index, count;
} Name;

/* An instruction that the IR has no operation for, as it was written, with what its names stood for. */
typedef struct Statement {
    Lexer start;
    Name *names;
} Statement;

typedef struct {
    Token label;
    uint32_t scope, block;
} PendingJump;

/* A `.loc`, and the user's place that it was inlined at, or its own. */
typedef struct {
    Place written, users;
    uint32_t calls;
} KnownPlace;

enum { NAME_BUCKETS = 4096 };
enum { CARRY = 1 }; /* each function's first register */

typedef struct {
    Lexer lexer;
    Token token;
    Text *error;
    bool failed;
    Name *names[NAME_BUCKETS];
    VEC(uint32_t) scope_parents;
    uint32_t scope;
    Builder build; /* its function is the one being read */
    uint32_t block;
    uint32_t read_only_block; /* one more than the block in which a `read_only` note is open, or 0 */
    VEC(PendingJump) jumps;
    VEC(Token) branch_targets; /* of the last `.branchtargets` */
    bool *users_files;         /* once a `.loc` is inlined */
    size_t users_file_count;
    VEC(KnownPlace) places; /* of this function */
    uint32_t calls;         /* a hash of those that the current place was inlined through */
} Parser;

/* Where to try again after an error, which is then forgotten. */
typedef struct {
    Lexer lexer;
    Token token;
    size_t error_length;
} Bookmark;
Bookmark parser_bookmark(const Parser *p);
void parser_go_back(Parser *p, Bookmark to);

Parser *parser_new(Module *module, Text *error);
void parser_free(Parser *p);
void parser_open_scope(Parser *p);

void parser_fail(Parser *p, const char *format, ...) PRINTF_LIKE(2);
Token parser_take(Parser *p);
bool parser_accept(Parser *p, char symbol);
bool parser_accept_directive(Parser *p, const char *name);
void parser_expect(Parser *p, char symbol);
Token parser_expect_token(Parser *p, TokenKind kind, const char *what);
uint32_t parser_expect_count(Parser *p);
const char *parser_expect_string(Parser *p);
void parser_skip_line(Parser *p, uint32_t line);
/* constant := ['-' | '~'] number | '(' constant ')', as the bits of that type */
uint64_t parser_constant(Parser *p, Type type);
Type token_type(Token token);      /* TY_NONE if it names none */
unsigned token_space(Token token); /* likewise 0 */

void parser_declare(Parser *p, Token name, NameKind kind, uint32_t index, uint32_t count);
/* In `scope` or around it. One register of a range comes back as NAME_REGISTER. */
bool parser_find(const Parser *p, Token name, uint32_t scope, Name *found);

/* Ends the current block with `end`, and starts a new one that nothing leads to yet. */
void parser_end_block(Parser *p, Inst end);
void parser_enter_block(Parser *p, uint32_t block);

/* A parser for a new module, and that module: NULL if the text was at fault. */
Parser *parser_start(const char *text, Text *error);
Module *parser_finish(Parser *p);

void parse_top_level(Parser *p); /* one declaration or note */
void parse_statement(Parser *p);
void parse_instruction(Parser *p, Token first);
void parse_call(Parser *p);
void parse_note(Parser *p);
void parse_opaque(Parser *p, Token name, uint8_t named_spaces);
void parse_branch_targets(Parser *p);
void resolve_jumps(Parser *p);

void parse_file(Parser *p, uint32_t line);
void parse_location(Parser *p, uint32_t line);
Operand parse_source(Parser *p, Type type);
/* The value of a register, or the address of anything else with a name. */
Operand parser_value_of(Parser *p, Name name);

typedef struct {
    Inst inst; /* without operands; OP_UNKNOWN, with its text, if any part is unknown */
    unsigned elements;
    bool has_result, carry_in, carry_out, is_sync;
} Spelling;

/* spelling.c: reads the modifiers that follow `name`. */
Spelling parse_spelling(Parser *p, Token name);
void parse_operands(Parser *p, Spelling *s); /* and appends the instruction */

#endif
