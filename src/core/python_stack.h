/* python_stack.h - finds the line of Python that this thread is running, if the process has CPython. */
#ifndef HEDDLE_CORE_PYTHON_STACK_H
#define HEDDLE_CORE_PYTHON_STACK_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char file[PATH_MAX];
    uint32_t line;
} PythonLine;

/* An address in the interpreter's own code, or 0 if there is none. */
uintptr_t python_interpreter(void);
bool python_is_running(void);
/* The innermost line that is the user's, if there is one. Sets `by_package` if it had to look past another. For one
 * thread at a time. */
bool python_users_line(PythonLine *found, bool *by_package);

/* Whether the file is part of Python or of an installed package. */
bool python_owns(const char *path);

#endif
