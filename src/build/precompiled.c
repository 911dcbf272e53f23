#include "build/precompiled.h"

#include "base/path.h"
#include "build/architecture.h"
#include "build/jobs.h"
#include "build/large_headers.h"
#include "build/manifest.h"
#include "build/search.h"
#include "options/options.h"
#include "os/folders.h"
#include "os/system.h"

#include <string.h>
#include <unistd.h>

static const char empty_source[] = "libexec/heddle/empty.cu";

typedef struct {
    const char *file; /* NULL: there is none for this compile */
    Words flags;      /* that make it */
    Words own_flags;  /* more of them, for one that only the cache has */
} Kind;

static bool defines_only_own_macros(const Words *flags) {
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (!starts_with(flag, "-D")) return false;
        const char *macro = flag[2] || i + 1 == flags->count ? flag + 2 : flags->items[++i];
        if (word_is_among(macro, "_* CUDA* cuda* HIP* HEDDLE*")) return false;
    }
    return true;
}

static bool all_among(const Words *flags, const char *choices) {
    for (size_t i = 0; i < flags->count; i++)
        if (!word_is_among(flags->items[i], choices)) return false;
    return true;
}

static const char *level_of(const Request *request, Side side) {
    return side == SIDE_HOST && request->optimisation ? request->optimisation : "0";
}

static bool may_have_one(const Request *request, const Input *input, Side side) {
    return (has_kernels(input) || (input->kind == INPUT_CXX && side == SIDE_HOST)) &&
           request->goal < (side == SIDE_HOST ? GOAL_PTX : GOAL_PREPROCESS) && !request->precompiles &&
           !request->relocatable && !request->no_fmad && word_is_among(level_of(request, side), "0 1 2 3") &&
           (input->kind != INPUT_HIP || run_options_inherited()->warp_size != 64) && !getenv("CCC_OVERRIDE_OPTIONS");
}

/* false if this compile's flags could change what the headers mean. */
static bool has_usual_flags(const Request *request, Side side) {
    const char *harmless = side == SIDE_HOST ? "-W* -w -pedantic" : "-W* -w -pedantic -fPIC -pthread -march=*";
    return (!request->standard || ends_with(request->standard, "++17")) &&
           defines_only_own_macros(&request->preprocessor) && all_among(&request->host, harmless);
}

static Kind kind_for(const Request *request, const Input *input, Side side, const char *large_header) {
    Kind kind = {0};
    if (!may_have_one(request, input, side)) return kind;
    if (large_header)
        large_header_flags(request, input, large_header, &kind.own_flags);
    else if (!has_kernels(input) || !has_usual_flags(request, side))
        return kind;
    bool is_optimised = strcmp(level_of(request, side), "0") != 0;
    bool is_hip = input->kind == INPUT_HIP && !large_header; /* its vectors have constructors */
    static const char *const files[][3] = {{"device.pch", "host.pch", "optimised-host.pch"},
                                           {"hip-device.pch", "hip-host.pch", "hip-optimised-host.pch"}};
    kind.file = files[is_hip][side == SIDE_DEVICE ? 0 : 1 + is_optimised];
    if (is_hip) WORDS_ADD(&kind.flags, "-x", "hip");
    WORDS_ADD(&kind.flags, side == SIDE_DEVICE ? "-ptx" : "-c", is_optimised ? "-O2" : NULL);
    return kind;
}

/* By the compilers' bytes and not their times, so that a build folder in a container's image keeps its headers. */
static Text makers_of(const Build *build) {
    char *heddle = install_path("bin/heddle");
    Text makers = {0};
    text_printf(&makers, "%s %s %s", heddle, digest_of_file(heddle).hex, digest_of_file(build->tools->compiler).hex);
    free(heddle);
    return makers;
}

static Digest key_of(const Text *makers, const char *file, const Request *request) {
    Architecture own = cpu_architecture(request);
    Text key = {0};
    text_printf(&key, "%s %s %ld%s", makers->data, file, own.number, architecture_suffix(own));
    Digest digest = digest_of(&key);
    text_free(&key);
    return digest;
}

/* A manifest has the first key, and the cache this one. */
static Digest place_of(const Digest *key, const Kind *kind) {
    Text place = {0};
    add_field(&place, key->hex);
    FOR_EACH (flag, kind->own_flags) add_field(&place, *flag);
    Digest digest = digest_of(&place);
    text_free(&place);
    return digest;
}

/* The name that an #include would find the header by. */
static const char *included_name(const char *path) {
    static const char *const roots[] = {"/include/", "-linux-gnu/", "/heddle/clang/", "/cuda_wrappers/", "/c++/"};
    const char *name = path;
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        for (const char *at = path; (at = strstr(at, roots[i])); at++) {
            const char *rest = at + strlen(roots[i]);
            if (strcmp(roots[i], "/c++/") == 0 && strchr(rest, '/')) rest = strchr(rest, '/') + 1; /* its release */
            name = MAX(name, rest);
        }
    return name;
}

