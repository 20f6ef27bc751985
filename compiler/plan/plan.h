/* The fifth stage: a place in one arena for every buffer, and a name for everything. */
#ifndef MILC_PLAN_PLAN_H
#define MILC_PLAN_PLAN_H

#include "steps/step.h"
#include "weights/store.h"

/* Gives each step its scratch and each buffer its span of steps; finds which buffers, and which
 * of the caller's tensors, can be overwritten in place. */
void plan_lifetimes(Procedure *procedure);

void plan_arena(Procedure *procedure, const Target *target);

/* Names the steps and buffers, and the weights that have no name yet. `weight_names` holds those
 * that earlier functions took. */
void plan_names(Procedure *procedure, Table *weight_names);

/* Weights that only meet empty tensors are in no step. */
void name_unread_weights(const WeightStore *store, Table *weight_names);

/* Whether a converter numbered this name, and so may number it otherwise next time. */
bool is_temporary_name(const char *name);

#endif
