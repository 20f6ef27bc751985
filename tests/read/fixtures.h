/* Small models for the readers' tests, and ways to look at what was read. */
#ifndef MILC_TESTS_READ_FIXTURES_H
#define MILC_TESTS_READ_FIXTURES_H

#include "read/read.h"
#include "support/test.h"

/* Protobuf from a notation: 1:9 is a varint, 1'x' a string, 1{...} a message, 1f0.5 a float,
 * 1d0.5 a double, 1[3 4] packed varints and 1<00ff> bytes. */
Text fixture_protobuf(const char *notation);

/* Pieces of that notation. */
#define PB_DIM(size) "3{1{1:" #size "}}"
#define PB_ANY_DIM "3{2{}}"
#define PB_TENSOR(code, dims) "1{1:" #code " " dims "}"
#define PB_FP32(dims) PB_TENSOR(11, dims)
#define PB_STRING(text) "2{" PB_TENSOR(2, "") "} 3{1{4{1'" text "'}}}"
#define PB_VARIABLE(name, type) "{1'" name "' 2{" type "}}"
#define PB_USE(argument, name) "2{1'" argument "' 2{1{1'" name "'}}}"
#define PB_OP(kind, output, type, rest) "3{1'" kind "' 3" PB_VARIABLE(output, type) rest "}"
#define PB_FUNCTION(name, inputs, block) \
    "2{1'" name "' 2{" inputs " 2'CoreML7' 3{1'CoreML7' 2{" block "}}}}"
#define PB_ARRAY(name, rest) "{1'" name "' 3{5{2:65568 " rest "}}}"

/* Whole Model messages: one with loops, flexible inputs and two functions; a classifier; and a
 * detector followed by non-maximum suppression. */
extern const char fixture_flexible_model[];
extern const char fixture_classifier_model[];
extern const char fixture_detector_model[];
extern const char fixture_detector_description[];
extern const char fixture_suppression_model[];

/* MIL text that uses the whole grammar, and metadata with every kind of feature. */
extern const char fixture_program[];
extern const char fixture_metadata[];

/* These make any folders that `path` needs. */
void fixture_write(const char *path, const char *text);
void fixture_write_bytes(const char *path, Text bytes);
void fixture_write_package(const char *folder, const char *notation);

/* `notation` is a description, or for a suppression a whole model. */
Text fixture_coremldata(int kind, const char *notation);
void fixture_add_integer(Text *bytes, Dtype dtype, int64_t value);

/* A weight file with one blob, at offset 64. */
Text fixture_weights(int type_code, const void *data, size_t count);

/* `inputs` and `body` go into a program with one function, `main`, whose body starts on line 2. */
const char *fixture_main(const char *inputs, const char *body, const char *outputs);
const Model *fixture_read_text(const char *text);

/* The report, or NULL if the model was read. */
const char *fixture_refusal(const char *path);
const char *fixture_text_refusal(const char *text);

/* One line for each op, and one for each feature. */
const char *fixture_graph(const ModelFunction *function);
const char *fixture_interface(const ModelFunction *function);
const char *fixture_value(const MilValue *value);

#endif
