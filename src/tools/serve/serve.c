/* serve.c - the other end of heddle.compile. Python has `heddle run` link the user's file with --wrap=main, so that
 * this runs in place of its main(), if it has one, and makes the calls that Python asks for. In a process of its own, a
 * crash, a deadlock or an exit() leaves a notebook alive. src/python/heddle/worker.py declares the same messages. */
#include "diag/inbox.h"
#include "os/clock.h"
#include "os/i18n.h"
#include "runtime/runtime.h"
#include "tools/serve/exports.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_REQUEST = 1 << 16, SPIN_NANOSECONDS = 100000 };

/* The parameters follow, each in whole words, and then the name of the caller's file. */
typedef struct {
    uint32_t export, line;
    uint64_t staging_bytes, shared_bytes;
    dim3 grid, block;
} Request;

/* For a pointer. An array that is given twice has the same offset. */
typedef struct {
    uint64_t offset, bytes; /* in the staging file */
    uint64_t is_unwritten;
} ArrayArgument;

typedef struct {
    uint64_t result;
    uint32_t status, has_news; /* the second: there is output, or something in the inbox */
} Reply;

/* A buffer serves the next call too, if that has an array of the same size. */
typedef struct {
    ArrayArgument array;
    void *buffer;
    const char *name;
    bool may_change;
} Slot;

typedef struct {
    int socket, staging_file, inbox;
    unsigned char *staging;
    uint64_t staging_bytes;
    VEC(Slot) slots;
    size_t slots_used;
    VEC(char *) files;
    SrcLoc at;
} Server;

/* Findings blame the next call on the line of Python. */
#define AS_CALLER(server, what, call)                                                                                  \
    (api_thread.alias = (what), api_thread.at = (server)->at, api_thread.located = true, (call))

static const char *kept_name(Server *server, const char *file) {
    FOR_EACH (known, server->files)
        if (strcmp(*known, file) == 0) return *known;
    return *VEC_PUSH(server->files, xstrdup(file));
}

static void map_staging(Server *server, uint64_t bytes) {
    if (bytes == server->staging_bytes) return;
    if (server->staging) munmap(server->staging, server->staging_bytes);
    server->staging = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, server->staging_file, 0);
    server->staging_bytes = bytes;
    if (server->staging == MAP_FAILED) out_of_memory();
}

static cudaError_t adopt(const Server *server, const Slot *slot) {
    Buffer *buffer = buffer_find((uintptr_t)slot->buffer, &(uint64_t){0});
    if (!buffer || buffer->freed) return cudaErrorInvalidValue; /* by the user's function */
    buffer->is_frameworks = true;
    buffer->made.at = server->at;
    buffer->allocation.name = slot->name;
    return cudaSuccess;
}

static cudaError_t upload(Server *server, const ExportParameter *parameter, ArrayArgument array, uint64_t *pointer) {
    *pointer = 0;
    if (!array.bytes) return cudaSuccess;
    for (Slot *slot = server->slots.items; slot < server->slots.items + server->slots_used; slot++) {
        if (slot->array.offset != array.offset) continue;
        slot->may_change |= !parameter->is_const;
        *pointer = (uintptr_t)slot->buffer;
        return cudaSuccess;
    }
    if (server->slots_used == server->slots.count) VEC_ADD(server->slots, (Slot){0});
    Slot *slot = &server->slots.items[server->slots_used++];
    bool is_alive = slot->buffer && !API(adopt(server, slot));
    bool is_reused =
        is_alive && slot->array.bytes == array.bytes && !array.is_unwritten && slot->name == parameter->name;
    if (is_alive && !is_reused) AS_CALLER(server, "heddle", cudaFree(slot->buffer));
    *slot = (Slot){array, is_reused ? slot->buffer : NULL, parameter->name, !parameter->is_const};
    cudaError_t status =
        is_reused ? cudaSuccess : AS_CALLER(server, _("the call"), cudaMalloc(&slot->buffer, array.bytes));
    if (!status && !is_reused) status = API(adopt(server, slot));
    *pointer = (uintptr_t)slot->buffer;
    if (status || array.is_unwritten) return status;
    return AS_CALLER(server, _("the call"),
                     cudaMemcpy(slot->buffer, server->staging + array.offset, array.bytes, cudaMemcpyHostToDevice));
}

static cudaError_t download(Server *server) {
    cudaError_t status = AS_CALLER(server, _("the call"), cudaDeviceSynchronize());
    for (Slot *slot = server->slots.items; slot < server->slots.items + server->slots_used && !status; slot++)
        if (slot->may_change)
            status = AS_CALLER(server, _("the copy back to NumPy"),
                               cudaMemcpy(server->staging + slot->array.offset, slot->buffer, slot->array.bytes,
                                          cudaMemcpyDeviceToHost));
    return status;
}

