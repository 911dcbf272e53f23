/* rewrite_ptx.c - writes a module's kernels out again, with no GPU: rewrite_ptx PTX FOLDER
 * For kernel N it leaves N.FORM.ptx; see rewriting.h. It prints what would go unchecked. */
#include "rewriting.h"

#include "os/system.h"
#include "ptx/parse.h"

#include <stdio.h>

static const char *folder;
static bool has_failed;

static void save(size_t index, const char *form, const char *ptx, const char *problem) {
    char *path = format_string("%s/%zu.%s.ptx", folder, index, form);
    FILE *file = fopen(path, "w");
    bool is_saved = file && fputs(ptx, file) >= 0;
    if (file) is_saved &= fclose(file) == 0;
    if (!is_saved || *problem) fprintf(stderr, "%s: %s\n", path, is_saved ? problem : "cannot be written");
    has_failed |= !is_saved || *problem;
    free(path);
}

int main(int argc, char **argv) {
    static Text text, error, gaps;
    static Module *module;
    module = argc == 3 && file_read(argv[1], &text) ? ptx_parse(text_string(&text), &error) : NULL;
    if (!module) return fprintf(stderr, "usage: rewrite_ptx PTX FOLDER\n%s\n", text_string(&error)) > 0;
    folder = argv[2];
    rewrite_kernels(module, true, save, &gaps);
    fputs(text_string(&gaps), stdout);
    return has_failed;
}
