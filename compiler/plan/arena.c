/* Packing buffers into the arena. Each is put in the lowest gap that those live beside it leave.
 * The order decides how well that does, so if taking the largest first misses the lower bound,
 * the buffers that stick out are moved forward and it is tried again. */
#include "plan/plan.h"

#include "base/integer.h"

#include <stdlib.h>

enum {
    /* Retrying stops after this many comparisons, to keep compiling quick. */
    EFFORT = 2000000,
    MAX_ROUNDS = 200,
    /* A plan within 1/64 of the bound is kept, so that small changes seldom reshuffle it. */
    TOLERATED_PART = 64,
    /* Beyond this many live buffers the longest-lived are set apart, to keep the work linear. */
    MAX_LIVE = 256,
};

/* A buffer, with those that overwrite it in place. */
typedef struct Slot {
    int index;
    int first_step;
    int last_step;
    int64_t bytes;
    int64_t offset; /* -1 until it is placed */
    double priority;
    bool apart; /* it shares its memory with no other */
    LIST(struct Slot *) neighbours;
} Slot;

typedef LIST(Slot *) SlotList;

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_first_step(const void *left, const void *right)
{
    const Buffer *a = *(Buffer *const *)left;
    const Buffer *b = *(Buffer *const *)right;
    return a->first_step != b->first_step ? compare(a->first_step, b->first_step)
                                          : compare(a->id, b->id);
}

static int by_priority(const void *left, const void *right)
{
    const Slot *a = *(Slot *const *)left;
    const Slot *b = *(Slot *const *)right;
    if (a->priority != b->priority) {
        return a->priority > b->priority ? -1 : 1;
    }
    return compare(a->index, b->index);
}

static int by_offset(const void *left, const void *right)
{
    return compare((*(Slot *const *)left)->offset, (*(Slot *const *)right)->offset);
}

/* The slots come in the order of their first steps. `slot_of` is indexed by buffer id. */
static SlotList make_slots(const Procedure *procedure, int64_t alignment, Slot **slot_of)
{
    const size_t count = (size_t)procedure->buffers.count;
    Buffer **buffers = duplicate(procedure->buffers.items, count * sizeof(Buffer *));
    qsort(buffers, count, sizeof(Buffer *), by_first_step);
    SlotList slots = {0};
    for (size_t i = 0; i < count; i++) {
        const Buffer *buffer = buffers[i];
        if (buffer->kind != BUFFER_ARENA || buffer->first_step < 0) {
            continue;
        }
        Slot *slot = buffer->reuses ? slot_of[buffer->reuses->id] : NEW(Slot);
        if (!buffer->reuses) {
            slot->index = slots.count;
            slot->first_step = buffer->first_step;
            slot->bytes = round_up(buffer->bytes, alignment);
            slot->priority = (double)slot->bytes;
            LIST_PUSH(slots, slot);
        }
        slot->last_step = buffer->last_step;
        slot_of[buffer->id] = slot;
    }
    return slots;
}

static int64_t most_bytes_live(const SlotList *slots, int steps)
{
    int64_t *changes = NEW_ARRAY(int64_t, steps + 1);
    for (int i = 0; i < slots->count; i++) {
        changes[slots->items[i]->first_step] += slots->items[i]->bytes;
        changes[slots->items[i]->last_step + 1] -= slots->items[i]->bytes;
    }
    int64_t bytes = 0;
    int64_t peak = 0;
    for (int step = 0; step < steps; step++) {
        bytes += changes[step];
        peak = bytes > peak ? bytes : peak;
    }
    return peak;
}

static void set_longest_apart(SlotList *live)
{
    int longest = 0;
    for (int i = 1; i < live->count; i++) {
        longest = live->items[i]->last_step > live->items[longest]->last_step ? i : longest;
    }
    live->items[longest]->apart = true;
    live->items[longest] = live->items[--live->count];
}

