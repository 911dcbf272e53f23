/* images.c - which of the driver's modules and libraries are the user's, and their PTX. */
#include "api/proxy/proxy.h"
#include "base/path.h"
#include "base/words.h"
#include "core/call_site.h"
#include "core/python_stack.h"
#include "os/system.h"

#include <string.h>

struct Image {
    void *handle;
    bool is_library, is_frameworks;
    const void *unread; /* in a loaded file, where it stays until it is needed */
    char *ptx;
    struct CUmod_st *adopted[MAX_DEVICES];
};

static VEC(Image *) images;

/* What NVIDIA's compiler puts in an object, and its runtime may pass on as it is. */
typedef struct {
    uint32_t magic, version;
    const void *image;
} ImageWrapper;

static const uint32_t wrapper_magic = 0x466243B1;

/* A package's extension modules may be the user's own, installed, unless it is CuPy. Its other libraries are not. */
static bool is_frameworks_file(const char *path) {
    if (path && python_owns(path) && strstr(path, "-packages/cupy")) return true;
    return path && starts_with(path_base(path), "lib") &&
           (python_owns(path) || word_is_among(path_base(path), "libcu* libnv* libnccl* libnpp* libtorch*"));
}

static void read_ptx(Image *image, const void *bytes) {
    const char *ptx = kept_ptx(bytes);
    if (ptx) image->is_frameworks = false;
    if (!image->is_frameworks) image->ptx = xstrdup(ptx ? ptx : gpu_ptx_in(bytes));
}

static Image *add_image(void *handle, bool is_library) {
    note_unloaded(handle); /* it may have gone with its context */
    Image *image = *VEC_PUSH(images, xcalloc(1, sizeof *image));
    *image = (Image){.handle = handle, .is_library = is_library};
    return image;
}

void note_loaded(void *handle, const void *bytes, bool is_library, const void *caller) {
    if (strncmp(bytes, (const char *)&wrapper_magic, sizeof wrapper_magic) == 0)
        bytes = ((const ImageWrapper *)bytes)->image;
    Image *image = add_image(handle, is_library);
    const char *holder = object_path_at((uintptr_t)bytes);
    image->is_frameworks = is_frameworks_file(holder ? holder : object_path_at((uintptr_t)caller));
    if (!holder)
        read_ptx(image, bytes);
    else if (!image->is_frameworks)
        image->unread = bytes;
}

void note_loaded_file(void *handle, const char *path, bool is_library) {
    Image *image = add_image(handle, is_library);
    Text bytes = {0};
    if (file_read(path, &bytes)) read_ptx(image, text_string(&bytes));
    text_free(&bytes);
}

static Image **find_image(const void *handle) {
    FOR_EACH (image, images)
        if ((*image)->handle == handle) return image;
    return NULL;
}

void note_unloaded(void *handle) {
    Image **found = find_image(handle), *image = found ? *found : NULL;
    if (!image) return;
    *found = images.items[--images.count];
    kernels_forget(image);
    free(image->ptx);
    free(image);
}

bool image_is_frameworks(const Image *image) { return image->is_frameworks; }

bool image_has_ptx(Image *image) {
    if (image->unread && object_path_at((uintptr_t)image->unread)) read_ptx(image, image->unread);
    image->unread = NULL;
    return image->ptx;
}

Image *image_of_library(void *library) {
    Image **found = find_image(library);
    return found ? *found : NULL;
}

/* To ask for a library's module loads it, so only the likely ones are asked. */
Image *image_of_module(void *module, const char *kernel) {
    Image **found = find_image(module);
    if (found) return *found;
    FOR_EACH (image, images) {
        void *its = NULL;
        if ((*image)->is_library && image_has_ptx(*image) && strstr((*image)->ptx, kernel) &&
            !ask.cuLibraryGetModule(&its, (*image)->handle) && its == module)
            return *image;
    }
    return NULL;
}

struct CUmod_st *image_adopt(Image *image, void *module) {
    struct CUmod_st **adopted = &image->adopted[api_thread.device];
    if (!*adopted) *adopted = registry_adopt(gpu_adopt_module(module, xstrdup(image->ptx)));
    return *adopted;
}

void images_forget_context(void) {
    FOR_EACH (image, images) (*image)->adopted[api_thread.device] = NULL;
}
