/* Reads bytes as one kind of file, and aborts if the model breaks a promise of mil/model.h. */
#ifndef MILC_TESTS_FUZZ_READING_H
#define MILC_TESTS_FUZZ_READING_H

#include "read/mil_text.h"
#include "read/stage.h"

#include <assert.h>

typedef Stage *StageReader(Source *source, FileContents contents);

static inline Stage *fuzz_mil_text(Source *source, FileContents contents)
{
    Stage *stage = NEW(Stage);
    stage->functions = mil_text_parse(source, "model.mil", contents);
    return stage;
}

static inline Stage *fuzz_metadata(Source *source, FileContents contents)
{
    (void)source;
    Stage *stage = NEW(Stage);
    stage->description = metadata_parse("metadata.json", contents);
    return stage;
}

static inline Stage *fuzz_mlmodel(Source *source, FileContents contents)
{
    return mlmodel_parse(source, "model.mlmodel", contents);
}

static inline Stage *fuzz_coremldata(Source *source, FileContents contents)
{
    return coremldata_parse(source, "coremldata.bin", contents, 0).stage;
}

static inline void fuzz_check_value(const MilValue *value)
{
    const MilType *type = value->type;
    if (type->kind == MIL_TENSOR) {
        const int64_t count = mil_type_elements(type);
        assert(count >= 0 && count <= MIL_MAX_ELEMENTS);
        assert(type->dtype == DTYPE_STRING ? !!value->strings : value->data || value->blob_file);
        if (value->data && count > 0) {
            (void)element_number(type->dtype, value->data, count - 1);
        }
    }
    for (int i = 0; i < value->items.count; i++) {
        fuzz_check_value(value->items.items[i]);
    }
}

static inline void fuzz_define(const MilVariableList *variables, const MilVariable **defined)
{
    for (int i = 0; i < variables->count; i++) {
        assert(!defined[variables->items[i]->index]);
        defined[variables->items[i]->index] = variables->items[i];
    }
}

static inline void fuzz_check_arguments(const MilArgumentList *arguments,
                                        const MilVariable **defined)
{
    for (int i = 0; i < arguments->count; i++) {
        for (int b = 0; b < arguments->items[i].bindings.count; b++) {
            const MilBinding *binding = &arguments->items[i].bindings.items[b];
            if (binding->variable) {
                assert(defined[binding->variable->index] == binding->variable);
            } else {
                fuzz_check_value(binding->value);
            }
        }
    }
}

static inline void fuzz_check_block(const MilBlock *block, const MilVariable **defined)
{
    fuzz_define(&block->inputs, defined);
    for (int i = 0; i < block->ops.count; i++) {
        const MilOp *op = block->ops.items[i];
        fuzz_check_arguments(&op->arguments, defined);
        fuzz_check_arguments(&op->attributes, defined);
        for (int b = 0; b < op->blocks.count; b++) {
            fuzz_check_block(op->blocks.items[b], defined);
        }
        fuzz_define(&op->outputs, defined);
    }
    for (int i = 0; i < block->outputs.count; i++) {
        assert(defined[block->outputs.items[i]->index] == block->outputs.items[i]);
    }
}

static inline void fuzz_check_function(const ModelFunction *function)
{
    for (int i = 0; i < function->inputs.count; i++) {
        const Feature *input = &function->inputs.items[i];
        for (int axis = 0; axis < input->type->rank; axis++) {
            const int64_t usual = input->usual.dims[axis];
            const int64_t upper = input->upper.dims[axis];
            assert(0 <= input->lower.dims[axis] && input->lower.dims[axis] <= usual);
            assert(upper == FEATURE_UNBOUNDED || usual <= upper);
        }
    }
    const MilFunction *program = function->program;
    if (program) {
        fuzz_check_block(&program->body, NEW_ARRAY(const MilVariable *, program->variable_count));
    }
}

typedef struct {
    StageReader *reader;
    FileContents contents;
} FuzzCase;

static inline void fuzz_run_case(void *context)
{
    const FuzzCase *fuzzed = context;
    Source source = {.model = NEW(Model)};
    Model *model = source.model;
    model_from_stage(model, fuzzed->reader(&source, fuzzed->contents));
    assert(model->default_function < model->functions.count);
    for (int i = 0; i < model->functions.count; i++) {
        fuzz_check_function(&model->functions.items[i]);
    }
}

/* The report, or NULL if the bytes were a model. */
static inline const char *fuzz_read(StageReader *reader, FileContents contents)
{
    FuzzCase fuzzed = {reader, contents};
    return attempt(fuzz_run_case, &fuzzed);
}

/* What a libFuzzer entry point does. */
static inline int fuzz_one_input(StageReader *reader, const uint8_t *data, size_t size)
{
    (void)fuzz_read(reader, (FileContents){(const char *)data, size});
    memory_release();
    return 0;
}

#endif