static size_t bytes_in_request(const ExportParameter *parameter) {
    return parameter->passing == PASSED_AS_POINTER ? sizeof(ArrayArgument)
                                                   : ROUND_UP(parameter->size, sizeof(uint64_t));
}

static Reply answer(Server *server, const Export *export, const Request *request) {
    const char *cursor = (const char *)(request + 1), *file = cursor;
    FOR_EACH (parameter, export->parameters) file += bytes_in_request(parameter);
    server->at = (SrcLoc){.file = kept_name(server, file), .line = request->line};
    server->slots_used = 0;
    map_staging(server, request->staging_bytes);
    uint64_t *values = xcalloc(export->parameters.count + 1, sizeof *values);
    void **arguments = (void **)xcalloc(export->parameters.count + 1, sizeof *arguments);
    Reply reply = {0};
    for (size_t i = 0; i < export->parameters.count && !reply.status; i++) {
        const ExportParameter *parameter = &export->parameters.items[i];
        bool is_pointer = parameter->passing == PASSED_AS_POINTER;
        if (is_pointer)
            reply.status = upload(server, parameter, *(const ArrayArgument *)cursor, &values[i]);
        else
            memcpy(&values[i], cursor, sizeof *values);
        arguments[i] = is_pointer ? &values[i] : (void *)cursor;
        cursor += bytes_in_request(parameter);
    }
    if (!reply.status && export->is_kernel)
        reply.status = AS_CALLER(
            server, NULL,
            cudaLaunchKernel(export->address, request->grid, request->block, arguments, request->shared_bytes, NULL));
    else if (!reply.status)
        reply.result = export_call(export, values);
    if (!reply.status) reply.status = download(server);
    if (reply.status) fprintf(stderr, "%s\n", cudaGetErrorString(reply.status));
    cudaGetLastError();
    free((void *)arguments);
    free(values);
    return reply;
}

static bool has_news(const Server *server) {
    fflush(stdout);
    return lseek(STDOUT_FILENO, 0, SEEK_END) || lseek(STDERR_FILENO, 0, SEEK_END) || lseek(server->inbox, 0, SEEK_END);
}

/* Calls come back to back, and waking from a sleep takes longer than a small one. */
static ssize_t receive(int socket, void *message) {
    for (uint64_t start = clock_nanoseconds(); clock_nanoseconds() - start < SPIN_NANOSECONDS; sched_yield()) {
        ssize_t length = recv(socket, message, MAX_REQUEST, MSG_DONTWAIT);
        if (length >= 0) return length;
    }
    return TEMP_FAILURE_RETRY(recv(socket, message, MAX_REQUEST, 0));
}

/* The descriptions go through the staging file, since they may not fit in a message. */
static Exports introduce(const Server *server) {
    json_t *descriptions = json_array();
    Exports exports = exports_find(descriptions);
    if (json_dumpfd(descriptions, server->staging_file, JSON_COMPACT) != 0) out_of_memory();
    json_decref(descriptions);
    return exports;
}

/* Its arguments are the descriptors of the socket, the staging file and the inbox. */
HEDDLE_API int __wrap_main(int argc, char **argv);
int __wrap_main(int argc, char **argv) {
    if (argc != 4) return EXIT_FAILURE;
    static Server server;
    static uint64_t message[MAX_REQUEST / sizeof(uint64_t) + 1];
    int *descriptors[] = {&server.socket, &server.staging_file, &server.inbox};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) *descriptors[i] = (int)strtol(argv[i + 1], NULL, 10);
    char *inbox = format_string("/proc/%d/fd/%d", getpid(), server.inbox);
    setenv(INBOX_VARIABLE, inbox, 1);
    free(inbox);
    Exports exports = introduce(&server);
    for (Reply reply = {0};;) {
        reply.has_news = has_news(&server);
        if (send(server.socket, &reply, sizeof reply, MSG_NOSIGNAL) < 0) break;
        ssize_t length = receive(server.socket, message);
        const Request *request = (const Request *)message;
        if (length < (ssize_t)sizeof *request || request->export >= exports.count) break;
        ((char *)message)[length] = '\0';
        inbox_begin_round();
        reply = answer(&server, &exports.items[request->export], request);
    }
    FOR_EACH (export, exports) VEC_FREE(export->parameters);
    VEC_FREE(exports);
    return EXIT_SUCCESS;
}
