#include "check/prove/leftovers.h"

#include "check/prove/affine.h"

/* Else an access could be to any buffer. */
static bool knows_every_object(const Analysis *analysis) {
    FOR_EACH_INST (inst, analysis->slice->function) {
        if (!inst_is(inst, ACCESS) || !access_origins(inst)) continue;
        uint32_t origin = facts_of(analysis->slice, inst)->origin;
        if (access_origins(inst) & origin_bit(0) || !analysis->objects.items[analysis->object_of[origin]].space)
            return false;
    }
    return true;
}

bool settle_for_inputs(Analysis *analysis) {
    if (!knows_every_object(analysis)) return false;
    Reason reason = {.why = "it would cost too much"};
    FOR_EACH (object, analysis->objects) {
        doubt(analysis, object->origins, PROPERTY_BOUNDS, reason);
        if (object->space == SPACE_GLOBAL && !object->may_be_written && !object->is_shared_with_others)
            widen_input(object, (ByteRange){0, object->size});
        else
            doubt_all(analysis, object->origins, reason);
    }
    FOR_EACH_INST (inst, analysis->slice->function)
        if (inst_is(inst, ACCESS) && facts_of(analysis->slice, inst)->is_flag)
            doubt_all(analysis, access_origins(inst), reason);
    analysis->is_brief = false;
    analysis->has_lost_order = true;
    return true;
}

void reconsider_buffers(Analysis *analysis) {
    FOR_EACH (object, analysis->objects) {
        if (object->space != SPACE_GLOBAL || !is_doubted(analysis, object, PROPERTY_RACES)) continue;
        if (analysis->slice->waits || !knows_every_object(analysis)) return;
        Analysis alone = {.kernel = analysis->kernel, .slice = analysis->slice, .launch = analysis->launch};
        find_objects(&alone);
        doubt_all(&alone, ~object->origins, (Reason){0});
        if (!is_doubted(&alone, object, PROPERTY_RACES) && analyse_affine(&alone, true)) {
            TrackedObject *judged = &alone.objects.items[object - analysis->objects.items], doubted = *object;
            *object = *judged;
            *judged = doubted;
            for (Property property = 0; property < PROPERTY_COUNT; property++)
                analysis->doubts.of[property] &= ~object->origins;
        }
        free_objects(&alone);
    }
}
