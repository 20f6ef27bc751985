/* The file formats of inputs, outputs and state. */
#ifndef MILRT_HOST_FORMATS_H
#define MILRT_HOST_FORMATS_H

#include "array.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    const char *path; /* for messages */
    bool fit;         /* whether an image may be resized, and audio padded or cut */
} milrt_source;

/* Each allocates and fills `array` for its tensor, or reports why the file does not suit it.
 * The first tells the formats apart by content. */
bool milrt_read_any(const milrt_source *source, milrt_array *array);
bool milrt_read_npy(const milrt_source *source, milrt_array *array);
bool milrt_read_image(const milrt_source *source, milrt_array *array);
bool milrt_read_wave(const milrt_source *source, milrt_array *array);

/* These report what is wrong with the file, and return false. */
bool milrt_refuse_format(const milrt_source *source);
bool milrt_refuse_truncated(const milrt_source *source);

/* The caller checks the stream for errors. */
void milrt_write_npy(FILE *stream, const milrt_array *array);
void milrt_write_npy_label(FILE *stream, const char *label, bool is_integer);
void milrt_write_image(FILE *stream, const milrt_array *array);

#endif
