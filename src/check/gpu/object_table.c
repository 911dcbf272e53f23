/* object_table.c - lists the objects that a launch can reach, and gives each the shadows that its accesses need. */
#include "check/conflicts.h"
#include "check/gpu/filters.h"
#include "check/instrument/instrument.h"
#include "options/groups.h"

enum { WIDEST_GRANULE = 16, ALIGNMENT = 256, MAX_FENCE_RECORDS = 1 << 16 };
/* For buffers that only a pointer from memory could lead to, since every launch must clear these. */
enum { MAX_SPECULATIVE_CELL_BYTES = 256 << 20, MAX_SPECULATIVE_SAMPLED = 1024 };
/* No GPU holds more on one processor. */
enum { MAX_RESIDENT_BLOCKS = 32, MAX_RESIDENT_THREADS = 2048, MAX_SHARED_BYTES = 228 << 10 };

static Scene scene_for(const TableRequest *r) {
    const Module *module = r->prepared->module;
    return (Scene){&r->kernel->checked, r->launch, module->sites.items, module->origins.items,
                   (uint32_t)module->sites.count};
}

static void add_shared(ObjectTable *table, const TableRequest *r) {
    Scene scene = scene_for(r);
    VEC_ADD(table->entries, (TableEntry){0}); /* NO_OBJECT, then ALL_SHARED */
    VEC_ADD(table->entries, (TableEntry){.object = {.kind = OBJECT_SHARED, .base = SHARED_WINDOW}});
    while (table->entries.count < r->kernel->first_allocation) VEC_ADD(table->entries, (TableEntry){0});
    for (size_t i = 0; i < r->prepared->module->variables.count; i++)
        if (r->kernel->shared_objects[i])
            table->entries.items[r->kernel->shared_objects[i]].object = object_of_shared(&scene, i);
}

static TableEntry *entry_for(ObjectTable *table, Object object) {
    FOR_EACH (entry, table->entries)
        if (entry->object.kind == object.kind && entry->object.base == object.base && entry->object.size == object.size)
            return entry;
    return VEC_PUSH(table->entries, (TableEntry){.object = object});
}

static bool has_site(const Module *module, uint32_t origin) {
    FOR_EACH (site, module->sites)
        if (site->elements && site->origin == origin) return true;
    return false;
}

static void add_origin(ObjectTable *table, const TableRequest *r, uint32_t number) {
    const Features *features = &r->prepared->features;
    Scene scene = scene_for(r);
    Origin origin = scene.origins[number];
    OriginSet bit = origin_bit(number);
    Object object = object_of_origin(&scene, origin);
    if (object.kind == OBJECT_SHARED) entry_for(table, object)->origins |= bit;
    if (!origin.is_read && !origin.is_written && !((features->reads | features->writes) & bit)) return;
    if (object.allocation) {
        TableEntry *entry = entry_for(table, object);
        entry->origins |= bit;
        entry->may_read |= origin.is_read || features->reads & bit;
        entry->may_write |= origin.is_written;
        /* Only a lookup judges the kind of use. */
        if (origin.is_written && object.allocation->kind == MEMORY_CONSTANT) table->unresolved |= bit & ~origin_bit(0);
        return;
    }
    uint64_t value = origin.kind == ORIGIN_ARGUMENT ? launch_argument(r->launch, origin.index) : 0;
    bool is_number = origin.kind == ORIGIN_ARGUMENT && value < MIN_POINTER && !has_site(r->prepared->module, number);
    if (object.kind || is_number || r->proved & bit) return;
    table->unresolved |= bit & ~origin_bit(0);
    table->has_everything = true;
    table->writes_anywhere |= origin.is_written;
    table->has_untracked_argument |= value && r->checker->machine->is_untracked(value);
}

/* Those that are freed come first, and are never searched. */
static int compare_entries(const void *left, const void *right) {
    const TableEntry *a = left, *b = right;
    if (a->object.kind != b->object.kind) return a->object.kind == OBJECT_FREED ? -1 : 1;
    if (a->object.base != b->object.base) return a->object.base < b->object.base ? -1 : 1;
    return (a->origins < b->origins) - (a->origins > b->origins);
}

