#include "cli/tools/flags.h"

#include "diag/display.h"
#include "os/i18n.h"

#include <string.h>

static const char *attached_value(const char *word, size_t *name_length) {
    *name_length = word[1] == '-' || !strcmp(word, "-lms") ? strcspn(word, "=") : 2; /* nvidia-smi's */
    const char *after = word + *name_length;
    return *after ? after + (*after == '=') : NULL;
}

void flags_read(Flags *flags, char **words, const char *switches) {
    while (*words && (*words)[0] == '-' && (*words)[1]) {
        const char *word = *words++;
        if (strcmp(word, "--") == 0) break;
        size_t length;
        const char *value = attached_value(word, &length);
        char *name = format_string("%.*s", (int)length, word);
        bool is_switch = word_is_among(name, switches);
        if (!value && *words &&
            (is_switch ? word_is_among(*words, "yes no true false on off") : !starts_with(*words, "--")))
            value = *words++;
        VEC_ADD(flags->flags, (Flag){.name = name, .value = value ? value : ""});
    }
    flags->rest = words;
}

const char *flags_take(Flags *flags, const char *names) {
    const char *value = NULL;
    FOR_EACH (flag, flags->flags) {
        if (!word_is_among(flag->name, names)) continue;
        flag->is_taken = true;
        value = flag->value;
    }
    return value;
}

bool flags_take_switch(Flags *flags, const char *names) {
    const char *value = flags_take(flags, names);
    return value && !word_is_among(value, "no false off");
}

char *flags_left(const Flags *flags) {
    Text names = {0};
    FOR_EACH (flag, flags->flags)
        if (!flag->is_taken) text_printf(&names, "%s%s", names.length ? " " : "", flag->name);
    return names.data;
}

void flags_say_left(const Flags *flags) {
    char *names = flags_left(flags);
    if (names) display_say(_("these flags of %s have no effect here: %s"), flags->tool, names);
    free(names);
}

void flags_free(Flags *flags) {
    FOR_EACH (flag, flags->flags) free(flag->name);
    VEC_FREE(flags->flags);
}
