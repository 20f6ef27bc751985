/* The part of model.h that loads a built library and calls it. */
#include "support/model.h"

#include "milrt_pool.h"
#include "system/process.h"

#include <dlfcn.h>
#include <string.h>

enum {
    GUARD_BYTES = 128,
    /* As fp16 or fp32 this is NaN. */
    DIRT = 0xFF,
    GUARD = 0xA5,
};

static const Dtype dtypes[] = {
    [MILRT_F32] = DTYPE_FP32,   [MILRT_F16] = DTYPE_FP16, [MILRT_I32] = DTYPE_INT32,
    [MILRT_I16] = DTYPE_INT16,  [MILRT_I8] = DTYPE_INT8,  [MILRT_U32] = DTYPE_UINT32,
    [MILRT_U16] = DTYPE_UINT16, [MILRT_U8] = DTYPE_UINT8, [MILRT_BOOL] = DTYPE_BOOL,
};

/* Zeroed and aligned. */
static void *guarded(size_t bytes)
{
    uint8_t *start = allocate(1, bytes + (size_t)3 * GUARD_BYTES);
    start += GUARD_BYTES - (uintptr_t)start % GUARD_BYTES;
    memset(start, GUARD, GUARD_BYTES);
    memset(start + GUARD_BYTES + bytes, GUARD, GUARD_BYTES);
    return start + GUARD_BYTES;
}

static void check_guards(const void *buffer, size_t bytes, const char *name)
{
    const uint8_t *before = (const uint8_t *)buffer - GUARD_BYTES;
    const uint8_t *after = (const uint8_t *)buffer + bytes;
    for (int i = 0; i < GUARD_BYTES; i++) {
        if (before[i] != GUARD || after[i] != GUARD) {
            FAIL("the call wrote outside '%s'", name);
        }
    }
}

static size_t elements_in(const int32_t *shape, int rank)
{
    size_t count = 1;
    for (int axis = 0; axis < rank; axis++) {
        count *= (size_t)shape[axis];
    }
    return count;
}

static size_t room_for(const milrt_tensor *tensor)
{
    return (size_t)dtype_bytes(dtypes[tensor->type],
                               (int64_t)elements_in(tensor->upper, tensor->rank));
}

static void choose(TestModel *model, const milrt_function *function)
{
    model->function = function;
    model->arguments = NEW_ARRAY(milrt_argument, function->tensor_count);
    for (int i = 0; i < function->tensor_count; i++) {
        const milrt_tensor *tensor = &function->tensors[i];
        milrt_argument *argument = &model->arguments[i];
        const bool has_usual = tensor->flexible && tensor->role == MILRT_INPUT;
        memcpy(argument->shape, has_usual ? tensor->usual : tensor->upper, sizeof argument->shape);
        if (tensor->role == MILRT_STATE) {
            if (!table_get(&model->states, tensor->name)) {
                table_set(&model->states, tensor->name, guarded(room_for(tensor)));
            }
            argument->data = table_get(&model->states, tensor->name);
        } else if (!tensor->optional) {
            argument->data = guarded(room_for(tensor));
        }
    }
}

void test_model_choose(TestModel *model, const char *function)
{
    for (int i = 0; i < model->model->function_count; i++) {
        if (string_equal(model->model->functions[i].name, function)) {
            choose(model, &model->model->functions[i]);
            return;
        }
    }
    FAIL("the model has no function '%s'", function);
}

TestModel *test_model_load(const char *path, const char *options)
{
    static int libraries;
    const char *library_path = string_format("./built/%d.so", ++libraries);
    StringList words = {0};
    words_add(&words, build_path("milc"));
    words_split(&words,
                string_format("build --shared --name subject -o %s %s", library_path, options));
    words_add(&words, path);
    words_add(&words, NULL);
    (void)run_successfully(__FILE__, __LINE__, words.items);

    void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        FAIL("%s", dlerror());
    }
    TestModel *model = NEW(TestModel);
    model->model = dlsym(library, "subject_model");
    model->context.weights = dlsym(library, "subject_weights");
    CHECK(model->model);
    choose(model, &model->model->functions[model->model->default_function]);
    return model;
}

TestModel *test_model_build(const char *mil, const char *options)
{
    write_file("model.mil", mil);
    return test_model_load("model.mil", options);
}

