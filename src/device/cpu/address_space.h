/* address_space.h - device memory on the CPU. Safe from any thread.
 * The addresses that programs see lie in a window that the host cannot touch; kernels reach the bytes in a second
 * window, device_offset() further on. Pinned and managed memory is mapped in both. */
#ifndef HEDDLE_DEVICE_CPU_ADDRESS_SPACE_H
#define HEDDLE_DEVICE_CPU_ADDRESS_SPACE_H

#include "core/buffer.h"
#include "core/device.h"

/* From this size a buffer has huge pages of its own. */
enum { LARGE_BUFFER_BYTES = 1 << 20 };
/* What fresh memory holds: finite as a float or a double, and wild as a pointer or an index. */
enum { FRESH_BYTE = 0xCD };

/* `spacious`: leave gaps around buffers, and keep freed addresses unused for a while. false, with errno. */
bool address_space_reserve(uint64_t capacity, bool spacious);
/* Sets the buffer's base and slot. Its contents are left to the caller. false if the device is full. */
bool address_space_place(Buffer *buffer);
void address_space_release(const Buffer *buffer);
uint64_t address_space_available(void);

uint64_t address_space_used(void);

/* Addresses for virtual memory, which read as zero and take nothing from the device. 0 if there are too few. */
uint64_t address_space_set_aside(uint64_t size, uint64_t alignment);
void address_space_give_back(uint64_t address);
/* Counts memory that has no addresses of its own; a negative size takes it off. false if the device is full. */
bool address_space_charge(int64_t size);
extern const VirtualMemory cpu_virtual_memory;

/* Memory for a module's variable or for malloc in a kernel. NULL if the device is full. `name` must outlive it. */
Allocation *allocation_make(MemoryKind kind, uint64_t size, const char *name, SrcLoc at);
/* For free in a kernel. */
void allocation_release(Allocation *allocation, SrcLoc at);

#endif
