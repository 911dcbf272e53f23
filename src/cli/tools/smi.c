/* smi.c - nvidia-smi, for the CPU as a device. What scripts read is not translated. */
#include "cli/tools/program.h"
#include "cli/tools/tools.h"
#include "core/cpu_model.h"
#include "diag/display.h"
#include "os/capacity.h"
#include "os/i18n.h"

#include <stdio.h>
#include <string.h>

typedef enum { INDEX, COUNT, NAME, UUID, BUS, CAPABILITY, DRIVER, TOTAL, USED, FREE, FIELD_COUNT } Field;

static const struct {
    const char *names, *label;
} fields[FIELD_COUNT] = {
    [INDEX] = {"index", "Index"},
    [COUNT] = {"count", NULL},
    [NAME] = {"name gpu_name", "Product Name"},
    [UUID] = {"uuid gpu_uuid", "GPU UUID"},
    [BUS] = {"pci.bus_id gpu_bus_id", "Bus Id"},
    [CAPABILITY] = {"compute_cap", "Compute Capability"},
    [DRIVER] = {"driver_version", NULL},
    [TOTAL] = {"memory.total", "Total Memory"},
    [USED] = {"memory.used", "Used Memory"},
    [FREE] = {"memory.free", "Free Memory"},
};

/* Fields that only hardware has. */
static const char absent_fields[] =
    "timestamp serial gpu_serial vbios_version pstate compute_mode persistence_mode memory.reserved "
    "temperature.* power.* enforced.* utilization.* clocks* fan.* pci.* pcie.* ecc.* mig.* display_* accounting.* "
    "inforom.* encoder.* retired_pages.* driver_model.* gom.*";

typedef struct {
    unsigned count;
    uint32_t chosen; /* a bit for each device */
    DeviceCapacity memory;
    bool has_units;
} Devices;

#define FOR_EACH_CHOSEN(device, devices)                                                                               \
    for (unsigned device = 0; (device) < (devices)->count; (device)++)                                                 \
        if ((devices)->chosen >> (device) & 1)

static bool is_size(Field field) { return field == TOTAL || field == USED || field == FREE; }

static char *uuid_of(unsigned device) {
    unsigned char bytes[16] = CPU_DEVICE_NAME;
    bytes[sizeof bytes - 1] = (unsigned char)device;
    Text uuid = {0};
    for (unsigned i = 0; i < sizeof bytes; i++)
        text_printf(&uuid, "%s%02x", !i ? "GPU-" : i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    return text_take(&uuid);
}

static char *value_of(const Devices *devices, unsigned device, Field field) {
    unsigned long long total = devices->memory.total >> 20, usable = devices->memory.usable >> 20;
    const char *unit = devices->has_units ? " MiB" : "";
    switch (field) {
    case INDEX: return format_string("%u", device);
    case COUNT: return format_string("%u", devices->count);
    case NAME: return xstrdup(CPU_DEVICE_NAME);
    case UUID: return uuid_of(device);
    case BUS: return format_string("00000000:%02X:00.0", device);
    case CAPABILITY: return format_string("%d.0", CPU_COMPUTE_MAJOR);
    case DRIVER: return xstrdup(HEDDLE_VERSION);
    case TOTAL: return format_string("%llu%s", total, unit);
    case USED: return format_string("%llu%s", total - usable, unit);
    case FREE: return format_string("%llu%s", usable, unit);
    default: return xstrdup("[N/A]");
    }
}

static void print_value(const Devices *devices, unsigned device, Field field, int width, const char *after) {
    char *value = value_of(devices, device, field);
    printf("%*s%s", width, value, after);
    free(value);
}

static Field field_named(const char *name) {
    Field field = 0;
    while (field < FIELD_COUNT && !word_is_among(name, fields[field].names)) field++;
    return field;
}

static int print_csv(Devices *devices, const Words *names, const Words *format) {
    if (!words_contain(format, "csv")) return cannot_run(_("a query needs --format=csv"));
    FOR_EACH (name, *names)
        if (devices->chosen && field_named(*name) == FIELD_COUNT && !word_is_among(*name, absent_fields))
            return cannot_run(_("standing in for nvidia-smi, it has no field `%s`"), *name);
    devices->has_units = !words_contain(format, "nounits");
    FOR_EACH (name, *names)
        if (!words_contain(format, "noheader"))
            printf("%s%s%s", *name, is_size(field_named(*name)) ? " [MiB]" : "",
                   name == &VEC_LAST(*names) ? "\n" : ", ");
    FOR_EACH_CHOSEN(device, devices)
    FOR_EACH (name, *names)
        print_value(devices, device, field_named(*name), 0, name == &VEC_LAST(*names) ? "\n" : ", ");
    return 0;
}

static int answer_query(Devices *devices, const char *query, const char *format) {
    Words names = {0}, choices = {0};
    words_split(&names, query, ", ");
    words_split(&choices, format ? format : "", ", ");
    int status = print_csv(devices, &names, &choices);
    words_free(&names);
    words_free(&choices);
    return status;
}

static void print_list(const Devices *devices) {
    FOR_EACH_CHOSEN(device, devices) {
        printf("GPU %u: " CPU_DEVICE_NAME " (UUID: ", device);
        print_value(devices, device, UUID, 0, ")\n");
    }
}

static void print_introduction(void) {
    printf(_("This is heddle %s, standing in for %s.\n"), HEDDLE_VERSION, "nvidia-smi");
    printf("%s\n\n", _("Kernels run on the CPU, which programs see as:"));
}

static void print_details(const Devices *devices) {
    enum { LABEL_WIDTH = 24 };
    print_introduction();
    printf("%-*s: %s\n%-*s: %d.0\n%-*s: %u\n", LABEL_WIDTH, "Driver Version", HEDDLE_VERSION, LABEL_WIDTH,
           "CUDA Version", CPU_DRIVER_VERSION / 1000, LABEL_WIDTH, "Attached GPUs", devices->count);
    FOR_EACH_CHOSEN(device, devices) {
        printf("\nGPU %u\n", device);
        for (Field field = 0; field < FIELD_COUNT; field++) {
            if (!fields[field].label) continue;
            printf("    %-*s: ", LABEL_WIDTH - 4, fields[field].label);
            print_value(devices, device, field, 0, "\n");
        }
    }
}

static void print_overview(const Devices *devices) {
    enum { MEMORY_COLUMN = 12 };
    print_introduction();
    printf("  GPU  Name        Compute Capability   Free Memory  Total Memory\n");
    FOR_EACH_CHOSEN(device, devices) {
        printf("  %3u  " CPU_DEVICE_NAME "  %16d.0  ", device, CPU_COMPUTE_MAJOR);
        print_value(devices, device, FREE, MEMORY_COLUMN, "  ");
        print_value(devices, device, TOTAL, MEMORY_COLUMN, "\n");
    }
    printf("\n  CUDA Version: %d.0\n", CPU_DRIVER_VERSION / 1000);
}

static bool is_called(const Devices *devices, unsigned device, const char *id) {
    static const Field kinds[] = {INDEX, UUID, BUS};
    bool is_it = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char *value = value_of(devices, device, kinds[i]);
        is_it |= strcmp(value, id) == 0;
        free(value);
    }
    return is_it;
}

