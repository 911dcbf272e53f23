/* A program that knows nothing of CUDA. Its arguments are steps: a library to load, or what to do with the last. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library, *memory;
static struct sigaction displaced;

static void release(void) {
    if (memory) ((void (*)(void *))dlsym(library, "release"))(memory);
}

static void pass_on(int number, siginfo_t *info, void *context) {
    printf("handler ");
    fflush(stdout);
    displaced.sa_sigaction(number, info, context);
}

int main(int count, char **steps) {
    atexit(release);
    for (char **step = steps + 1; step < steps + count; step++) {
        if (strchr(*step, '/') && !(library = dlopen(*step, RTLD_NOW))) return puts(dlerror());
        if (!strcmp(*step, "close")) dlclose(library);
        if (!strcmp(*step, "compute")) printf("%d ", ((int (*)(void))dlsym(library, "compute"))());
        if (!strcmp(*step, "leak")) ((void *(*)(void))dlsym(library, "allocate"))();
        if (!strcmp(*step, "keep")) memory = ((void *(*)(void))dlsym(library, "allocate"))();
        if (!strcmp(*step, "crash")) raise(SIGSEGV);
        if (!strcmp(*step, "handler"))
            sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO}, &displaced);
    }
}
