/* hints.c - a beginner's usual compile errors, in the words of clang and of nvcc. */
#include "base/unicode.h"
#include "base/words.h"
#include "build/errors/errors.h"
#include "os/i18n.h"
#include "os/source_text.h"

#include <string.h>

/* A rule applies if the error's message holds `message`, and the message or its notes hold `detail`. */
static const struct {
    const char *message, *detail, *hint;
} rules[] = {
    {"void return type", "",
     N_("a kernel cannot return a value: declare it `__global__ void`, write the result through a pointer from "
        "cudaMalloc, and copy it back with cudaMemcpy")},
    {"call to global function", "not configured",
     N_("a kernel is launched with a grid and a block size: `kernel<<<blocks, threads>>>(arguments)`")},
    {"function call must be configured", "",
     N_("a kernel is launched with a grid and a block size: `kernel<<<blocks, threads>>>(arguments)`")},
    {"kernel call to non-global function", "",
     N_("only a function declared `__global__` can be launched with <<<...>>>")},
    {"call cannot be configured", "", N_("only a function declared `__global__` can be launched with <<<...>>>")},
    {"", "__host__ variable 'cout'", N_("std::cout does not exist in a kernel: use printf")},
    {"std::cout", "undefined in device code", N_("std::cout does not exist in a kernel: use printf")},
    {"reference to __host__ variable", "",
     N_("a kernel cannot see the host's variables: pass the value as an argument, or declare the variable `__device__` "
        "or `__constant__`")},
    {"reference to __device__ function '__get_", "",
     N_("threadIdx, blockIdx, blockDim and gridDim exist only on the device: declare this function `__global__` or "
        "`__device__`")},
    {"no matching function", "call to __host__ function from __",
     N_("a kernel can call only functions declared `__device__`, or `__host__ __device__` to serve both sides")},
    {"calling a __host__ function", "",
     N_("a kernel can call only functions declared `__device__`, or `__host__ __device__` to serve both sides")},
    {"no matching function", "call to __device__ function from __host__",
     N_("the host cannot call a `__device__` function: call it from a kernel, or declare it `__host__ __device__`")},
    {"'helper_cuda.h' file not found", "",
     N_("this header is part of NVIDIA's cuda-samples, not of CUDA; name their Common folder with -I")},
    {"'mpi.h' file not found", "", N_("add `-ccbin mpicxx`, which finds MPI's headers and libraries")},
    {"variable length array", "static",
     N_("the size of a `__shared__` array must be a constant; for a size chosen at run time, declare `extern "
        "__shared__ "
        "float name[];` and give its bytes as the launch's third value")},
};

static const struct {
    const char *names, *header;
} headers[] = {
    {"printf fprintf puts stderr stdout", "stdio.h"},
    {"assert", "assert.h"},
    {"FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON", "float.h"},
    {"uint8_t uint16_t uint32_t uint64_t uintptr_t", "stdint.h"},
    {"CUresult CUdevice* CUcontext CUmodule CUfunction CUstream CUevent CUDA_SUCCESS cuInit cuDevice* cuCtx* cuMem* "
     "cuModule* cuLaunch*",
     "cuda.h"},
    {"cublasHandle_t cublasStatus_t cublasCreate", "cublas_v2.h"},
    {"curandState curandState_t curand_init", "curand_kernel.h"},
    {"curandGenerator_t curandCreateGenerator", "curand.h"},
    {"cufftHandle cufftResult cufftComplex", "cufft.h"},
    {"cusparseHandle_t cusparseStatus_t", "cusparse.h"},
    {"cusolverDnHandle_t cusolverStatus_t", "cusolverDn.h"},
    {"nvrtcProgram nvrtcResult", "nvrtc.h"},
    {"half half2 __half __half2", "cuda_fp16.h"},
    {"hip*", "hip/hip_runtime.h"},
};

static char *hint_for_header(const CompileError *error) {
    const char *message = error->message;
    bool unknown = strstr(message, "undeclared identifier") || strstr(message, "unknown type name") ||
                   (starts_with(message, "identifier ") && strstr(message, " is undefined"));
    char *name = unknown && !strstr(message, "did you mean 'hip") ? quoted_after(message, "") : NULL, *hint = NULL;
    for (size_t i = 0; name && !hint && i < COUNT_OF(headers); i++)
        if (word_is_among(name, headers[i].names))
            hint = format_string(_("add `#include <%s>` at the top of %s"), headers[i].header, error->at.file);
    if (name && !hint && starts_with(name, "cuda") && !strstr(message, "did you mean") && error->at.column)
        hint = format_string(
            _("check the spelling of `%s`; in a .c or .cpp file, also add `#include <cuda_runtime.h>`"), name);
    free(name);
    return hint;
}