/* Whether this compile would read a file of the user's in place of one of the headers. */
static bool any_is_hidden(const Words *headers, const Kind *kind, const Request *request) {
    Words folders = given_header_folders(request);
    bool hidden = false;
    FOR_EACH (folder, folders) {
        if (holds_toolkit(*folder) || (kind->own_flags.count && holds_large_headers(*folder))) continue;
        for (size_t i = 0; i < headers->count && !hidden; i++)
            hidden = path_exists("%s/%s", *folder, included_name(headers->items[i]));
    }
    words_free(&folders);
    return hidden;
}

/* Returns whether that folder has a good one, even if this compile cannot use it. */
static bool take_from(const char *folder, const Kind *kind, const Digest *key, const Request *request, char **taken) {
    char *path = format_string("%s/%s", folder, kind->file);
    Words headers = {0};
    bool is_good = manifest_holds(path, key, NULL, &headers);
    if (is_good && !any_is_hidden(&headers, kind, request)) *taken = xstrdup(path);
    words_free(&headers);
    free(path);
    return is_good;
}

static bool find(const Kind *kind, const Digest *key, const Request *request, CacheEntry *entry, char **taken) {
    char *prebuilt = install_path("var/heddle");
    Digest place = place_of(key, kind);
    bool found = (!kind->own_flags.count && take_from(prebuilt, kind, key, request, taken)) ||
                 (entry_find(entry, "headers", &place) && take_from(entry->path, kind, key, request, taken));
    if (!found) entry_release(entry);
    free(prebuilt);
    return found;
}

static Process start_making(const Kind *kind, const CacheEntry *entry, Architecture architecture) {
    Words command = {0};
    VEC_ADD(command, install_path("bin/heddle"));
    WORDS_ADD(&command, "cc", "--device", "cpu", "--heddle-precompile");
    words_add_all(&command, &kind->flags);
    words_add_all(&command, &kind->own_flags);
    words_printf(&command, "-arch=sm_%ld%s", architecture.number, architecture_suffix(architecture));
    VEC_ADD(command, install_path(empty_source));
    WORDS_ADD(&command, "-o");
    words_printf(&command, "%s/%s", entry->path, kind->file);
    return job_start(&command);
}

Precompiled precompiled_get(const Build *build, const Input *input) {
    Precompiled all = {0};
    struct {
        Kind kind;
        Digest key;
        bool is_started;
        Process job;
    } making[SIDE_COUNT] = {0};
    Text makers = {0};
    const char *large_header = large_header_of(build->request, input);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        making[side].kind = kind_for(build->request, input, side, large_header);
        const Kind *kind = &making[side].kind;
        if (!kind->file) continue;
        if (!makers.length) makers = makers_of(build);
        making[side].key = key_of(&makers, kind->file, build->request);
        CacheEntry *entry = &all.entries[side];
        making[side].is_started =
            !find(kind, &making[side].key, build->request, entry, &all.paths[side]) && entry_make(entry, "headers");
        if (making[side].is_started) making[side].job = start_making(kind, entry, cpu_architecture(build->request));
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Kind *kind = &making[side].kind;
        Digest place = place_of(&making[side].key, kind);
        if (making[side].is_started && job_wait(making[side].job, NULL) == 0 &&
            take_from(all.entries[side].path, kind, &making[side].key, build->request, &all.paths[side]))
            entry_publish(&all.entries[side], &place);
        words_free(&kind->flags);
        words_free(&kind->own_flags);
    }
    text_free(&makers);
    return all;
}

static void forget(Words *files, const char *path) {
    size_t kept = 0;
    FOR_EACH (file, *files)
        if (strcmp(*file, path) == 0)
            free(*file);
        else
            files->items[kept++] = *file;
    files->count = kept;
}

void precompiled_release(Precompiled *precompiled, Build *build) {
    char *source = install_path(empty_source);
    forget(&build->dependencies, source);
    free(source);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (precompiled->paths[side]) forget(&build->dependencies, precompiled->paths[side]);
        free(precompiled->paths[side]);
        entry_release(&precompiled->entries[side]);
    }
    *precompiled = (Precompiled){0};
}

bool precompiled_was_refused(const char *compiler_output) {
    return strstr(compiler_output, "precompiled") || strstr(compiler_output, "PCH") ||
           strstr(compiler_output, "AST file");
}

int precompiled_make(Build *build, const char *output) {
    Words variables = {0};
    words_split(&variables, COMPILER_VARIABLES, " ");
    FOR_EACH (variable, variables) unsetenv(*variable); /* they serve compiles with other settings too */
    words_free(&variables);
    int status = build_all(build, output);
    if (status || !output) return status;
    Text makers = makers_of(build);
    Digest key = key_of(&makers, path_base(output), build->request);
    manifest_write(output, &key, build);
    text_free(&makers);
    return 0;
}
