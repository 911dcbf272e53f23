#include "build/diagnose.h"

#include "build/shadows.h"
#include "diag/display.h"
#include "diag/source.h"
#include "os/folders.h"
#include "os/i18n.h"
#include "os/source_text.h"
#include "os/system.h"

#include <string.h>

/* What CUDA and HIP have and heddle's headers lack, in whole or in part. Any other unknown name is the program's own
 * mistake. */
static const char missing_headers[] =
    "thrust/* cub/* cuda/* hipcub/* rocprim/* rocthrust/* rocblas* rocrand* rocwmma/* hipblas* hiprand* hipfft* "
    "hipsparse* hipsolver* hip/hip_ext.h hip/hip_fp8.h cooperative_groups/* nvtx3/* cutlass/* cute/* "
    "crt/* " HEDDLE_NVIDIA_HEADERS;
static const char missing_names[] =
    "cudaGraph* cudaKernelNode* cudaUserObject* cudaArray* cudaMipmapped* cudaChannel* cudaIpc* cudaGL* cudaExternal* "
    "cudaImportExternal* cudaLaunchKernelEx* cudaLaunchAttribute* cudaLaunchCooperativeKernelMultiDevice "
    "cudaStreamAttr* "
    "cudaMemRange* cudaSetValidDevices cudaInitDevice cudaGetDriverEntryPoint* cudaConfigureCall cudaSetupArgument "
    "cudaLaunch hipGraph* hipKernelNode* hipBindTexture* hipIpc* hipModule* hipCtx* hipExt* CUdevice* "
    "cuDevice* cuCtx* cuMem* cuModule* cuLaunch* cuStream* cuEvent* cuGraph* cuTex* cuArray* cuLink* cuLibrary* cuIpc* "
    "cuTensorMap* cusparse* cusolver* CUSPARSE_* CUSOLVER_* cudaLibXtDesc cufftXt* hipsparse* hipsolver*";

/* The headers' own words for what they refuse, so that the catalogue has them. */
static const char *const unsupported[] = {N_("waiting for a launch inside a kernel, which CUDA 12 removed: launch what "
                                             "must follow into cudaStreamTailLaunch"),
                                          N_("wmma with 64 lanes"), N_("wmma with 4-bit or 1-bit elements")};

static const char own_wording[] = "heddle does not support ";

static char *unknown_name(const char *message) {
    static const char *const leads[] = {"undeclared identifier", "unknown type name", "no template named"};
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (strstr(message, leads[i])) return quoted_after(message, leads[i]);
    return NULL;
}

/* If so, the program only lacks an #include. */
static bool is_in_heddles_headers(const char *name) {
    char *folder = install_path("include/heddle/api");
    Words paths = folder_entries(folder);
    bool found = false;
    FOR_EACH (path, paths) {
        Text header = {0};
        found = found || (source_read(*path, &header, NULL) && source_find_word(header.data, name));
        text_free(&header);
    }
    words_free(&paths);
    free(folder);
    return found;
}

static char *translated_feature(const char *words) {
    for (size_t i = 0; i < COUNT_OF(unsupported); i++)
        if (starts_with(words, unsupported[i])) return xstrdup(_(unsupported[i]));
    if (*words != '<' || !ends_with(words, "> on the CPU")) return xstrdup(words);
    char *header = format_string("%.*s", (int)strcspn(words + 1, ">"), words + 1);
    char *refusal = format_string(_("<%s> on the CPU"), header);
    free(header);
    return refusal;
}

/* What heddle lacks, if that is why the error arose. `at` becomes the user's line. */
static char *missing_feature(DeviceChoice device, const CompileError *error, SrcLoc *at) {
    const char *message = error->message, *own = strstr(message, own_wording);
    *at = error->at;
    const char *shadow = own && at->file ? strstr(at->file, SHADOWS_PREFIX) : NULL;
    const char *slash = shadow ? strchr(shadow + strlen(SHADOWS_PREFIX), '/') : NULL;
    if (slash) {
        *at = error->included_from;
        return format_string(_("<%s> on the CPU"), slash + 1);
    }
    if (own) {
        if (at->file && error->included_from.file &&
            (strstr(at->file, "/include/heddle/") || ends_with(at->file, "/include/mma.h")))
            *at = error->included_from;
        return translated_feature(own + strlen(own_wording));
    }
    if (device == DEVICE_GPU) return NULL;

    if (strstr(message, "initialization is not supported for __shared__") && !strchr(error->details, '='))
        return xstrdup(
            _("a `__shared__` variable whose default constructor does work, on the CPU; empty the constructor"));
    if (at->file && error->included_from.file && word_is_among(at->file, "/usr/include/thrust/* /usr/include/cub/*")) {
        *at = error->included_from;
        return xstrdup(_("Thrust or CUB in this build; `./dev build` adds them"));
    }
    bool header = strstr(message, "file not found") != NULL;
    char *name = header ? quoted_after(message, "") : unknown_name(message), *feature = NULL;
    if (header && name && word_is_among(name, "thrust/device_vector.h thrust/host_vector.h cub/cub.cuh"))
        feature = xstrdup(_("Thrust or CUB in this build; `./dev build` adds them"));
    else if (name && word_is_among(name, header ? missing_headers : missing_names) &&
             (header || !is_in_heddles_headers(name)))
        feature = format_string(header ? _("<%s> on the CPU") : _("`%s` on the CPU"), name);
    free(name);
    return feature;
}