/* The line of `#define NAME value`, or 0. */
static unsigned line_of_macro(const char *code, const char *name, bool *ends_in_semicolon) {
    unsigned number = 1;
    for (const char *line = code; line; line = source_find_line(line, 2), number++) {
        Words words = {0};
        char *text = format_string("%.*s", (int)strcspn(line, "\n"), line);
        words_split(&words, text, "# \t\r");
        bool found = strchr(text, '#') && words.count > 2 && strcmp(words.items[0], "define") == 0 &&
                     strcmp(words.items[1], name) == 0;
        if (found) *ends_in_semicolon = ends_with(VEC_LAST(words), ";");
        words_free(&words);
        free(text);
        if (found) return number;
    }
    return 0;
}

static char *hint_for_word(const CompileError *error, const char *code, const char *previous, const char *name) {
    bool semicolon = false;
    unsigned defined_at = line_of_macro(code, name, &semicolon);
    char *expansion = format_string("expanded from macro '%s'", name);
    bool is_macro = defined_at || strstr(error->details, expansion);
    free(expansion);
    if (is_macro && word_is_among(previous, "int unsigned long short char size_t float double uint* int32_t int64_t")) {
        char *where = defined_at ? format_string(_(" on line %u"), defined_at) : xstrdup("");
        char *hint =
            format_string(_("`#define %s`%s replaces every `%s` after it, even the name in `%s %s`: rename the "
                            "parameter or variable, or write the macro as a `const`"),
                          name, where, name, previous, name);
        free(where);
        return hint;
    }
    if (!semicolon) return NULL;
    return format_string(_("the `;` that ends `#define %s` on line %u is pasted in wherever `%s` is used: remove it"),
                         name, defined_at, name);
}

static char *hint_for_macro(const CompileError *error) {
    Text source = {0};
    if (!strstr(error->message, "expected") || !source_read(error->at.file, &source, NULL)) return NULL;
    char *code = source_code_only(source.data), *previous = xstrdup(""), *hint = NULL;
    for (const char *at = source_find_line(code, error->at.line); at && *at && *at != '\n' && !hint;) {
        size_t length = identifier_length(at);
        if (!length && strchr(" \t*&", *at)) {
            at++;
            continue;
        }
        char *word = format_string("%.*s", (int)MAX(length, 1), at);
        if (length) hint = hint_for_word(error, code, previous, word);
        free(previous);
        previous = word;
        at += MAX(length, 1);
    }
    free(previous);
    free(code);
    text_free(&source);
    return hint;
}

static char *hint_for_encoding(const CompileError *error) {
    Text source = {0};
    SavedForm form;
    bool is_read = source_read(error->at.file, &source, &form);
    bool is_foreign = false;
    const char *line = is_read ? source_find_line(source.data, error->at.line) : NULL;
    for (size_t at = 0, length = line ? strcspn(line, "\n") : 0, size; at < length; at += size)
        is_foreign |= utf8_decode(line + at, length - at, &size) == NOT_UTF8 && !memmem(line, at, "//", 2);
    text_free(&source);
    if (is_read && form.has_nul)
        return format_string(_("%s holds zero bytes, as UTF-16 does, but has no byte order mark; save it as UTF-8, or "
                               "add -finput-charset=UTF-16LE or UTF-16BE"),
                             error->at.file);
    return is_foreign
               ? format_string(_("line %u of %s is not UTF-8; save the file as UTF-8, or name its encoding, as in "
                                 "-finput-charset=GBK"),
                               error->at.line, error->at.file)
               : NULL;
}

char *hint_for(const CompileError *error) {
    if (!error->at.file) return NULL;
    char *hint = hint_for_encoding(error);
    if (hint) return hint;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (strstr(error->message, rules[i].message) &&
            (strstr(error->message, rules[i].detail) || strstr(error->details, rules[i].detail)))
            return xstrdup(_(rules[i].hint));
    hint = hint_for_header(error);
    return hint ? hint : hint_for_macro(error);
}
