/* malloc.h - stands in front of the C library's allocator, to tell core/host_heap.h of the program's blocks. */
#ifndef HEDDLE_LIBHEDDLE_MALLOC_H
#define HEDDLE_LIBHEDDLE_MALLOC_H

/* From now on, if every allocation in the process passes here on its way to the C library. With a sanitizer, another
 * allocator, or after dlopen, some do not, and a block could be taken for live after it was freed. */
void malloc_start_noting(void);

#endif