static bool choose_devices(Devices *devices, const char *list) {
    Words ids = {0};
    words_split(&ids, list ? list : "", ",");
    devices->chosen = list ? 0 : UINT32_MAX;
    bool all_exist = true;
    FOR_EACH (id, ids) {
        unsigned device = 0;
        while (device < devices->count && !is_called(devices, device, *id)) device++;
        if (device == devices->count) display_say(_("there is no device `%s`; `nvidia-smi -L` lists them"), *id);
        all_exist &= device < devices->count;
        devices->chosen |= 1U << device;
    }
    words_free(&ids);
    return all_exist;
}

static int answer(Flags *flags, Devices *devices) {
    if (!choose_devices(devices, flags_take(flags, "-i --id"))) return EXIT_CANNOT_RUN;
    const char *query = flags_take(flags, "--query-gpu"), *programs = flags_take(flags, "--query-compute-apps");
    const char *format = flags_take(flags, "--format");
    bool lists = flags_take_switch(flags, "-L --list-gpus"), details = flags_take_switch(flags, "-q --query");
    flags_take(flags, "-d --display");
    if (flags_take(flags, "-l -lms --loop --loop-ms"))
        display_say(_("nothing here changes with time, so it is shown once"));
    char *left = flags_left(flags);
    int status = 0;
    if (left || flags->rest[0])
        status = cannot_run(_("standing in for nvidia-smi, it has no `%s`; see `nvidia-smi --help`"),
                            left ? left : flags->rest[0]);
    else if (programs)
        status = answer_query(&(Devices){0}, programs, format);
    else if (query)
        status = answer_query(devices, query, format);
    else
        (lists ? print_list : details ? print_details : print_overview)(devices);
    free(left);
    return status;
}

int tool_smi(const char *name, char **words) {
    Flags flags = {.tool = name};
    RunOptions options;
    Text error = {0};
    int status = EXIT_CANNOT_RUN;
    flags_read(&flags, words, "-L --list-gpus -q --query");
    if (tool_inherit_options(&options)) {
        Devices devices = {.count = options.devices, .has_units = true};
        status = device_capacity(&devices.memory, options.checks != 0, 0, &error)
                     ? answer(&flags, &devices)
                     : cannot_run("%s", text_string(&error));
    }
    text_free(&error);
    flags_free(&flags);
    run_options_free(&options);
    return status;
}
