#include "core/heap_bypass.h"

#include "base/memory.h"
#include "core/call_site.h"

#include <dlfcn.h>

static const char *const names[] = {"malloc",   "calloc",        "realloc",       "free",
                                    "memalign", "aligned_alloc", "posix_memalign"};

/* The loader adds the object's base to the addresses in its dynamic section, unless that is read-only. */
static uintptr_t dynamic_value(const struct dl_phdr_info *object, ElfW(Sxword) tag, bool is_address) {
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type != PT_DYNAMIC) continue;
        for (const ElfW(Dyn) *entry = as_pointer(object->dlpi_addr + segment->p_vaddr); entry->d_tag; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val +
                       (is_address && entry->d_un.d_ptr < object->dlpi_addr ? object->dlpi_addr : 0);
    }
    return 0;
}

static bool binds_to_any(const struct dl_phdr_info *object, ElfW(Sxword) table, ElfW(Sxword) size,
                         void *const *functions) {
    const ElfW(Rela) *relocations = as_pointer(dynamic_value(object, table, true));
    for (size_t i = relocations ? dynamic_value(object, size, false) / sizeof *relocations : 0; i--;) {
        if (!ELF64_R_SYM(relocations[i].r_info) || relocations[i].r_offset % sizeof(void *)) continue;
        void *const *slot = (void *const *)as_pointer(object->dlpi_addr + relocations[i].r_offset);
        for (size_t k = 0; k < COUNT_OF(names); k++)
            if (functions[k] && *slot == functions[k]) return true;
    }
    return false;
}

static int visit(struct dl_phdr_info *object, size_t size, void *functions) {
    (void)size;
    return binds_to_any(object, DT_JMPREL, DT_PLTRELSZ, (void *const *)functions) ||
           binds_to_any(object, DT_RELA, DT_RELASZ, (void *const *)functions);
}

bool heap_is_bypassed(void) {
    void *functions[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) functions[i] = dlsym(RTLD_NEXT, names[i]);
    return walk_all_objects(visit, (void *)functions);
}
