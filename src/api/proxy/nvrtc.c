/* nvrtc.c - stands in front of NVIDIA's NVRTC, to ask it for line tables and to keep each program's PTX. */
#include "api/proxy/proxy.h"
#include "base/words.h"

#include <pthread.h>
#include <string.h>

#define FUNCTIONS(X)                                                                                                   \
    X(nvrtcCreateProgram, (void **program, const char *text, const char *name, int count, const char *const *texts,    \
                           const char *const *names))                                                                  \
    X(nvrtcCompileProgram, (void *program, int count, const char *const *options))                                     \
    X(nvrtcDestroyProgram, (void **program))                                                                           \
    X(nvrtcGetPTXSize, (void *program, size_t *bytes))                                                                 \
    X(nvrtcGetPTX, (void *program, char *ptx))                                                                         \
    X(nvrtcGetCUBINSize, (void *program, size_t *bytes))                                                               \
    X(nvrtcGetCUBIN, (void *program, char *cubin))

#define AS_MEMBER(name, parameters) int(*name) parameters;
static struct {
    FUNCTIONS(AS_MEMBER)
} real;

typedef struct {
    void *handle;
    Words names, texts;
} Program;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(Program) programs;

static int create(void **program, const char *text, const char *name, int count, const char *const *texts,
                  const char *const *names) {
    int status = real.nvrtcCreateProgram(program, text, name, count, texts, names);
    if (status) return status;
    Program made = {.handle = *program};
    for (int i = -1; i < count; i++) {
        WORDS_ADD(&made.names, i >= 0 ? names[i] : name ? name : "");
        WORDS_ADD(&made.texts, i >= 0 ? texts[i] : text);
    }
    pthread_mutex_lock(&lock);
    VEC_ADD(programs, made);
    pthread_mutex_unlock(&lock);
    return 0;
}

static Program find_program(const void *handle, bool removes) {
    Program found = {0};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < programs.count && !found.handle; i++) {
        if (programs.items[i].handle != handle) continue;
        found = programs.items[i];
        if (removes) programs.items[i] = programs.items[--programs.count];
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static int destroy(void **program) {
    Program gone = program ? find_program(*program, true) : (Program){0};
    words_free(&gone.names);
    words_free(&gone.texts);
    return real.nvrtcDestroyProgram(program);
}

/* NULL if the options asked for no such output. */
static char *output_of(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *)) {
    size_t bytes = 0;
    char *output = !get_size(program, &bytes) && bytes > 1 ? xcalloc(bytes + 1, 1) : NULL;
    if (output) get(program, output);
    return output;
}

static void keep_outputs(void *handle) {
    Program program = find_program(handle, false);
    Sources sources = {program.names.count, (const char *const *)program.names.items,
                       (const char *const *)program.texts.items};
    char *ptx = output_of(handle, real.nvrtcGetPTXSize, real.nvrtcGetPTX);
    char *cubin = output_of(handle, real.nvrtcGetCUBINSize, real.nvrtcGetCUBIN);
    if (ptx) keep_ptx(ptx, ptx, sources);
    if (ptx && cubin) keep_ptx(cubin, ptx, sources);
    free(ptx);
    free(cubin);
}

static int compile(void *program, int count, const char *const *options) {
    VEC(const char *) all = {0};
    bool has_lines = count < 0 || (count && !options); /* those are for NVRTC to refuse */
    for (int i = 0; options && i < count; i++) {
        VEC_ADD(all, options[i]);
        has_lines |= !options[i] || word_is_among(options[i], "-G --device-debug -lineinfo --generate-line-info");
    }
    VEC_ADD(all, "-lineinfo");
    int status = has_lines ? real.nvrtcCompileProgram(program, count, options)
                           : real.nvrtcCompileProgram(program, count + 1, all.items);
    VEC_FREE(all);
    if (!status) keep_outputs(program);
    return status;
}

/* For Python's hooks, which offer each of NVRTC's functions. Returns what is to stand for it. */
HEDDLE_API DriverEntry *heddle_proxy_nvrtc(const char *name, DriverEntry *function);
DriverEntry *heddle_proxy_nvrtc(const char *name, DriverEntry *function) {
#define AS_TEST(member, parameters)                                                                                    \
    if (strcmp(name, #member) == 0) real.member = (int(*) parameters)function;
    FUNCTIONS(AS_TEST)
    if (function == (DriverEntry *)real.nvrtcCreateProgram) return (DriverEntry *)create;
    if (function == (DriverEntry *)real.nvrtcCompileProgram) return (DriverEntry *)compile;
    return function == (DriverEntry *)real.nvrtcDestroyProgram ? (DriverEntry *)destroy : function;
}
