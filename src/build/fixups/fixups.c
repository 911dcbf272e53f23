#include "build/fixups/fixups.h"

#include "base/words.h"
#include "os/source_text.h"

#include <string.h>

static const char spaces[] = " \t", zeroes[] = "0 0.0 0.0f 0.f 0. false NULL nullptr";

/* The length of three `bracket`s with only spaces between them, or 0. */
static size_t chevrons_at(const char *code, char bracket) {
    size_t length = 0;
    for (int i = 0; i < 3; i++) {
        if (i) length += strspn(code + length, spaces);
        if (code[length++] != bracket) return 0;
    }
    return length;
}

static void write_chevrons(char *text, size_t length, char bracket) {
    memset(text, ' ', length);
    memset(text, bracket, 3);
}

/* Visual Studio formats a launch as `kernel << <1, 1 >> > (x)`. */
static void join_chevrons(char *text, const char *code) {
    for (const char *open = code; (open = strchr(open, '<')); open++) {
        size_t length = chevrons_at(open, '<');
        if (!length) continue;
        for (const char *close = open + length; *(close += strcspn(close, ">;")) == '>'; close++) {
            size_t closing = chevrons_at(close, '>');
            if (!closing || close[closing + strspn(close + closing, " \t\r\n\\")] != '(') continue;
            write_chevrons(text + (open - code), length, '<');
            write_chevrons(text + (close - code), closing, '>');
            break;
        }
    }
}

/* Where the name starts in `name[a][b]`, given a place inside the brackets. */
static const char *array_name(const char *line, const char *at) {
    do {
        while (at > line && *at != '[') at--;
        while (at > line && strchr(spaces, at[-1])) at--;
        if (at > line) at--;
    } while (at > line && *at == ']');
    while (at > line && identifier_length(at - 1)) at--;
    return at;
}

/* `int v[n] = {0}` becomes `int v[n], *unused = memset(v, 0, sizeof v)`. */
static char *zero_by_memset(const Cursor *cursor) {
    const char *name = array_name(cursor->line, cursor->at), *start = cursor->at + strcspn(cursor->at, "={;\n");
    const char *open = start + strspn(start, "= \t"), *close = open + strcspn(open, "}\n");
    if (*open != '{' || *close != '}' || !identifier_length(name)) return NULL;

    Words values = {0};
    char *inside = format_string("%.*s", (int)(close - open), cursor->text + (open - cursor->code));
    words_split(&values, inside, " \t{");
    bool zero = values.count == 0 || (values.count == 1 && word_is_among(values.items[0], zeroes));
    words_free(&values);
    free(inside);
    if (!zero) return NULL;

    char *array = format_string("%.*s", (int)identifier_length(name), name);
    char *call = format_string(
        ", *__zeroed_%s [[gnu::unused]] = (decltype(__zeroed_%s))__builtin_memset((void *)%s, 0, sizeof %s)", array,
        array, array, array);
    char *result = spliced(cursor, start, close + strspn(close, "}"), "%s", call);
    free(call);
    free(array);
    return result;
}

/* `#pragma unroll` before something that is no loop. */
static char *drop_unroll(const Cursor *cursor) {
    const char *line = cursor->line;
    while (line > cursor->code && strchr(" \t\r\n", line[-1])) line--;
    const char *end = line;
    while (line > cursor->code && line[-1] != '\n') line--;
    return on_line(line, "pragma") && on_line(line, "unroll") ? spliced(cursor, line, end, " ") : NULL;
}

/* `main()` without its `int`. */
static char *give_main_a_type(const Cursor *cursor) {
    bool starts_line = cursor->at == cursor->line + strspn(cursor->line, spaces);
    bool is_main = identifier_length(cursor->at) == strlen("main") && starts_with(cursor->at, "main");
    return starts_line && is_main ? spliced(cursor, cursor->at, cursor->at, "int ") : NULL;
}

/* `p + n` or `p += n` with a pointer to void. */
static char *count_in_bytes(const Cursor *cursor) {
    const char *at = cursor->at;
    if ((*at != '+' && *at != '-') || at[1] == *at || starts_with(skip_blanks(at + 2), "__heddle_bytes")) return NULL;
    if (at[1] == '=') return spliced(cursor, at + 2, at + 2, " __heddle_bytes() =");
    return spliced(cursor, at, at, "+ __heddle_bytes() ");
}

/* `pointer > 0` */
static char *compare_with_null(const Cursor *cursor) {
    const char *at = cursor->at;
    return *at == '>' && at[1] != '=' && *skip_blanks(at + 1) == '0' ? spliced(cursor, at, at + 1, "!=") : NULL;
}

/* `extern "C"__global__` */
static char *part_from_string(const Cursor *cursor) {
    return identifier_length(cursor->at) ? spliced(cursor, cursor->at, cursor->at, " ") : NULL;
}

/* `Box::Box()` inside the class itself. */
static char *drop_own_class(const Cursor *cursor) {
    const char *start = qualified_start(cursor);
    return spliced(cursor, start, cursor->at, "%*s", (int)(cursor->at - start), "");
}

static bool is_in_device_code(const Cursor *cursor) {
    int depth = 0;
    for (Cursor outer = *cursor; outer.at > outer.code;) {
        outer.at--;
        depth += (*outer.at == '}') - (*outer.at == '{');
        if (depth >= 0) continue;
        depth = 0;
        const char *head = statement_start(&outer);
        size_t length = (size_t)(outer.at - head);
        if (memmem(head, length, "__global__", strlen("__global__")) ||
            memmem(head, length, "__device__", strlen("__device__")))
            return true;
    }
    return false;
}