/* Links the slots that are live together. An empty one is in nobody's way. */
static void find_neighbours(const SlotList *slots)
{
    SlotList live = {0};
    for (int i = 0; i < slots->count; i++) {
        Slot *slot = slots->items[i];
        if (slot->bytes == 0) {
            continue;
        }
        int kept = 0;
        for (int j = 0; j < live.count; j++) {
            Slot *other = live.items[j];
            if (other->last_step >= slot->first_step) {
                live.items[kept++] = other;
                LIST_PUSH(slot->neighbours, other);
                LIST_PUSH(other->neighbours, slot);
            }
        }
        live.count = kept;
        LIST_PUSH(live, slot);
        if (live.count > MAX_LIVE) {
            set_longest_apart(&live);
        }
    }
}

static int64_t lowest_gap(Slot *slot)
{
    if (slot->neighbours.count > 1) {
        qsort(slot->neighbours.items, (size_t)slot->neighbours.count, sizeof(Slot *), by_offset);
    }
    int64_t offset = 0;
    for (int i = 0; i < slot->neighbours.count; i++) {
        const Slot *other = slot->neighbours.items[i];
        if (other->offset >= offset + slot->bytes) {
            break;
        }
        if (other->offset >= 0 && other->offset + other->bytes > offset) {
            offset = other->offset + other->bytes;
        }
    }
    return offset;
}

static int64_t place_all(const SlotList *slots, int64_t *effort)
{
    qsort(slots->items, (size_t)slots->count, sizeof(Slot *), by_priority);
    for (int i = 0; i < slots->count; i++) {
        slots->items[i]->offset = -1;
    }
    int64_t end = 0;
    for (int i = 0; i < slots->count; i++) {
        Slot *slot = slots->items[i];
        if (!slot->apart) {
            slot->offset = lowest_gap(slot);
            end = slot->offset + slot->bytes > end ? slot->offset + slot->bytes : end;
        }
        *effort += 8 + 4 * (int64_t)slot->neighbours.count;
    }
    for (int i = 0; i < slots->count; i++) {
        if (slots->items[i]->apart) {
            slots->items[i]->offset = end;
            end += slots->items[i]->bytes;
        }
    }
    return end;
}

/* Leaves the best offsets found in `offsets`, by slot index, and returns the arena's size. */
static int64_t search(const SlotList *slots, int64_t lower_bound, int64_t *offsets)
{
    const int64_t good_enough = lower_bound + lower_bound / TOLERATED_PART;
    int64_t best = INT64_MAX;
    int64_t effort = 0;
    for (int round = 0; best > good_enough && round < MAX_ROUNDS && effort < EFFORT; round++) {
        const int64_t end = place_all(slots, &effort);
        for (int i = 0; i < slots->count; i++) {
            Slot *slot = slots->items[i];
            offsets[slot->index] = end < best ? slot->offset : offsets[slot->index];
            slot->priority *= slot->offset + slot->bytes > good_enough ? 1.5 : 1;
        }
        best = end < best ? end : best;
    }
    return best;
}

void plan_arena(Procedure *procedure, const Target *target)
{
    const int64_t alignment = target_alignment(target);
    Slot **slot_of = NEW_ARRAY(Slot *, procedure->buffers.count);
    const SlotList slots = make_slots(procedure, alignment, slot_of);
    int64_t *offsets = NEW_ARRAY(int64_t, slots.count);
    procedure->arena_lower_bound = most_bytes_live(&slots, procedure->steps.count);
    find_neighbours(&slots);
    if (slots.count > 0) {
        procedure->arena_bytes = search(&slots, procedure->arena_lower_bound, offsets);
    }
    /* So that an array of this size is valid C. */
    if (procedure->arena_bytes == 0) {
        procedure->arena_bytes = procedure->arena_lower_bound = alignment;
    }
    for (int i = 0; i < procedure->buffers.count; i++) {
        procedure->buffers.items[i]->offset = slot_of[i] ? offsets[slot_of[i]->index] : 0;
    }
    for (int i = 0; i < procedure->steps.count; i++) {
        const int64_t scratch = round_up(procedure->steps.items[i]->scratch_bytes, alignment);
        procedure->thread_bytes =
            scratch > procedure->thread_bytes ? scratch : procedure->thread_bytes;
    }
}
