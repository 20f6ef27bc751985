/* What differs between two models, and the ways of saying it. */
#ifndef MILC_COMPARE_COMPARISON_H
#define MILC_COMPARE_COMPARISON_H

#include "report/summary.h"

typedef struct {
    const char *path;
    Summary summary;
    const Compilation *compilation; /* NULL for metadata alone */
} Side;

/* `before` is NULL for what was added, and `after` for what was removed. */
typedef struct {
    const char *function; /* NULL if it concerns the whole model */
    const char *subject;
    const char *before;
    const char *after;
} Change;

typedef LIST(Change) ChangeList;

typedef struct {
    const char *function; /* NULL if it concerns the whole model */
    const char *label;
    const char *key; /* in JSON */
    bool is_bytes;
    int64_t before;
    int64_t after;
} Figure;

/* The weights that went from one format to another. */
typedef struct {
    const char *before;
    const char *after;
    int64_t bytes_before;
    int64_t bytes_after;
    StringList names;
} Reformatting;

typedef struct {
    const Side *before;
    const Side *after;
    bool has_programs; /* else only the interface was compared */
    ChangeList interface;
    LIST(Figure) figures; /* changed or not */
    ChangeList steps;
    LIST(Reformatting *) formats;
    ChangeList weights;    /* added, removed or resized */
    StringList new_values; /* weights that differ in nothing else */
    int same_values;
    StringList unchecked; /* sentences */
} Comparison;

Comparison compare_models(const Side *before, const Side *after);
bool comparison_has_changes(const Comparison *comparison);

/* Its parts (steps.c, weights.c). */
void compare_steps(Comparison *comparison, const FunctionSummary *before,
                   const FunctionSummary *after);
/* If nothing else differs: the order of the steps, the control flow, and where results go. */
void compare_courses(Comparison *comparison);
void compare_weights(Comparison *comparison);

/* Adds the change unless both texts are the same. */
void note_change(ChangeList *changes, Change change);

const char *comparison_text(const Comparison *comparison);
const char *comparison_markdown(const Comparison *comparison);
const char *comparison_json(const Comparison *comparison);

#endif
