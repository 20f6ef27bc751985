#include "report/budget.h"

#include "report/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED = 5,
};

typedef struct {
    const char *what;
    int64_t bytes;
} Contributor;

typedef struct {
    int64_t bytes;
    const char *made_of;
    LIST(Contributor) contributors;
} Demand;

static void add_contributor(Demand *demand, int64_t bytes, const char *what)
{
    const Contributor contributor = {what, bytes};
    LIST_PUSH(demand->contributors, contributor);
}

/* One that overwrites another in place adds nothing at the step where both are live. */
static int first_step_of_own(const Buffer *buffer)
{
    return buffer->reuses ? buffer->reuses->last_step + 1 : buffer->first_step;
}

static bool takes_arena(const Buffer *buffer)
{
    return buffer->kind == BUFFER_ARENA && buffer->first_step >= 0 &&
           first_step_of_own(buffer) <= buffer->last_step;
}

static int fullest_step(const Procedure *procedure)
{
    int64_t *changes = NEW_ARRAY(int64_t, procedure->steps.count + 2);
    for (int i = 0; i < procedure->buffers.count; i++) {
        const Buffer *buffer = procedure->buffers.items[i];
        if (takes_arena(buffer)) {
            changes[first_step_of_own(buffer)] += buffer->bytes;
            changes[buffer->last_step + 1] -= buffer->bytes;
        }
    }
    int fullest = 0;
    for (int step = 1; step < procedure->steps.count; step++) {
        changes[step] += changes[step - 1];
        fullest = changes[step] > changes[fullest] ? step : fullest;
    }
    return fullest;
}

static void add_arena(Demand *demand, const Procedure *procedure)
{
    const int step = fullest_step(procedure);
    for (int i = 0; i < procedure->buffers.count; i++) {
        const Buffer *buffer = procedure->buffers.items[i];
        if (takes_arena(buffer) && first_step_of_own(buffer) <= step && step <= buffer->last_step) {
            add_contributor(demand, buffer->bytes,
                            string_format("buffer '%s', at the fullest step of '%s'", buffer->name,
                                          procedure->graph->function->name));
        }
    }
}

/* States of equal name and type are one, whichever function or model has them. */
static void add_states(Demand *demand, const Graph *graph, Table *seen)
{
    for (int i = 0; i < graph->states.count; i++) {
        const Node *state = graph->states.items[i];
        const char *what = string_format("state '%s', %s", graph->function->states.items[i].name,
                                         node_type_string(state));
        if (!table_get(seen, what)) {
            table_set(seen, what, what);
            add_contributor(
                demand, dtype_bytes(state->dtype, size_upper(shape_elements(&state->shape))), what);
        }
    }
}

static Demand ram_demand(const Compilation *const *models, int count)
{
    Demand demand = {0};
    Table states = {0};
    const Procedure *largest = models[0]->procedures.items[0];
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < models[i]->procedures.count; j++) {
            const Procedure *procedure = models[i]->procedures.items[j];
            largest = procedure->arena_bytes > largest->arena_bytes ? procedure : largest;
            add_states(&demand, procedure->graph, &states);
        }
        demand.bytes += models[i]->state_bytes;
    }
    add_arena(&demand, largest);
    demand.made_of = string_format("RAM (%s of arena, %s of state)",
                                   bytes_string(largest->arena_bytes), bytes_string(demand.bytes));
    demand.bytes += largest->arena_bytes;
    return demand;
}

static Demand flash_demand(const Compilation *const *models, int count)
{
    Demand demand = {.made_of = "flash for weights"};
    for (int i = 0; i < count; i++) {
        const WeightStore *store = models[i]->weights;
        demand.bytes += store->bytes;
        for (int j = 0; j < store->items.count; j++) {
            const WeightItem *item = store->items.items[j];
            add_contributor(&demand, item->bytes,
                            string_format("weight '%s', %s", item->name, item->format));
        }
    }
    return demand;
}

static int largest_first(const void *a, const void *b)
{
    const Contributor *first = a;
    const Contributor *second = b;
    if (first->bytes != second->bytes) {
        return first->bytes > second->bytes ? -1 : 1;
    }
    return strcmp(first->what, second->what);
}

/* Returns whether there was an excess to report. */
static bool report_excess(Demand demand, const char *option, int64_t limit)
{
    if (demand.bytes <= limit) {
        return false;
    }
    report_error((Place){0}, "the plan needs %" PRId64 " bytes of %s, but %s allows %" PRId64,
                 demand.bytes, demand.made_of, option, limit);
    Contributor *contributors = demand.contributors.items;
    if (contributors) {
        qsort(contributors, (size_t)demand.contributors.count, sizeof *contributors, largest_first);
        for (int i = 0; i < demand.contributors.count && i < MOST_NAMED; i++) {
            report_note((Place){0}, "%9s for %s", bytes_string(contributors[i].bytes),
                        contributors[i].what);
        }
    }
    return true;
}

void check_budget(const Compilation *const *models, int count, int64_t max_ram, int64_t max_flash)
{
    const bool lacks_ram =
        max_ram < INT64_MAX && report_excess(ram_demand(models, count), "--max-ram", max_ram);
    const bool lacks_flash = max_flash < INT64_MAX &&
                             report_excess(flash_demand(models, count), "--max-flash", max_flash);
    if (lacks_ram || lacks_flash) {
        fail_reported();
    }
}