static int position_of(const TestModel *model, const char *name)
{
    /* An output may have the name of an input, and is then the one meant. */
    for (int i = model->function->tensor_count - 1; i >= 0; i--) {
        if (string_equal(model->function->tensors[i].name, name)) {
            return i;
        }
    }
    FAIL("the model has no tensor '%s'", name);
}

void test_model_reshape(TestModel *model, const char *name, const int32_t *shape)
{
    const int i = position_of(model, name);
    memcpy(model->arguments[i].shape, shape,
           (size_t)model->function->tensors[i].rank * sizeof *shape);
}

const int32_t *test_model_shape(const TestModel *model, const char *name)
{
    return model->arguments[position_of(model, name)].shape;
}

size_t test_model_count(const TestModel *model, const char *name)
{
    const int i = position_of(model, name);
    return elements_in(model->arguments[i].shape, model->function->tensors[i].rank);
}

static void convert(void *to, Dtype to_type, const void *from, Dtype from_type, size_t count)
{
    for (int64_t i = 0; i < (int64_t)count; i++) {
        element_set_number(to_type, to, i, element_number(from_type, from, i));
    }
}

static void set_from(TestModel *model, const char *name, const void *values, Dtype dtype)
{
    const int i = position_of(model, name);
    const milrt_tensor *tensor = &model->function->tensors[i];
    const size_t count = test_model_count(model, name);
    CHECK(count <= elements_in(tensor->upper, tensor->rank));
    if (!model->arguments[i].data) {
        model->arguments[i].data = guarded(room_for(tensor));
    }
    convert(model->arguments[i].data, dtypes[tensor->type], values, dtype, count);
}

void test_model_set(TestModel *model, const char *name, const float *values)
{
    set_from(model, name, values, DTYPE_FP32);
}

void test_model_set_integers(TestModel *model, const char *name, const int32_t *values)
{
    set_from(model, name, values, DTYPE_INT32);
}

void test_model_set_list(TestModel *model, const char *name, const double *values, size_t count)
{
    if (count != test_model_count(model, name)) {
        FAIL("'%s' takes %zu values, not %zu", name, test_model_count(model, name), count);
    }
    set_from(model, name, values, DTYPE_FP64);
}

static const void *get_as(const TestModel *model, const char *name, Dtype dtype)
{
    const int i = position_of(model, name);
    const size_t count = test_model_count(model, name);
    void *values = allocate(count, sizeof(double));
    convert(values, dtype, model->arguments[i].data, dtypes[model->function->tensors[i].type],
            count);
    return values;
}

const float *test_model_get(const TestModel *model, const char *name)
{
    return get_as(model, name, DTYPE_FP32);
}

void check_output(const char *file, int line, const TestModel *model, const char *name,
                  double tolerance, const double *want, size_t count)
{
    check_integer(file, line, string_format("the element count of %s", name),
                  (int64_t)test_model_count(model, name), (int64_t)count);
    const double *got = get_as(model, name, DTYPE_FP64);
    for (size_t i = 0; i < count; i++) {
        check_near(file, line, string_format("%s[%zu]", name, i), got[i], want[i], tolerance);
    }
}

milrt_status test_model_try(TestModel *model)
{
    const milrt_function *function = model->function;
    milrt_context context = model->context;
    const size_t further_threads = context.threads > 1 ? (size_t)context.threads - 1 : 0;
    context.arena_bytes = function->arena_bytes + further_threads * function->thread_bytes;
    context.arena = memset(guarded(context.arena_bytes), DIRT, context.arena_bytes);
    if (further_threads > 0) {
        context.pool = milrt_pool_create(context.threads);
        context.parallel_for = milrt_pool_parallel_for;
    }
    for (int i = 0; i < function->tensor_count; i++) {
        if (function->tensors[i].role == MILRT_OUTPUT) {
            memset(model->arguments[i].data, DIRT, room_for(&function->tensors[i]));
        }
    }
    const milrt_status status = function->call(&context, model->arguments);
    milrt_pool_destroy(context.pool);
    check_guards(context.arena, context.arena_bytes, "the arena");
    for (int i = 0; i < function->tensor_count; i++) {
        const milrt_tensor *tensor = &function->tensors[i];
        if (model->arguments[i].data) {
            check_guards(model->arguments[i].data, room_for(tensor), tensor->name);
        }
    }
    return status;
}

void test_model_call(TestModel *model)
{
    const milrt_status status = test_model_try(model);
    if (status != MILRT_OK) {
        FAIL("the call failed: %s", milrt_status_string(status));
    }
}
