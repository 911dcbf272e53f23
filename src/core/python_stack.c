/* CPython's functions for a stack need the GIL. A framework calls CUDA without it, and with locks of its own that a
 * holder of the GIL may be waiting for, so taking it here could deadlock. Instead this reads the frames in place, as
 * profilers do. They are this thread's own and cannot change meanwhile, and the functions that it calls only read. */
#include "core/python_stack.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#define FROM_PYTHON extern __attribute__((weak, visibility("default")))
FROM_PYTHON int Py_IsInitialized(void);
FROM_PYTHON const char *Py_GetVersion(void);
FROM_PYTHON const char *PyGILState_GetThisThreadState(void);
FROM_PYTHON int PyFrame_GetLineNumber(const void *frame);
FROM_PYTHON int PyUnstable_InterpreterFrame_GetLine(const void *frame);
FROM_PYTHON int PyCode_Addr2Line(const void *code, int offset);
FROM_PYTHON long PyUnicode_GetLength(const void *text);
FROM_PYTHON uint32_t PyUnicode_ReadChar(const void *text, long index);
FROM_PYTHON const char PyCode_Type;
FROM_PYTHON const char only_without_gil __asm__("_Py_MergeZeroLocalRefcount");

enum { DIRECT = -1, OBJECT_TYPE = 8, REFERENCE_TAGS = 3 };

/* Offsets: in a thread's state, then in what that points to unless DIRECT; in a frame; in a code object. */
typedef struct {
    int first_minor, last_minor;
    int stack, innermost, caller, code, file;
    int (*line)(const void *frame);
} Layout;

static const char *pointer_at(const char *object, int offset) { return *(const char *const *)(object + offset); }

static int line_in_3_11(const void *frame) {
    enum { CODE = 32, LAST_INSTRUCTION = 56, INSTRUCTIONS = 184 };
    const char *code = pointer_at(frame, CODE);
    return PyCode_Addr2Line(code, (int)(pointer_at(frame, LAST_INSTRUCTION) - (code + INSTRUCTIONS)));
}

static const Layout layouts[] = {
    {9, 10, 24, DIRECT, 24, 32, 104, PyFrame_GetLineNumber},
    {11, 11, 56, 8, 48, 32, 112, line_in_3_11},
    {12, 12, 56, 0, 8, 0, 112, PyUnstable_InterpreterFrame_GetLine},
    {13, 15, 72, DIRECT, 8, 0, 112, PyUnstable_InterpreterFrame_GetLine},
};
static const Layout *layout;

static void find_layout(void) {
    const char *version = Py_GetVersion();
    if (&only_without_gil || strncmp(version, "3.", 2) != 0) return;
    long minor = strtol(version + 2, NULL, 10);
    for (const Layout *row = layouts; row < layouts + COUNT_OF(layouts); row++)
        if (minor >= row->first_minor && minor <= row->last_minor) layout = row;
}

uintptr_t python_interpreter(void) { return (uintptr_t)Py_IsInitialized; }

static const char *this_thread(void) {
    return Py_IsInitialized && Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
}

static const char *innermost_frame(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *thread = this_thread();
    if (thread) pthread_once(&once, find_layout);
    const char *stack = thread && layout ? pointer_at(thread, layout->stack) : NULL;
    return stack && layout->innermost != DIRECT ? pointer_at(stack, layout->innermost) : stack;
}

bool python_is_running(void) { return innermost_frame() || (this_thread() && !layout); }

/* Python keeps a byte that is no UTF-8 as a lone surrogate. */
static void copy_path(char to[PATH_MAX], const void *text) {
    enum { LONGEST_CHARACTER = 4 };
    char *end = to;
    for (long i = 0, length = PyUnicode_GetLength(text); i < length && end + LONGEST_CHARACTER < to + PATH_MAX; i++) {
        uint32_t character = PyUnicode_ReadChar(text, i);
        if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff))
            *end++ = (char)character;
        else
            end += utf8proc_encode_char((int32_t)character, (uint8_t *)end);
    }
    *end = '\0';
}

bool python_owns(const char *path) {
    static const char *const parts[] = {"-packages/", "/lib/python3", "/lib64/python3", "/heddle_clients/",
                                        "/torchinductor_"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(path, parts[i])) return true;
    return false;
}

/* A framework allocates many calls deep, and to read each one's path again would take longer than all else. */
static bool is_packages(const char *code, char path[PATH_MAX]) {
    enum { REMEMBERED = 509 };
    static struct {
        const char *code, *file;
        long length;
    } known[REMEMBERED];
    const char *file = pointer_at(code, layout->file);
    __typeof__(*known) wanted = {code, file, PyUnicode_GetLength(file)}, *slot = &known[(uintptr_t)code % REMEMBERED];
    if (memcmp(slot, &wanted, sizeof wanted) == 0) return true;
    copy_path(path, file);
    if (!python_owns(path)) return false;
    *slot = wanted;
    return true;
}

bool python_users_line(PythonLine *found, bool *by_package) {
    for (const char *frame = innermost_frame(); frame; frame = pointer_at(frame, layout->caller)) {
        const char *code = pointer_at(frame, layout->code);
        code -= (uintptr_t)code & REFERENCE_TAGS;
        if (!code || pointer_at(code, OBJECT_TYPE) != &PyCode_Type) continue; /* it marks a call from C */
        if (is_packages(code, found->file)) {
            *by_package = true;
        } else if (*found->file != '<') {
            int line = layout->line(frame);
            found->line = (uint32_t)MAX(line, 1);
            return true;
        }
    }
    *by_package |= python_is_running();
    return false;
}