static void sort_allocations(ObjectTable *table, uint32_t first) {
    TableEntry *items = table->entries.items;
    qsort(items + first, table->entries.count - first, sizeof *items, compare_entries);
    size_t kept = first;
    table->first_sorted = first;
    for (size_t i = first; i < table->entries.count; i++) {
        if (kept > first && items[i].object.allocation == items[kept - 1].object.allocation) continue;
        table->first_sorted += items[i].object.kind == OBJECT_FREED;
        items[kept++] = items[i];
    }
    table->entries.count = kept;
}

static void add_everything(ObjectTable *table) {
    Allocations all = allocations_live();
    FOR_EACH (allocation, all)
        if ((*allocation)->kind != MEMORY_HEAP)
            VEC_ADD(table->entries, (TableEntry){.object = object_of_allocation(*allocation)});
    VEC_FREE(all);
}

static bool may_reach(const TableRequest *r, const ObjectTable *table, const Site *site, const TableEntry *entry) {
    OriginSet bit = origin_bit(site->origin);
    bool is_looked_up = bit & (table->unresolved | origin_bit(0));
    return site->elements && site->spaces & (entry->object.kind == OBJECT_SHARED ? SPACE_SHARED : SPACE_GLOBAL) &&
           (is_looked_up || bit & entry->origins & ~r->proved);
}

/* Accesses are aligned, so none covers part of a granule as wide as the narrowest. */
static void choose_cells(const TableRequest *r, const ObjectTable *table, TableEntry *entry) {
    uint32_t granule = WIDEST_GRANULE;
    bool only_stores = true, may_conflict = false, is_reached = false;
    FOR_EACH (site, r->prepared->module->sites) {
        if (!may_reach(r, table, site, entry)) continue;
        is_reached = true;
        /* A shared array's filter also marks what is written. */
        if (site->kind != SITE_LOAD || site_may_race(site)) granule = MIN(granule, site->bytes);
        if (!site_may_race(site) || !(site->origins & ~r->race_free)) continue;
        only_stores &= site->kind == SITE_STORE && !site_is_atomic(site);
        may_conflict |= !site_is_atomic(site) || site->mods & MOD_BLOCK_SCOPE;
    }
    entry->is_proved |= !is_reached;
    entry->shadows.granule_shift = (uint32_t)__builtin_ctz(granule);
    entry->shadows.cell_shift = only_stores ? NARROW_CELL_SHIFT : CELL_SHIFT;
    if (r->checks & CHECK_RACE && entry->may_write && may_conflict && !entry->is_proved)
        entry->cell_bytes = (entry->object.size / granule + 2) << entry->shadows.cell_shift;
}

static bool has_unwritten(const TableRequest *r, const TableEntry *entry) {
    const Features *features = &r->prepared->features;
    if (!(r->checks & CHECK_INIT) || entry->is_proved) return false;
    if (entry->object.kind == OBJECT_SHARED) return !features->writes_shared;
    return entry->object.kind == OBJECT_GLOBAL && entry->object.allocation->init.bits;
}

/* Whether a load may read what was stored through another pointer to the same object. */
static bool is_contested(const TableRequest *r, const TableEntry *entry) {
    if (!(r->checks & CHECK_MEMORY) || entry->is_proved || r->kernel->is_library_kernel) return false;
    OriginSet doubted = entry->origins & ~r->race_free & ~origin_bit(0);
    FOR_EACH (site, r->prepared->module->sites)
        if (site->rivals & entry->origins && origin_bit(site->origin) & doubted) return true;
    return false;
}

