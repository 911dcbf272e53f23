#include "api/nvrtc/rtc.h"
#include "cache/entry.h"
#include "cache/folder.h"
#include "os/i18n.h"
#include "os/system.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

/* A name expression becomes a variable with this prefix that holds its address. */
static const char probe[] = "__heddle_name_";

/* NVRTC's own options, which `heddle cc` does not know and which change no result. */
static const char *const ignored[] = {"-minimal",
                                      "-no-source-include",
                                      "-builtin-*",
                                      "-device-int128",
                                      "-no-cache",
                                      "-dlto",
                                      "-dlink-time-opt",
                                      "-pch*",
                                      "-ewp",
                                      "-extensible-whole-program",
                                      "-dc",
                                      "-device-c",
                                      "-rdc=*",
                                      "-relocatable-device-code=*",
                                      "-fgpu-rdc",
                                      "-gpu-architecture=gfx*",
                                      "-gpu-architecture=cpu",
                                      "-no-display-error-number",
                                      "-Ofc=*",
                                      "-Ofast-compile=*"};
static const char *const for_device[] = {"-default-device", "-device-as-default-execution-space"};

typedef VEC(const char *) Command;

/* How much a source gets of the C and C++ libraries. */
typedef enum { NO_LIBRARY, WHAT_IT_INCLUDES, AS_UNDER_NVCC } Library;

static bool is_among(const char *option, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], option + starts_with(option, "--"), 0) == 0) return true;
    return false;
}

static bool mentions(const Program *program, const char *word) {
    FOR_EACH (header, program->headers)
        if (strstr(header->text, word)) return true;
    return strstr(program->source.text, word);
}

static Digest key_of(const Program *program) {
    Text all = {0};
    text_append(&all, program->source.text, strlen(program->source.text) + 1);
    FOR_EACH (header, program->headers)
        text_printf(&all, "%zu %s %zu %s", strlen(header->name), header->name, strlen(header->text), header->text);
    FOR_EACH (expression, program->expressions) text_printf(&all, "\n%s", expression->name);
    Digest key = digest_of(&all);
    text_free(&all);
    return key;
}

static void cannot_save(Program *program, const char *name) {
    text_printf(&program->log, _("cannot save %s in heddle's cache: %s\n"), name, strerror(errno));
}

/* Saves a file under `name` in that folder of the cache. Returns its path, or NULL having said why in the log. */
static char *save(Program *program, const char *folder, const char *name, const char *text) {
    if (*name == '/' || strstr(name, "../")) {
        text_printf(&program->log, _("heddle needs a header's name to be relative and free of \"..\": %s\n"), name);
        return NULL;
    }
    char *path = format_string("%s/%s", folder, name);
    bool has_folder = true;
    for (char *slash = path + strlen(folder); has_folder && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        has_folder = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
        *slash = '/';
    }
    if (has_folder && file_write_whole(path, text, strlen(text))) return path;
    cannot_save(program, name);
    free(path);
    return NULL;
}

static char *save_source(Program *program, const char *folder) {
    const char *slash = strrchr(program->source.name, '/');
    const char *stem = slash ? slash + 1 : program->source.name;
    int length = (int)strspn(stem, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    char *name =
        format_string("%.*s%s.%s", length, stem, length ? "" : "default_program", program->is_hip ? "hip" : "cu");
    Text text = {0};
    text_printf(&text, "%s\n", program->source.text);
    for (size_t i = 0; i < program->expressions.count; i++)
        text_printf(&text, "extern \"C\" { __device__ auto *%s%zu = %s; }\n", probe, i,
                    program->expressions.items[i].name);
    char *path = save(program, folder, name, text.data);
    text_free(&text);
    free(name);
    return path;
}

/* Finds `probe_N = symbol;` or `probe_N = generic(symbol);`. */
static char *lowered_name(const Text *ptx, size_t index) {
    char *start = format_string(" %s%zu = ", probe, index);
    const char *found = strstr(text_string(ptx), start);
    if (found) found += strlen(start);
    free(start);
    if (!found) return NULL;
    if (starts_with(found, "generic(")) found += strlen("generic(");
    return format_string("%.*s", (int)strcspn(found, ");+"), found);
}

/* The words that it makes are added to `owned`. */
static void add_options(Command *command, Command *owned, const char *const *options, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *option = options[i] ? options[i] : "";
        bool has_value = starts_with(option, "-I ") || starts_with(option, "-D ") || starts_with(option, "-U ");
        if (has_value) {
            VEC_ADD(*command, *VEC_PUSH(*owned, format_string("%.2s%s", option, option + 3)));
        } else if (is_among(option, for_device, COUNT_OF(for_device))) {
            char *folder = install_path("libexec/heddle/default-device");
            VEC_ADD(*command, *VEC_PUSH(*owned, format_string("-I%s", folder)));
            VEC_ADD(*command, "--pre-include=heddle_default_device.h");
            free(folder);
        } else if (ends_with(option, "-builtin-move-forward=false")) {
            VEC_ADD(*command, "-DHEDDLE_NO_MOVE_FORWARD");
        } else if (ends_with(option, "-builtin-initializer-list=false")) {
            VEC_ADD(*command, "-DHEDDLE_NO_INITIALIZER_LIST");
        } else if (*option && !is_among(option, ignored, COUNT_OF(ignored))) {
            VEC_ADD(*command, option);
        }
    }
}

