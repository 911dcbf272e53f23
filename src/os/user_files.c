#include "os/user_files.h"

#include "os/folders.h"
#include "os/system.h"

#include <pthread.h>
#include <string.h>

/* A toolkit may be anywhere, but its headers are known by their company. */
static bool is_in_cuda_toolkit(const char *path) {
    bool found = false;
    for (const char *at = path; !found && (at = strstr(at, "/include/")); at++)
        found = path_exists("%.*s/include/crt/host_runtime.h", (int)(at - path), path);
    return found;
}

static char *own_headers;

static void find_own_headers(void) { own_headers = install_path("include/"); }

static bool is_named_as_library(const char *path) {
    static const char *const parts[] = {"/usr/include/",    "/include/c++/",    "/lib/clang/",
                                        "/include/heddle/", ".cudafe1.stub.c",  "/include/ATen/",
                                        "/include/c10/",    "/include/torch/",  "/include/pybind11/",
                                        "/include/cub/",    "/include/thrust/", "/include/cuda/std/"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_headers);
    bool found = starts_with(path, own_headers) || word_is_among(path, "/usr/local/include/* /usr/lib/* /usr/lib64/*");
    for (size_t i = 0; i < COUNT_OF(parts); i++) found |= strstr(path, parts[i]) != NULL;
    const char *package = strstr(path, "-packages/"); /* of Python */
    return found || (package && (strstr(package, "/include/") || ends_with(package, ".py")));
}

/* A file may be named by a #line directive, or have been compiled on another machine. */
static bool is_absent_library(const char *path) {
    return is_named_as_library(path) || starts_with(path, "/usr/local/cuda") || strstr(path, "-linux/include/") ||
           strstr(path, "/include/crt/");
}

bool path_is_users(const char *given) {
    char *path = realpath(given, NULL);
    bool is_library = path ? is_named_as_library(path) || is_in_cuda_toolkit(path) : is_absent_library(given);
    free(path);
    return !is_library;
}
