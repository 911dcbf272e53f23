/* user_files.h - whose a source file is. */
#ifndef HEDDLE_OS_USER_FILES_H
#define HEDDLE_OS_USER_FILES_H

#include <stdbool.h>

/* false for a header of the system, the compiler, heddle, a library that comes with heddle, or a Python package. */
bool path_is_users(const char *given);

#endif