static void add_built_ins(Command *command, const Program *program, Library library) {
    bool is_bare = library != AS_UNDER_NVCC;
    if (library == NO_LIBRARY) VEC_ADD(*command, "--heddle-no-system-headers");
    /* Such a macro rules out the precompiled header. */
    if (is_bare || mentions(program, "CC_RTC__"))
        VEC_ADD(*command, program->is_hip ? "-D__HIPCC_RTC__" : "-D__CUDACC_RTC__");
    if (is_bare) VEC_ADD(*command, "-DHEDDLE_BARE");
    if (!is_bare && mentions(program, "assert")) VEC_ADD(*command, "--pre-include=assert.h");
    if (!is_bare && mentions(program, "printf")) VEC_ADD(*command, "--pre-include=stdio.h");
    if (program->is_hip) VEC_ADD(*command, "--pre-include=hip/hip_runtime.h");
}

static nvrtcResult run_compiler(Program *program, const char *source, Library library, const char *const *options,
                                size_t count) {
    CacheEntry scratch;
    if (!entry_make(&scratch, "sources")) {
        cannot_save(program, source);
        return NVRTC_ERROR_COMPILATION;
    }
    Command owned = {0};
    const char *heddle = *VEC_PUSH(owned, install_path("bin/heddle"));
    const char *output = *VEC_PUSH(owned, format_string("%s/output.ptx", scratch.path));
    const char *headers = *VEC_PUSH(owned, format_string("-I%.*s", (int)(strrchr(source, '/') - source), source));
    const char *const fixed[] = {heddle, "cc", "--device", "cpu", "-ptx", source, "-o", output, headers};
    Command command = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) VEC_ADD(command, fixed[i]);
    const char *slash = strrchr(program->source.name, '/'); /* its quoted includes lie beside it */
    VEC_ADD(command,
            *VEC_PUSH(owned, slash ? format_string("-I%.*s/", (int)(slash - program->source.name), program->source.name)
                                   : xstrdup("-I.")));
    add_built_ins(&command, program, library);
    add_options(&command, &owned, options, count);
    VEC_ADD(command, NULL);
    int status = process_run(command.items, &program->log);
    if (status < 0) text_printf(&program->log, _("cannot start %s: %s\n"), heddle, strerror(errno));
    if (!status && !file_read(output, &program->ptx)) status = 1;
    entry_release(&scratch);
    FOR_EACH (word, owned) free((void *)*word);
    VEC_FREE(owned);
    VEC_FREE(command);
    if (status == EXIT_CANNOT_RUN && !says_no_room(text_string(&program->log))) return NVRTC_ERROR_INVALID_OPTION;
    return status ? NVRTC_ERROR_COMPILATION : NVRTC_SUCCESS;
}

static size_t count_errors(const Text *log) {
    size_t count = 0;
    for (const char *at = text_string(log); (at = strstr(at, "error:")); at++) count++;
    return count;
}

/* CCCL needs nvcc's usual headers under clang, but the source's own names may clash with those. */
static nvrtcResult compile_with_library(Program *program, const char *source, const char *const *options,
                                        size_t count) {
    nvrtcResult status = run_compiler(program, source, AS_UNDER_NVCC, options, count);
    if (status != NVRTC_ERROR_COMPILATION || program->is_hip) return status;
    Text first_log = program->log;
    program->log = (Text){0};
    status = run_compiler(program, source, WHAT_IT_INCLUDES, options, count);
    bool first_says_more = status && count_errors(&first_log) <= count_errors(&program->log);
    text_free(first_says_more ? &program->log : &first_log);
    if (first_says_more) program->log = first_log;
    return status;
}

/* NVRTC has no C library, so a source gets one only if it includes a header that needs it. */
static nvrtcResult compile_saved(Program *program, const char *source, const char *const *options, size_t count) {
    if (!program->is_hip) {
        nvrtcResult status = run_compiler(program, source, NO_LIBRARY, options, count);
        if (status != NVRTC_ERROR_COMPILATION || !strstr(text_string(&program->log), "' file not found")) return status;
        text_free(&program->log);
    }
    return compile_with_library(program, source, options, count);
}

static nvrtcResult compile_in_cache(Program *program, const char *const *options, size_t count) {
    Digest key = key_of(program);
    CacheEntry entry;
    if (!entry_share(&entry, "sources", &key)) {
        cannot_save(program, program->source.name);
        return NVRTC_ERROR_COMPILATION;
    }
    const char *folder = entry.path;
    char *source = save_source(program, folder);
    bool is_saved = source != NULL;
    FOR_EACH (header, program->headers) {
        char *path = is_saved ? save(program, folder, header->name, header->text) : NULL;
        is_saved = path != NULL;
        free(path);
    }
    nvrtcResult status = is_saved ? compile_saved(program, source, options, count) : NVRTC_ERROR_COMPILATION;
    free(source);
    entry_release(&entry);
    return status;
}

nvrtcResult program_compile(Program *program, const char *const *options, size_t count) {
    nvrtcResult status = compile_in_cache(program, options, count);
    if (status && says_no_room(text_string(&program->log)) && cache_use_spare()) {
        text_free(&program->log);
        status = compile_in_cache(program, options, count);
    }
    for (size_t i = 0; i < program->expressions.count && !status; i++) {
        free(program->expressions.items[i].text);
        program->expressions.items[i].text = lowered_name(&program->ptx, i);
    }
    return status;
}