static void study(ObjectTable *table, const TableRequest *r, TableEntry *entry) {
    Allocation *allocation = entry->object.allocation;
    if (entry->object.kind == OBJECT_FREED) return;
    entry->is_proved = entry->origins && !(entry->origins & ~r->proved);
    entry->may_write |= !allocation || (table->writes_anywhere && allocation->kind != MEMORY_CONSTANT);
    choose_cells(r, table, entry);
    entry->is_contested = is_contested(r, entry);
    bool may_read = entry->may_read || !allocation || table->has_everything;
    if (allocation && may_read && !entry->is_proved) init_map_settle(&allocation->init);
    table->loads_unwritten |= may_read && has_unwritten(r, entry);
    if (!allocation) return;
    if (allocation->kind == MEMORY_CONSTANT && r->checks & CHECK_MEMORY)
        entry->shadows.forbidden_uses = ~(1U << USE_LOADED);
    bool is_visible = allocation_is_host_visible(allocation);
    table->uses_host_memory |= is_visible;
    entry->is_sampled = !entry->is_proved && r->launch->checks & (CHECK_RACE | CHECK_MEMORY) &&
                        (r->launch->concurrent || is_visible) &&
                        (entry->origins || table->entries.count <= MAX_SPECULATIVE_SAMPLED);
}

ObjectTable object_table_new(const TableRequest *request) {
    ObjectTable table = {0};
    add_shared(&table, request);
    for (uint32_t i = 0; i < request->prepared->module->origins.count; i++) add_origin(&table, request, i);
    if (table.has_everything) add_everything(&table);
    sort_allocations(&table, request->kernel->first_allocation);
    if (table.entries.count > MAX_OBJECTS) table.entries.count = MAX_OBJECTS;
    for (size_t i = FIRST_SHARED; i < table.entries.count; i++) study(&table, request, &table.entries.items[i]);
    return table;
}

static uint64_t take(uint64_t *end, uint64_t bytes, uint64_t alignment) {
    uint64_t start = ROUND_UP(*end, alignment);
    *end = start + ROUND_UP(bytes, alignment);
    return start;
}

static bool gets_filter(ObjectTable *table, const TableRequest *r, const TableEntry *entry) {
    FOR_EACH (site, r->prepared->module->sites)
        if (origin_bit(site->origin) & (table->unresolved | origin_bit(0)) && may_reach(r, table, site, entry))
            return false;
    return add_filter(table, r, entry);
}

static uint64_t granules(const TableEntry *entry) { return (entry->object.size >> entry->shadows.granule_shift) + 1; }

static bool takes_async_copies(const TableRequest *r, const TableEntry *entry) {
    FOR_EACH (site, r->prepared->module->sites)
        if (site->mods & MOD_ASYNC && site->origin && origin_bit(site->origin) & entry->origins)
            return !r->prepared->features.summary.makes_calls; /* which might wait for them */
    return false;
}

static void lay_out_shared(ObjectTable *table, const TableRequest *r, TableEntry *entry) {
    enum { LINE = 32 };
    DeviceObject *shadows = &entry->shadows;
    uint64_t size = entry->object.size;
    shadows->slot_mask = UINT64_MAX;
    if (entry->is_contested) shadows->names = take(&table->slot_bytes, granules(entry) * sizeof(NameCell), LINE);
    if (entry->cell_bytes && takes_async_copies(r, entry)) {
        shadows->copies = take(&table->slot_bytes, granules(entry) * sizeof(uint64_t), LINE);
        table->copied |= entry->origins & ~origin_bit(0);
    }
    if ((entry->cell_bytes || has_unwritten(r, entry)) && gets_filter(table, r, entry)) {
        table->raced |= entry->cell_bytes ? entry->origins : 0;
        table->unwritten |= has_unwritten(r, entry) ? entry->origins : 0;
        return;
    }
    if (entry->cell_bytes) shadows->cells = take(&table->slot_bytes, entry->cell_bytes, LINE);
    if (!has_unwritten(r, entry)) return;
    shadows->bits = take(&table->slot_bytes, size / 8 + 2 * sizeof(uint64_t), LINE) + sizeof(uint64_t);
    shadows->taints = take(&table->slot_bytes, size + sizeof(uint32_t), LINE);
}

