/* rtc.c - the functions of NVRTC and hipRTC. */
#include "api/nvrtc/rtc.h"

#include "hip/hiprtc.h"

#include <string.h>

static const int architectures[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80};

#define AS_NAME(name) #name,

static const char *name_among(const char *const *names, unsigned status) {
    return status <= NVRTC_ERROR_INTERNAL_ERROR ? names[status] : "NVRTC_ERROR unknown";
}

const char *nvrtcGetErrorString(nvrtcResult status) {
    static const char *const names[] = {HEDDLE_RTC_STATUSES(AS_NAME, NVRTC)};
    return name_among(names, status);
}

const char *hiprtcGetErrorString(hiprtcResult status) {
    static const char *const names[] = {HEDDLE_RTC_STATUSES(AS_NAME, HIPRTC)};
    return name_among(names, status);
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
    *major = 12;
    *minor = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    if (count) *count = COUNT_OF(architectures);
    return count ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcGetSupportedArchs(int *listed) {
    if (listed) memcpy(listed, architectures, sizeof architectures);
    return listed ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int header_count,
                               const char *const *headers, const char *const *header_names) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!source || header_count < 0 || (header_count && (!headers || !header_names))) return NVRTC_ERROR_INVALID_INPUT;
    for (int i = 0; i < header_count; i++)
        if (!headers[i] || !header_names[i]) return NVRTC_ERROR_INVALID_INPUT;
    Program *made = *program = xcalloc(1, sizeof *made);
    made->source = (Named){xstrdup(name ? name : ""), xstrdup(source)};
    for (int i = 0; i < header_count; i++)
        VEC_ADD(made->headers, (Named){xstrdup(header_names[i]), xstrdup(headers[i])});
    return NVRTC_SUCCESS;
}

static void free_named(const Named *named) {
    free(named->name);
    free(named->text);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *handle) {
    Program *program = handle ? *handle : NULL;
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    free_named(&program->source);
    FOR_EACH (header, program->headers) free_named(header);
    FOR_EACH (expression, program->expressions) free_named(expression);
    VEC_FREE(program->headers);
    VEC_FREE(program->expressions);
    text_free(&program->log);
    text_free(&program->ptx);
    free(program);
    *handle = NULL;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!expression) return NVRTC_ERROR_INVALID_INPUT;
    if (program->is_compiled) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    VEC_ADD(program->expressions, (Named){.name = xstrdup(expression)});
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (count < 0 || (count && !options)) return NVRTC_ERROR_INVALID_INPUT;
    text_free(&program->log);
    text_free(&program->ptx);
    nvrtcResult status = program_compile(program, options, (size_t)count);
    program->is_compiled = !status;
    return status;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!expression || !name) return NVRTC_ERROR_INVALID_INPUT;
    if (!program->is_compiled) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    FOR_EACH (added, program->expressions) {
        if (!added->text || strcmp(added->name, expression) != 0) continue;
        *name = added->text;
        return NVRTC_SUCCESS;
    }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* Each text is read with two calls: one for its size, with its NUL, and one for its bytes. */
#define READERS(Result, name, member)                                                                                  \
    Result name##Size(Program *program, size_t *bytes) {                                                               \
        return (Result)give(program ? &program->member : NULL, bytes, NULL);                                           \
    }                                                                                                                  \
    Result name(Program *program, char *text) { return (Result)give(program ? &program->member : NULL, NULL, text); }

static nvrtcResult give(const Text *text, size_t *bytes, char *copy) {
    if (!text) return NVRTC_ERROR_INVALID_PROGRAM;
    if (bytes) *bytes = text->length + 1;
    if (copy) memcpy(copy, text_string(text), text->length + 1);
    return bytes || copy ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

READERS(nvrtcResult, nvrtcGetProgramLog, log)
READERS(nvrtcResult, nvrtcGetPTX, ptx)
READERS(nvrtcResult, nvrtcGetCUBIN, ptx)
READERS(nvrtcResult, nvrtcGetLTOIR, ptx)
READERS(hiprtcResult, hiprtcGetProgramLog, log)
READERS(hiprtcResult, hiprtcGetCode, ptx)

/* NVRTC has no status for what it lacks. These read no argument, so one C type serves all. */
#define LACKS(name)                                                                                                    \
    HEDDLE_API nvrtcResult name(void);                                                                                 \
    nvrtcResult name(void) { return NVRTC_ERROR_INTERNAL_ERROR; }

LACKS(nvrtcGetBundledHeadersInfo)
LACKS(nvrtcGetOptiXIR)
LACKS(nvrtcGetOptiXIRSize)
LACKS(nvrtcGetPCHCreateStatus)
LACKS(nvrtcGetPCHHeapSize)
LACKS(nvrtcGetPCHHeapSizeRequired)
LACKS(nvrtcGetTileIR)
LACKS(nvrtcGetTileIRSize)
LACKS(nvrtcInstallBundledHeaders)
LACKS(nvrtcRemoveBundledHeaders)
LACKS(nvrtcSetFlowCallback)
LACKS(nvrtcSetPCHHeapSize)

hiprtcResult hiprtcVersion(int *major, int *minor) { return (hiprtcResult)nvrtcVersion(major, minor); }

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name, int header_count,
                                 const char *const *headers, const char *const *header_names) {
    nvrtcResult status = nvrtcCreateProgram(program, source, name, header_count, headers, header_names);
    if (!status) (*program)->is_hip = true;
    return (hiprtcResult)status;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) { return (hiprtcResult)nvrtcDestroyProgram(program); }

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression) {
    return (hiprtcResult)nvrtcAddNameExpression(program, expression);
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char *const *options) {
    return (hiprtcResult)nvrtcCompileProgram(program, count, options);
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression, const char **name) {
    return (hiprtcResult)nvrtcGetLoweredName(program, expression, name);
}
