/* virtual_memory.c - memory that has no addresses is a stretch of one file, which can be mapped anywhere. */
#include "device/cpu/address_space.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int file = -1;
static uint64_t file_size; /* what is released becomes a hole */

static bool reserve(uint64_t *address, uint64_t size, uint64_t alignment) {
    *address = address_space_set_aside(size, alignment);
    return *address;
}

static bool create(uint64_t *memory, uint64_t size) {
    if (file < 0) file = memfd_create("heddle", MFD_CLOEXEC);
    if (size > INT64_MAX || !address_space_charge((int64_t)size)) return false;
    bool has_grown = ftruncate(file, (off_t)(file_size + size)) == 0;
    void *bytes = has_grown ? mmap(NULL, size, PROT_WRITE, MAP_SHARED, file, (off_t)file_size) : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        address_space_charge(-(int64_t)size);
        return false;
    }
    munmap(memset(bytes, FRESH_BYTE, size), size);
    *memory = file_size;
    file_size += size;
    return true;
}

static bool map(uint64_t address, uint64_t size, uint64_t memory) {
    return mmap(device_bytes(address), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, (off_t)memory) !=
           MAP_FAILED;
}

/* The pages stay readable, since they may be a neighbour's margin. */
static void unmap(uint64_t address, uint64_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(device_bytes(address), size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) out_of_memory();
}

static void release(uint64_t memory, uint64_t size) {
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)memory, (off_t)size);
    address_space_charge(-(int64_t)size);
}

const VirtualMemory cpu_virtual_memory = {2 << 20, reserve, create, map, unmap, release, address_space_give_back};