static void lay_out_allocation(ObjectTable *table, const TableRequest *r, TableEntry *entry, uint64_t *speculative,
                               ShadowLevel level) {
    DeviceObject *shadows = &entry->shadows;
    bool fits = entry->origins || *speculative + entry->cell_bytes <= MAX_SPECULATIVE_CELL_BYTES;
    table->lacks_cells |= entry->cell_bytes && (!fits || level >= WITHOUT_GLOBAL_CELLS);
    if (entry->cell_bytes && fits && level < WITHOUT_GLOBAL_CELLS) {
        *speculative += entry->origins ? 0 : entry->cell_bytes;
        uint64_t bytes =
            gets_filter(table, r, entry) ? global_filter_bytes(&table->filtering, entry) : entry->cell_bytes;
        shadows->cells = take(&table->zeroed, bytes, ALIGNMENT);
    }
    if (entry->is_contested && level < WITHOUT_GLOBAL_CELLS)
        shadows->names = take(&table->zeroed, granules(entry) * sizeof(uint32_t), ALIGNMENT);
    if (entry->is_sampled) shadows->samples = take(&table->zeroed, sizeof(Samples), ALIGNMENT);
    for (shadows->sample_shift = 0; entry->object.size >> shadows->sample_shift >= SAMPLES;) shadows->sample_shift++;
    shadows->bits = has_unwritten(r, entry); /* its mirror's address comes later */
}

static uint32_t slots_needed(const TableRequest *r) {
    uint64_t shared = r->kernel->checked.dynamic_offset + r->launch->dynamic_shared;
    uint64_t each = MIN(MAX_RESIDENT_BLOCKS, MAX_RESIDENT_THREADS / ROUND_UP(dim3_volume(r->launch->block), WARP_SIZE));
    uint64_t resident = MAX(MIN(each, MAX_SHARED_BYTES / MAX(shared, 1)), 1) * r->checker->machine->processors();
    return (uint32_t)MIN(dim3_volume(r->launch->grid), resident + resident / 4);
}

void object_table_lay_out(ObjectTable *table, const TableRequest *request, ShadowLevel level) {
    uint64_t speculative = 0;
    table->zeroed = table->entries.count * sizeof(DeviceObject);
    table->slot_bytes = sizeof(SlotHeader);
    table->raced = table->unwritten = table->sampled = table->contested = table->copied = 0;
    table->filtering = filtering_for(request, level == WITH_ALL);
    table->filter_excess = 0;
    for (TableEntry *entry = table->entries.items + FIRST_SHARED; entry <= &VEC_LAST(table->entries); entry++) {
        DeviceObject *shadows = &entry->shadows;
        shadows->cells = shadows->bits = shadows->taints = shadows->names = 0;
        if (entry->object.kind == OBJECT_GLOBAL) lay_out_allocation(table, request, entry, &speculative, level);
        if (entry->object.kind == OBJECT_SHARED && level < WITHOUT_SLOTS) lay_out_shared(table, request, entry);
        OriginSet origins = entry->origins | origin_bit(0);
        table->raced |= !shadows->cells ? 0 : table->filtering.origins & origins ? entry->origins : origins;
        table->unwritten |= shadows->bits ? origins : 0;
        table->contested |= shadows->names ? entry->origins : 0;
        table->sampled |= entry->is_sampled ? origins : 0;
    }
    if (table->copied)
        table->copy_waits = take(&table->slot_bytes, dim3_volume(request->launch->block) * sizeof(uint64_t), ALIGNMENT);
    table->slot_count = table->slot_bytes > sizeof(SlotHeader) ? slots_needed(request) : 0;
    uint64_t blocks =
        request->prepared->features.uses_flags ? MIN(dim3_volume(request->launch->grid), MAX_FENCE_RECORDS) : 1;
    for (table->fence_count = 1; table->fence_count < blocks;) table->fence_count *= 2;
    table->owners = take(&table->zeroed, table->slot_count * sizeof(uint32_t), ALIGNMENT);
    table->fences = take(&table->zeroed, table->fence_count * sizeof(BlockFences), ALIGNMENT);
    table->bytes = table->zeroed;
    table->slots = take(&table->bytes, table->slot_count * table->slot_bytes, ALIGNMENT);
    FOR_EACH (entry, table->entries)
        entry->copy =
            entry->needs_copy && level < WITHOUT_COPIES ? take(&table->bytes, entry->object.size, ALIGNMENT) : 0;
}
