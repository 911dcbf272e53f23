/* replay.c - gives a fuzz target each file of its corpus, with no need of libFuzzer. */
#include "target.h"

#include <glob.h>

enum { LARGEST_INPUT = 1 << 16 };

int main(void) {
    glob_t files;
    PROMISE(glob(CORPUS "/*", 0, NULL, &files) == 0, CORPUS);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        static uint8_t data[LARGEST_INPUT];
        fprintf(stderr, "%s\n", files.gl_pathv[i]);
        FILE *file = fopen(files.gl_pathv[i], "re");
        size_t size = file ? fread(data, 1, sizeof data, file) : 0;
        PROMISE(file && feof(file), files.gl_pathv[i]);
        fclose(file);
        LLVMFuzzerTestOneInput(data, size);
    }
    globfree(&files);
    return 0;
}
