#include "read/stage.h"

#include "read/limits.h"

Stage *new_stage(Source *source, Place place, int depth)
{
    check_nesting(place, depth);
    if (++source->stage_count > READ_MAX_STAGES) {
        fail_at(place, "the pipeline has more stages than the limit of %d", READ_MAX_STAGES);
    }
    Stage *stage = NEW(Stage);
    stage->place = place;
    return stage;
}

int stage_default_function(const Stage *stage)
{
    const Description *description = stage->description;
    const bool is_named = description && description->default_function[0];
    const char *name = is_named ? description->default_function : "main";
    for (int i = 0; i < stage->functions.count; i++) {
        if (string_equal(stage->functions.items[i]->name, name)) {
            return i;
        }
    }
    if (is_named) {
        fail_at(description->place, "the default function '%s' is not in the model", name);
    }
    return 0;
}

const StatedFunction **stage_stated_functions(const Stage *stage)
{
    const StatedFunction **stated = NEW_ARRAY(const StatedFunction *, stage->functions.count);
    Table slots = {0};
    for (int i = 0; i < stage->functions.count; i++) {
        table_set(&slots, stage->functions.items[i]->name, &stated[i]);
    }
    for (int i = 0; stage->description && i < stage->description->functions.count; i++) {
        const StatedFunction *function = &stage->description->functions.items[i];
        const StatedFunction **slot = function->name ? table_get(&slots, function->name)
                                                     : &stated[stage_default_function(stage)];
        if (!slot || *slot) {
            fail_at(function->place, "the description lists the function '%s'%s", function->name,
                    slot ? " twice" : ", which is not in the program");
        }
        *slot = function;
    }
    return stated;
}
