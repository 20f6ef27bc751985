/* A tensor of the function that is called, with its memory: shapes, elements and descriptions. */
#ifndef MILRT_HOST_ARRAY_H
#define MILRT_HOST_ARRAY_H

#include "../milrt_model.h"
#include "message.h"

typedef struct {
    const milrt_tensor *tensor;
    void *data; /* NULL until it is allocated */
    size_t capacity;
    int32_t shape[MILRT_MAX_RANK];
} milrt_array;

typedef struct {
    const char *name; /* as NumPy spells it */
    char kind;        /* NumPy's letter: f, i, u or b */
    size_t bytes;
} milrt_type_info;

const milrt_type_info *milrt_type_of(const milrt_tensor *tensor);
bool milrt_is_image(const milrt_tensor *tensor);
const char *milrt_role_name(const milrt_tensor *tensor);

/* The shape of an input that nothing else is known about. */
const int32_t *milrt_usual_shape(const milrt_tensor *tensor);

/* Sets `nearest` to the allowed shape that is most like `shape`, and tells if they are equal. */
bool milrt_nearest_shape(const milrt_tensor *tensor, const int32_t *shape, int32_t *nearest);

/* "[1, 3]"; "float16 [1, 1..448]" or "int32 [1, 16] or [1, 32]". */
milrt_phrase milrt_shape_phrase(const int32_t *shape, int rank);
milrt_phrase milrt_tensor_phrase(const milrt_tensor *tensor);

/* Reports failure. */
bool milrt_array_allocate(milrt_array *array, const int32_t *shape, bool zeroed);
void milrt_array_free(milrt_array *array);

/* SIZE_MAX if there are more. */
size_t milrt_array_count(const milrt_array *array);

double milrt_array_get(const milrt_array *array, size_t index);

/* Returns whether the element is now exactly `value`. */
bool milrt_array_set(const milrt_array *array, size_t index, double value);

/* An unsigned integer of up to eight bytes. */
uint64_t milrt_decode_word(const unsigned char *bytes, size_t count, bool big_endian);

/* The number that a word of `bytes` bytes stands for. `kind` is NumPy's letter. */
double milrt_decode_number(uint64_t word, char kind, size_t bytes);

#endif
