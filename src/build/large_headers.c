#include "build/large_headers.h"

#include "base/path.h"
#include "build/build.h"
#include "build/search.h"
#include "os/folders.h"
#include "os/source_text.h"
#include "os/user_files.h"

#include <stdio.h>

/* Each includes those after it. */
static const char *const headers[] = {"torch/extension.h", "torch/torch.h", "torch/all.h", "torch/types.h",
                                      "ATen/ATen.h"};

enum { MAX_DEPTH = 8 };

typedef struct {
    Words folders;
    size_t largest; /* an index of `headers` */
} Scan;

static bool scan_file(Scan *scan, const char *path, int depth);

/* NULL for a library's header. The caller frees it. */
static char *users_header(const Scan *scan, const char *name, const char *own_folder) {
    if (own_folder && path_exists("%s/%s", own_folder, name)) return format_string("%s/%s", own_folder, name);
    FOR_EACH (folder, scan->folders) {
        if (!path_exists("%s/%s", *folder, name)) continue;
        char *path = format_string("%s/%s", *folder, name);
        if (!holds_toolkit(*folder) && path_is_users(path)) return path;
        free(path);
        break;
    }
    return NULL;
}

static bool scan_include(Scan *scan, const char *line, const char *includer, int depth) {
    char opening = 0, name[256];
    if (sscanf(line, " # include %c%255[^>\"\n]", &opening, name) != 2 || !strchr("<\"", opening)) return false;
    char *folder = path_folder(includer), *path = users_header(scan, name, opening == '"' ? folder : NULL);
    for (size_t i = 0; !path && i < scan->largest; i++)
        if (strcmp(name, headers[i]) == 0) scan->largest = i;
    bool goes_on = !path || (depth < MAX_DEPTH && scan_file(scan, path, depth + 1));
    free(path);
    free(folder);
    return goes_on;
}

/* Past a header's `#ifndef NAME` and `#define NAME`. */
static const char *skip_guard(const char *code) {
    char tested[128], defined[128];
    int length = 0;
    bool is_guard = sscanf(code, " # ifndef %127s # define %127s%n", tested, defined, &length) == 2;
    return is_guard && strcmp(tested, defined) == 0 && strstr(tested, "_H") ? code + length : code;
}

/* Returns whether the file has nothing but includes. Anything else might change what a later header means. */
static bool scan_file(Scan *scan, const char *path, int depth) {
    Text text = {0};
    if (!source_read(path, &text, NULL)) return false;
    char *code = source_code_only(text_string(&text));
    const char *line = depth ? skip_guard(code) : code;
    while (*(line += strspn(line, " \t\n")) &&
           (starts_with(line, "#pragma once") || scan_include(scan, text.data + (line - code), path, depth)))
        line = strchrnul(line, '\n');
    bool is_through = !*line;
    free(code);
    text_free(&text);
    return is_through;
}

bool holds_large_headers(const char *folder) {
    static const char *const landmarks[] = {"torch", "ATen", "c10", "pybind11", "Python.h"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(landmarks) && !found; i++) found = path_exists("%s/%s", folder, landmarks[i]);
    return found;
}

const char *large_header_of(const Request *request, const Input *input) {
    Scan scan = {given_header_folders(request), COUNT_OF(headers)};
    bool may_have = false;
    FOR_EACH (folder, scan.folders) may_have |= holds_large_headers(*folder);
    FOR_EACH (flag, request->preprocessor) may_have &= !starts_with(*flag, "-i"); /* such as -include */
    if (may_have) scan_file(&scan, input->path, 0);
    words_free(&scan.folders);
    return scan.largest < COUNT_OF(headers) ? headers[scan.largest] : NULL;
}

void large_header_flags(const Request *request, const Input *input, const char *header, Words *flags) {
    WORDS_ADD(flags, "-forward-unknown-to-host-compiler", "-x", has_kernels(input) ? "cu" : "c++");
    if (request->standard) words_printf(flags, "-std=%s", request->standard);
    const Words *macros = &request->preprocessor;
    for (size_t i = 0; i < macros->count; i++) {
        const char *flag = macros->items[i], *value = flag[2] || i + 1 == macros->count ? "" : macros->items[++i];
        words_printf(flags, "%s%s", flag, value);
        /* Only the source uses this one, and each extension has its own. */
        if (starts_with(VEC_LAST(*flags), "-DTORCH_EXTENSION_NAME=")) free(flags->items[--flags->count]);
    }
    Words folders = given_header_folders(request);
    FOR_EACH (folder, folders) {
        char *path = holds_large_headers(*folder) ? realpath(*folder, NULL) : NULL;
        if (path) WORDS_ADD(flags, "-I", path);
        free(path);
    }
    words_free(&folders);
    FOR_EACH (flag, request->host)
        if (!word_is_among(*flag, "-W* -w")) WORDS_ADD(flags, *flag);
    WORDS_ADD(flags, "-include", header);
}
