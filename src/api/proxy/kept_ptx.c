/* kept_ptx.c - the PTX that a client's compiler made on the way to a cubin, which is all that the driver is given. */
#include "api/proxy/proxy.h"
#include "base/path.h"
#include "cache/entry.h"

#include <elf.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    Digest image;
    char *ptx;
} Kept;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(Kept) kept;

static size_t image_bytes(const void *image) {
    if (!starts_with(image, ELFMAG)) return strlen(image);
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    return MAX(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
               header.e_phoff + (size_t)header.e_phnum * header.e_phentsize);
}

/* Only a cubin or PTX has a length that is known. */
static bool has_digest(const void *image) { return starts_with(image, ELFMAG) || strstr(image, ".version"); }

static Digest digest_of_image(const void *image) {
    return digest_of(&(Text){.data = (char *)image, .length = image_bytes(image)});
}

static Kept *find(const Digest *image) {
    FOR_EACH (each, kept)
        if (strcmp(each->image.hex, image->hex) == 0) return each;
    return NULL;
}

const char *kept_ptx(const void *image) {
    if (!has_digest(image)) return NULL;
    Digest digest = digest_of_image(image);
    pthread_mutex_lock(&lock);
    const Kept *found = find(&digest);
    const char *ptx = found ? found->ptx : NULL;
    pthread_mutex_unlock(&lock);
    return ptx;
}

/* The compiler may have put a folder before the name. */
static char *saved_path(const char *file, Sources sources) {
    for (size_t i = 0; i < sources.count; i++) {
        const char *name = sources.names[i] && *sources.names[i] ? sources.names[i] : "default_program";
        size_t folder = strlen(file) - strlen(name);
        if (ends_with(file, name) && (!folder || file[folder - 1] == '/'))
            return entry_keep_source(NULL, path_base(name),
                                     &(Text){.data = (char *)sources.texts[i], .length = strlen(sources.texts[i])});
    }
    return NULL;
}

static char *with_saved_sources(const char *ptx, Sources sources) {
    Text result = {0};
    for (const char *at; (at = strstr(ptx, ".file"));) {
        const char *open = at + strlen(".file") + strspn(at + strlen(".file"), " \t0123456789");
        size_t length = *open == '"' ? strcspn(++open, "\"\n") : 0;
        char *file = format_string("%.*s", (int)length, open), *path = length ? saved_path(file, sources) : NULL;
        text_append(&result, ptx, (size_t)(open - ptx));
        text_printf(&result, "%s", path ? path : file);
        ptx = open + length;
        free(path);
        free(file);
    }
    text_printf(&result, "%s", ptx);
    return text_take(&result);
}

void keep_ptx(const void *image, const char *ptx, Sources sources) {
    if (!has_digest(image)) return;
    Kept made = {digest_of_image(image), with_saved_sources(ptx, sources)};
    pthread_mutex_lock(&lock);
    if (find(&made.image))
        free(made.ptx);
    else
        VEC_ADD(kept, made);
    pthread_mutex_unlock(&lock);
}

/* For Python's hooks. Without `text`, the sources are files. */
HEDDLE_API void heddle_proxy_keep_ptx(const void *image, const char *ptx, const char *name, const char *text);
void heddle_proxy_keep_ptx(const void *image, const char *ptx, const char *name, const char *text) {
    keep_ptx(image, ptx, (Sources){text != NULL, &name, &text});
}
