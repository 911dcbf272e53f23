/* gpu_toolkit.c - the toolkit that build files see when their programs are for a GPU. It is all links, and each use
 * puts right any that is missing, wrong or left over. */
#include "base/path.h"
#include "base/words.h"
#include "build/preload/paths.h"
#include "build/toolchain.h"
#include "cache/folder.h"
#include "cli/commands.h"
#include "device/gpu/driver/driver.h"
#include "device/gpu/driver/probe.h"
#include "os/folders.h"
#include "os/system.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define PROXY "libheddle-proxy.so"

static const char runtime_files[] = "libheddle.so libheddle-* loaded libcudart* libamdhip64* cmake";

typedef struct {
    const char *path;
    Words made; /* the paths of its links and folders */
    int error;  /* the first */
} Tree;

/* Runs at the same time want the same links, so a right one is never touched. */
static bool set_link(const char *link, const char *destination) {
    char now[PATH_MAX] = "";
    bool is_link = readlink(link, now, sizeof now - 1) > 0;
    if (strcmp(now, destination) == 0) return true;
    if (is_link || errno == EINVAL) unlink(link);
    return symlink(destination, link) == 0 || errno == EEXIST;
}

/* The first to ask for a name gets it. With no destination, it is a folder. */
static void add(Tree *tree, const char *folder, const char *name, const char *destination) {
    char *path = format_string("%s/%s/%s", tree->path, folder, name);
    if (!words_contain(&tree->made, path)) {
        WORDS_ADD(&tree->made, path);
        bool made = destination ? set_link(path, destination) : mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
        if (!made && !tree->error) tree->error = errno;
    }
    free(path);
}

/* Links those entries of FROM/PART that are among `names` into the tree's folder `into`. */
static void mirror(Tree *tree, const char *into, const char *from, const char *part, const char *names) {
    char *source = format_string("%s/%s", from, part);
    if (strcmp(into, ".") != 0) add(tree, ".", into, NULL);
    Words paths = folder_entries(source);
    FOR_EACH (path, paths)
        if (word_is_among(path_base(*path), names)) add(tree, into, path_base(*path), *path);
    words_free(&paths);
    free(source);
}

static void remove_other_links(const Tree *tree, const char *part) {
    char *folder = format_string("%s/%s", tree->path, part);
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = format_string("%s/%s", folder, entry->d_name);
        if (entry->d_type == DT_LNK && !words_contain(&tree->made, path)) unlink(path);
        free(path);
    }
    if (listing) closedir(listing);
    free(folder);
}

static void fill(Tree *tree, const char *nvcc, const char *root, const char *own) {
    add(tree, ".", TOOLKIT_REAL_NVCC, nvcc);
    mirror(tree, "bin", own, "bin", "nvcc hip* amdclang++ compute-sanitizer cuda-memcheck");
    mirror(tree, "bin", root, "bin", "*");
    mirror(tree, "include", own, "include", "hip heddle");
    mirror(tree, "include", root, "include", "*");
    mirror(tree, "lib64", own, "lib64/loaded", "lib*");
    mirror(tree, "lib64", own, "lib64", runtime_files);
    mirror(tree, "lib64", root, "lib64", "lib* stubs");
    add(tree, ".", "lib", "lib64");
    mirror(tree, "nvvm", root, "nvvm", "*");
    mirror(tree, ".", root, ".", "*");
    static const char *const parts[] = {".", "bin", "include", "lib64", "nvvm"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) remove_other_links(tree, parts[i]);
}

static char *folder_name(const char *from, const char *own) {
    char *key = format_string("%s:%s", from, own);
    char *name = format_string("toolkits/%016llx", (unsigned long long)XXH3_64bits(key, strlen(key)));
    free(key);
    return name;
}

/* The machines that share a cache may have their drivers in different places, so this is no part of the toolkit. */
char *gpu_proxy(void) {
    const char *driver = gpu_driver_path();
    char *own = install_path("libexec/heddle/" PROXY), *name = driver ? folder_name(driver, own) : NULL;
    char *folder = name ? cache_folder(name) : NULL;
    Tree tree = {.path = folder};
    if (folder) add(&tree, ".", REAL_DRIVER, driver);
    if (folder) add(&tree, ".", PROXY, own);
    if (folder) add(&tree, ".", DRIVER_LINK_NAME, own);
    char *path = folder && !tree.error ? format_string("%s/" PROXY, folder) : NULL;
    words_free(&tree.made);
    free(folder);
    free(name);
    free(own);
    return path;
}

char *gpu_toolkit(const char *nvcc) {
    char *root = toolkit_of_nvcc(nvcc), *own = install_path("libexec/heddle/toolkit");
    char *name = folder_name(root, own), *real = realpath(nvcc, NULL), *path = NULL;
    int error = real ? 0 : errno;
    for (bool again = real; again;) {
        path = cache_folder(name);
        Tree tree = {.path = path, .error = path ? 0 : errno};
        if (path) fill(&tree, real, root, own);
        words_free(&tree.made);
        error = tree.error;
        again = (error == ENOSPC || error == EDQUOT) && cache_use_spare();
        if (!error) break;
        free(path);
        path = NULL;
    }
    char *strings[] = {real, name, own, root};
    for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
    errno = error;
    return path;
}
