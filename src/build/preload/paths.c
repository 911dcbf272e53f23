/* paths.c - sends the usual places of CUDA and ROCm to heddle's toolkit, for build files that spell them out.
 * `heddle exec` preloads it. Only looking, reading and running are diverted, so nothing that writes or removes can
 * reach heddle's own files through it. It allocates nothing, since it runs between fork and exec. */
#include "build/preload/paths.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const roots[] = {"/usr/local/cuda", "/opt/cuda", "/opt/rocm", "/usr/lib/cuda", NULL};
static const char *const programs[] = {"/usr/bin/nvcc", "/usr/local/bin/nvcc", "/usr/bin/hipcc", NULL};
/* What is under these comes from heddle or from nowhere. The rest of a real toolkit, such as its samples, stays. */
static const char *const replaced[] = {"/include", "/lib64", "/lib", "/nvvm", NULL};

static const char *skip_slashes(const char *path) { return path + (*path == '/' ? strspn(path, "/") - 1 : 0); }

/* What follows that folder in the path, or NULL if the path is elsewhere. */
static const char *after(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? skip_slashes(path + length)
                                                                                        : NULL;
}

/* "/bin/nvcc" for /usr/local/cuda-11.8/bin/nvcc. NULL for a path outside every toolkit. */
static const char *within_toolkit(const char *path) {
    for (const char *const *program = programs; *program; program++)
        if (strcmp(path, *program) == 0) return strstr(path, "/bin/");
    for (const char *const *root = roots; *root; root++) {
        if (strncmp(path, *root, strlen(*root)) != 0) continue;
        const char *rest = path + strlen(*root);
        if (*rest == '-') rest += 1 + strspn(rest + 1, "0123456789.");
        rest = after(rest, "");
        if (!rest) return NULL;
        const char *in_hip = after(rest, "/hip"), *target = after(rest, "/targets");
        if (target && *target) return strchrnul(target + 1, '/');
        return in_hip ? in_hip : rest;
    }
    return NULL;
}

static bool is_replaced(const char *rest) {
    for (const char *const *folder = replaced; *folder; folder++)
        if (after(rest, *folder)) return true;
    return false;
}

/* The toolkit's folders are links, so `..` must be settled first. false if it leads out of the toolkit. */
static bool copy_without_dots(char *to, const char *rest) {
    char *end = to;
    for (const char *next; *rest; rest = skip_slashes(next)) {
        next = strchrnul(rest + 1, '/');
        if (!after(rest, "/.."))
            end = mempcpy(end, rest, (size_t)(next - rest));
        else if (!(end = memrchr(to, '/', (size_t)(end - to))))
            return false;
    }
    *end = '\0';
    return true;
}

static const char *diverted(const char *path, char *buffer) {
    const char *volatile unchecked = path; /* the C library declares that it is never NULL, but callers pass that */
    const char *rest = unchecked && *path == '/' ? within_toolkit(path) : NULL;
    const char *toolkit = rest ? getenv(TOOLKIT_VARIABLE) : NULL;
    if (!toolkit || strlen(toolkit) + strlen(rest) >= PATH_MAX || after(path, toolkit)) return unchecked;
    char *inner = stpcpy(buffer, toolkit);
    if (strstr(rest, "/../lib/bundled/")) /* the linker follows a library of the wheel to those that it needs */
        memcpy(inner, rest, strlen(rest) + 1);
    else if (!copy_without_dots(inner, rest))
        return path;
    int error = errno;
    bool ours = is_replaced(inner) || syscall(SYS_faccessat, AT_FDCWD, buffer, F_OK) == 0;
    errno = error;
    return ours ? buffer : path;
}

#define PLACE(path) diverted(path, (char[PATH_MAX]){0})
#define PLACE_IF(reads, path) ((reads) ? PLACE(path) : (path))