static void quote_line(Text *messages, SrcLoc at) {
    Text source = {0};
    const char *line = source_read(at.file, &source, NULL) ? source_find_line(source.data, at.line) : NULL;
    if (line) text_printf(messages, "%5u | %.*s\n", at.line, (int)strcspn(line, "\r\n"), line);
    text_free(&source);
}

/* The first error that heddle is to blame for. The compiler's other errors mostly follow from it. */
static bool report_missing_feature(DeviceChoice device, CompileErrors *errors, Text *messages) {
    FOR_EACH (error, errors->list) {
        if (!error->at.file && (starts_with(error->message, "unknown argument") || strstr(error->message, "-std=") ||
                                starts_with(error->message, "unrecognized command") ||
                                starts_with(error->message, "unsupported option"))) {
            text_printf(messages, _("heddle: the compiler refuses a flag: %s\n"), error->message);
            return true;
        }
        SrcLoc at;
        char *feature = missing_feature(device, error, &at);
        if (!feature) continue;
        if (at.file) text_printf(messages, "%s:%u: ", at.file, at.line);
        text_printf(messages, _("error: heddle does not support %s\n"), feature);
        if (at.file) quote_line(messages, at);
        free(feature);
        return true;
    }
    return false;
}

/* NVIDIA's headers declare calls that libheddle.so lacks. The linker's own message has their lines. */
static char *missing_call(const char *output) {
    static const char lead[] = "undefined reference to ";
    for (const char *at = output; (at = strstr(at, lead)); at++) {
        char *name = quoted_after(at, lead);
        bool is_c_function = name && name[identifier_length(name)] == '\0';
        if (is_c_function && word_is_among(name, "cuda* __cuda*")) return name;
        free(name);
    }
    return NULL;
}

/* clang, whose messages have colour, counts a column in bytes. */
static void append_with_character_column(Text *messages, const char *line) {
    Arena strings = {0};
    char *plain = without_colour(line);
    SrcLoc at = *line == '\033' ? diagnostic_place(&strings, plain) : (SrcLoc){0};
    char *numbers = format_string(":%u:%u: ", at.line, at.column);
    const char *found = at.column ? strstr(line, numbers) : NULL;
    if (found) text_printf(messages, "%.*s:%u:%u: ", (int)(found - line), line, at.line, source_character_column(at));
    text_printf(messages, "%s\n", found ? found + strlen(numbers) : line);
    free(numbers);
    free(plain);
    arena_free(&strings);
}

void copy_output(Text *messages, const char *output) {
    while (*output) {
        size_t length = strcspn(output, "\n");
        char *line = format_string("%.*s", (int)length, output);
        if (!strstr(line, " generated when compiling for ") && !strstr(line, "linker command failed with exit code"))
            append_with_character_column(messages, line);
        else
            text_printf(messages, "\033[0m"); /* the line may have ended a colour */
        free(line);
        output += length + (output[length] != '\0');
    }
}

static char *hint_for_library(const Request *request, const char *output) {
    static const struct {
        const char *names, *library;
    } libraries[] = {
        {"cublasLt*", "cublasLt"},
        {"cublas*", "cublas"},
        {"curand*", "curand"},
        {"cufft*", "cufft"},
        {"cusparse*", "cusparse"},
        {"cusolver*", "cusolver"},
        {"nvrtc*", "nvrtc"},
        {"cuInit cuDevice* cuCtx* cuMem* cuModule* cuLaunch* cuStream* cuEvent* cuGetError* cuDriver*", "cuda"}};
    char *name = quoted_after(output, "undefined reference to "), *hint = NULL;
    size_t i = 0;
    while (name && i < COUNT_OF(libraries) && !word_is_among(name, libraries[i].names)) i++;
    const char *library = name && i < COUNT_OF(libraries) ? libraries[i].library : NULL;
    char *flag = library ? format_string("-l%s", library) : NULL;
    if (flag && !words_contain(&request->linker, flag))
        hint = format_string(_("`%s` is in a library of its own; add -l%s"), name, library);
    free(flag);
    free(name);
    return hint;
}

/* One hint at most: later errors often follow from the first, and advice on those would mislead. */
static void add_hint(Text *messages, const Request *request, const CompileErrors *errors, const char *output) {
    char *hint = NULL;
    for (size_t i = 0; i < errors->list.count && !hint; i++) hint = hint_for_punctuation(&errors->list.items[i]);
    for (size_t i = 0; i < errors->list.count && !hint; i++) hint = hint_for(&errors->list.items[i]);
    if (!hint && strstr(output, "undefined reference to `main'"))
        hint =
            xstrdup(_("a program starts at `int main()`, and none of these files has one; add it, or name its file"));
    if (!hint) hint = hint_for_library(request, output);
    if (hint) text_printf(messages, "\033[1;36m%s%s\033[0m%s\n", _("help"), _(": "), hint);
    free(hint);
}

int diagnose_failure(const Request *request, DeviceChoice device, const char *output, Text *messages) {

    CompileErrors errors = compile_errors_find(output);
    int status = EXIT_CANNOT_RUN;
    if (!report_missing_feature(device, &errors, messages)) {
        copy_output(messages, output);
        add_hint(messages, request, &errors, output);
        char *call = missing_call(output);
        if (call) text_printf(messages, _("error: heddle does not support `%s`\n"), call);
        if (!call) status = EXIT_COMPILE_ERROR;
        free(call);
    }
    compile_errors_free(&errors);
    return status;
}