/* In device code a `case` may jump past `int x = 1;`. It becomes `int x; x = 1;`. */
static char *assign_after_declaring(const Cursor *cursor) {
    const char *name_end = cursor->at + identifier_length(cursor->at), *equals = skip_blanks(name_end);
    if (*equals != '=' || *skip_blanks(equals + 1) == '{' || *unbracketed(equals, ",;") != ';' ||
        !is_in_device_code(cursor))
        return NULL;
    return spliced(cursor, name_end, name_end, "; %.*s", SPAN(cursor, cursor->at, name_end));
}

typedef enum { AT_ERROR, AT_NOTE } Anchor;

static const struct {
    const char *message, *detail; /* the second may be NULL */
    Anchor anchor;
    char *(*edit)(const Cursor *cursor); /* NULL if it does not apply after all */
} edits[] = {
    {"variable-sized object may not be initialized", NULL, AT_ERROR, zero_by_memset},
    {"loop to follow '#pragma unroll'", NULL, AT_ERROR, drop_unroll},
    {"a type specifier is required", NULL, AT_ERROR, give_main_a_type},
    {"arithmetic on a pointer to void", NULL, AT_ERROR, count_in_bytes},
    {"arithmetic on pointers to void", NULL, AT_ERROR, count_in_bytes},
    {"ordered comparison between pointer and zero", NULL, AT_ERROR, compare_with_null},
    {"with user-defined suffix cannot be used here", NULL, AT_ERROR, part_from_string},
    {"extra qualification on member", NULL, AT_ERROR, drop_own_class},
    {"cannot jump from switch statement", "jump bypasses variable initialization", AT_NOTE, assign_after_declaring},
    {"are not allowed on non-static local variables", NULL, AT_ERROR, drop_device_from_shared},
    {"an attribute list cannot appear here", NULL, AT_ERROR, lead_with_alignment},
    {"'alignas' attribute cannot be applied to types", NULL, AT_ERROR, lead_with_alignment},
    {"cannot be 'extern'", NULL, AT_ERROR, drop_extern_from_shared},
    {"initialization is not supported for __shared__", NULL, AT_ERROR, leave_shared_unconstructed},
    {"cannot overload __host__", NULL, AT_ERROR, merge_qualifiers},
    {"cannot overload __host__", "previous declaration", AT_NOTE, merge_qualifiers},
    {"cannot overload __device__", NULL, AT_ERROR, merge_qualifiers},
    {"cannot overload __device__", "previous declaration", AT_NOTE, merge_qualifiers},
    {"does not match any declaration", "member declaration nearly matches", AT_ERROR, merge_qualifiers},
    {"does not match any declaration", "member declaration nearly matches", AT_NOTE, merge_qualifiers},
    {"' in __host__ __device__ function", "HEDDLE_BUILT_IN", AT_ERROR, allow_built_ins_on_host},
    {"invalid % escape in inline assembly", NULL, AT_ERROR, escape_registers},
    {"reference to __global__ function", NULL, AT_ERROR, launch_from_kernel},
    {"no matching function", "call to __global__ function from", AT_ERROR, launch_from_kernel},
    {"kernel launch from __device__ or __global__ function", NULL, AT_ERROR, launch_from_kernel},
    {"undeclared identifier cudaLaunchDevice", NULL, AT_ERROR, launch_from_kernel},
    {"expected expression", NULL, AT_ERROR, name_braced_extents},
    {"no template named 'texture'", NULL, AT_ERROR, rename_references},
    {"no template named 'surface'", NULL, AT_ERROR, rename_references},
};

/* The place of the first note that holds `detail`. */
static SrcLoc noted_place(const CompileError *error, const char *detail, Arena *strings) {
    const char *line = strstr(error->details, detail);
    while (line > error->details && line[-1] != '\n') line--;
    const char *marker = on_line(line, ": note: ");
    char *as_error = format_string("%.*s: error: ", marker ? (int)(marker - line) : 0, line);
    CompileErrors found = compile_errors_find(as_error);
    SrcLoc at = found.list.count ? found.list.items[0].at : (SrcLoc){0};
    if (at.file) at.file = arena_strndup(strings, at.file, strlen(at.file));
    compile_errors_free(&found);
    free(as_error);
    return at;
}

void fixups_add(Fixups *fixups, const CompileError *error, Arena *strings) {
    if (error->at.file) VEC_ADD(*fixups, (Fixup){error->at, NULL});
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *detail = edits[i].detail;
        if (!strstr(error->message, edits[i].message) || (detail && !strstr(error->details, detail))) continue;
        /* Without a qualifier on either, the declarations differ in something else. */
        if (edits[i].edit == merge_qualifiers && !strstr(error->details, "__device__")) continue;
        SrcLoc at = detail && edits[i].anchor == AT_NOTE ? noted_place(error, detail, strings) : error->at;
        if (at.file) VEC_ADD(*fixups, (Fixup){at, edits[i].edit});
    }
}

char *fixup_apply(const char *text, const Fixup *fixup) {
    char *code = source_code_only(text), *result = NULL;
    SrcLoc at = fixup->at;
    const char *line = source_find_line(code, at.line);
    if (!fixup->edit) {
        result = xstrdup(text);
        join_chevrons(result, code);
    } else if (line && at.column && at.column <= strcspn(line, "\n")) {
        result = fixup->edit(&(Cursor){text, code, line, line + at.column - 1});
    }
    free(code);
    return result ? result : xstrdup(text);
}
