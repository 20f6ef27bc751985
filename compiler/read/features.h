/* A function's inputs, outputs and states: its program joined with what is stated about it. */
#ifndef MILC_READ_FEATURES_H
#define MILC_READ_FEATURES_H

#include "read/description.h"

/* `stated` is NULL if nothing describes the function. Fails where the two disagree. */
ModelFunction join_features(const Model *model, const MilFunction *program,
                            const StatedFunction *stated);

/* The type that the description alone suggests. Doubles are fp32, and flexible sizes unknown. */
MilType *stated_type(const StatedFeature *stated);

/* Fails if no value of the program's type could be what is stated. */
void check_stated_type(const StatedFeature *stated, const MilVariable *variable, bool is_output);

/* Ends the report of a difference between description and program. */
_Noreturn void fail_disagreement(void);

/* Replaces the rules and defaults of `inputs`, StatedFeatures by name, with those in the
 * function's attributes. Apple's compiler derives them from the description. */
void apply_function_attributes(const MilFunction *program, const Table *inputs);

/* Sets the usual, least, greatest and enumerated shapes of an input that has its type. */
void set_input_shapes(Feature *input, const StatedFeature *stated);

/* Puts the enumerated shapes of all inputs in one order, whichever order their file had. */
void order_enumerated_shapes(FeatureList *inputs);

#endif
