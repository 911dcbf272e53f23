/* places.c - the files and lines of instructions. nvcc and LLVM give a library's line with the lines that it was
 * inlined at, and an instruction takes the innermost of those that is the user's. */
#include "base/path.h"
#include "ptx/parser.h"

#include <string.h>

enum { MAX_FILES = 1 << 16, MAX_PLACES_SEARCHED = 4096 };

/* file := N string string? */
void parse_file(Parser *p, uint32_t line) {
    Module *module = p->build.module;
    uint32_t index = parser_expect_count(p);
    const char *path = parser_expect_string(p);
    if (p->token.kind == TOKEN_STRING) path = parser_expect_string(p); /* the first was the folder */
    if (index >= MAX_FILES) parser_fail(p, _("too many files"));
    if (p->failed) return;
    while (module->files.count <= index) VEC_ADD(module->files, NULL);
    module->files.items[index] = path;
    parser_skip_line(p, line);
}

/* The files are listed last, so this reads ahead. */
static void learn_users_files(Parser *p) {
    Bookmark here = parser_bookmark(p);
    for (const char *at = p->lexer.rest; !p->failed && (at = strstr(at, ".file")); at++) {
        p->lexer = (Lexer){at + strlen(".file"), 0};
        parser_take(p);
        if (p->token.kind == TOKEN_INTEGER) parse_file(p, 0);
    }
    parser_go_back(p, here);
    p->users_files = module_users_files(p->build.module);
    p->users_file_count = p->build.module->files.count;
}

static Place parse_triple(Parser *p) {
    Place place = {0};
    place.file = parser_expect_count(p);
    place.line = parser_expect_count(p);
    place.column = parser_expect_count(p);
    return place;
}

static bool is_users(const Parser *p, Place place) {
    return place.file < p->users_file_count && p->users_files[place.file];
}

static KnownPlace inlined_place(Parser *p, Place written, Place caller) {
    KnownPlace outer = {.users = caller};
    for (size_t i = p->places.count, searched = 0; i-- && searched < MAX_PLACES_SEARCHED; searched++) {
        if (memcmp(&p->places.items[i].written, &caller, sizeof caller) != 0) continue;
        outer = p->places.items[i];
        break;
    }
    if (!p->users_files) learn_users_files(p);
    return (KnownPlace){written, is_users(p, written) ? written : outer.users, calls_through(outer.calls, caller)};
}

/* LLVM lists the calls in a comment, innermost first, without their folders: `@[ a.py:11:20 @[ a.py:16:43 ] ]`. */
static Place commented_place(Parser *p, Place written, const char *rest_of_line) {
    static const char opening[] = "@[ ";
    const char *end = strchrnul(rest_of_line, '\n'), *call = rest_of_line;
    while ((call = memmem(call, (size_t)(end - call), opening, strlen(opening)))) {
        call += strlen(opening);
        if (!p->users_files) learn_users_files(p);
        if (is_users(p, written)) break;
        for (Place place = {0}; place.file < p->users_file_count; place.file++) {
            const char *path = p->build.module->files.items[place.file], *name = path ? path_base(path) : "";
            if (!is_users(p, place) || !starts_with(call, name) || call[strlen(name)] != ':') continue;
            char *after = NULL;
            place.line = (uint32_t)strtoul(call + strlen(name) + 1, &after, 10);
            place.column = *after == ':' ? (uint32_t)strtoul(after + 1, NULL, 10) : 0;
            return place;
        }
    }
    return written;
}

/* location := N N N (',' 'function_name' label ',' 'inlined_at' N N N)? */
void parse_location(Parser *p, uint32_t line) {
    const char *text = p->token.text;
    Place written = parse_triple(p);
    KnownPlace place = {written, p->failed ? written : commented_place(p, written, text), 0};
    while (p->token.kind != TOKEN_END && p->token.line == line) {
        if (!token_is(parser_take(p), "inlined_at")) continue;
        Place caller = parse_triple(p);
        if (!p->failed) place = inlined_place(p, written, caller);
    }
    if (!place.users.line) return;
    VEC_ADD(p->places, place);
    p->build.place = place.users;
    p->calls = place.calls;
    if (!p->build.function->place.line) p->build.function->place = place.users;
}