/* Defines the function under another C name, since the C library's headers may define its own in line. */
#define DIVERT(result, name, parameters, prologue, arguments)                                                          \
    __attribute__((visibility("default"))) result divert_##name parameters __asm__(#name);                             \
    static __typeof__(divert_##name) *next_##name;                                                                     \
    static bool sought_##name;                                                                                         \
    __attribute__((constructor)) static void find_##name(void) {                                                       \
        *(void **)&next_##name = dlsym(RTLD_NEXT, #name);                                                              \
        if (!next_##name) dlerror(); /* or the program would take the error for its own */                             \
        sought_##name = true;                                                                                          \
    }                                                                                                                  \
    result divert_##name parameters {                                                                                  \
        if (!sought_##name) find_##name();                                                                             \
        prologue;                                                                                                      \
        return next_##name arguments;                                                                                  \
    }

static bool only_reads(int flags) { return !(flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_DIRECTORY | O_PATH)); }

#define TAKE_MODE                                                                                                      \
    va_list rest;                                                                                                      \
    va_start(rest, flags);                                                                                             \
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;                      \
    va_end(rest)
#define OPEN(name)                                                                                                     \
    DIVERT(int, name, (const char *path, int flags, ...), TAKE_MODE, (PLACE_IF(only_reads(flags), path), flags, mode))
#define OPEN_AT(name)                                                                                                  \
    DIVERT(int, name, (int at, const char *path, int flags, ...), TAKE_MODE,                                           \
           (at, PLACE_IF(only_reads(flags), path), flags, mode))
#define OPEN_STREAM(name)                                                                                              \
    DIVERT(FILE *, name, (const char *path, const char *mode), , (PLACE_IF(!strpbrk(mode, "wa+"), path), mode))
#define LOOK(name, Answer) DIVERT(int, name, (const char *path, Answer answer), , (PLACE(path), answer))
#define LOOK_AT(name, Answer)                                                                                          \
    DIVERT(int, name, (int at, const char *path, Answer answer, int flags), , (at, PLACE(path), answer, flags))
#define RUN(name) DIVERT(int, name, (const char *path, char *const argv[]), , (PLACE(path), argv))
#define SPAWN(name)                                                                                                    \
    DIVERT(int, name,                                                                                                  \
           (pid_t * id, const char *path, const void *files, const void *how, char *const argv[], char *const env[]),  \
           , (id, PLACE(path), files, how, argv, env))

OPEN(open)
OPEN(open64)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_STREAM(fopen)
OPEN_STREAM(fopen64)
LOOK(stat, void *)
LOOK(stat64, void *)
LOOK(access, int)
LOOK(eaccess, int)
LOOK(euidaccess, int)
LOOK_AT(fstatat, void *)
LOOK_AT(fstatat64, void *)
LOOK_AT(faccessat, int)
DIVERT(int, statx, (int at, const char *path, int flags, unsigned mask, void *answer), ,
       (at, PLACE(path), flags, mask, answer))
/* Past the link, since readlink is not diverted. */
#define LOOK_AT_LINK(name, follow)                                                                                     \
    DIVERT(int, name, (const char *path, void *answer), if (PLACE(path) != path) return divert_##follow(path, answer), \
           (path, answer))
LOOK_AT_LINK(lstat, stat)
LOOK_AT_LINK(lstat64, stat64)
/* Programs that were built before glibc 2.33 call these. A later one has them too, but hides them from dlsym. */
#define LOOK_THE_OLD_WAY(name, today)                                                                                  \
    DIVERT(int, name, (int version, const char *path, void *answer),                                                   \
           if (!next_##name) return divert_##today(path, answer), (version, PLACE(path), answer))
LOOK_THE_OLD_WAY(__xstat, stat)
LOOK_THE_OLD_WAY(__xstat64, stat64)
#define LOOK_AT_LINK_THE_OLD_WAY(name, today, follow)                                                                  \
    DIVERT(int, name, (int version, const char *path, void *answer),                                                   \
           if (PLACE(path) != path) return divert_##follow(version, path, answer);                                     \
           if (!next_##name) return divert_##today(path, answer), (version, path, answer))
LOOK_AT_LINK_THE_OLD_WAY(__lxstat, lstat, __xstat)
LOOK_AT_LINK_THE_OLD_WAY(__lxstat64, lstat64, __xstat64)
DIVERT(void *, opendir, (const char *path), , (PLACE(path)))
RUN(execv)
RUN(execvp)
DIVERT(int, execve, (const char *path, char *const argv[], char *const env[]), , (PLACE(path), argv, env))
SPAWN(posix_spawn)
SPAWN(posix_spawnp)
