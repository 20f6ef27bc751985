#include "fixtures.h"

#include "base/file.h"
#include "read/blob.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void fixture_add_integer(Text *bytes, Dtype dtype, int64_t value)
{
    char packed[8] = {0};
    element_set_integer(dtype, packed, 0, value);
    text_add_bytes(bytes, packed, (size_t)dtype_bytes(dtype, 1));
}

static void add_varint(Text *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        fixture_add_integer(bytes, DTYPE_UINT8, (int64_t)(0x80 | (value & 0x7F)));
    }
    fixture_add_integer(bytes, DTYPE_UINT8, (int64_t)value);
}

static Text encode_fields(char **next);

static Text encode_counted(char opener, char **next)
{
    Text bytes = {0};
    if (opener == '{') {
        bytes = encode_fields(next);
    }
    for (; opener == '\'' && **next != '\''; (*next)++) {
        text_add_bytes(&bytes, *next, 1);
    }
    while (opener == '[' && **next != ']') {
        add_varint(&bytes, (uint64_t)strtoll(*next, next, 10));
    }
    for (; opener == '<' && **next != '>'; *next += 2) {
        fixture_add_integer(&bytes, DTYPE_UINT8, strtol(string_copy(*next, 2), NULL, 16));
    }
    (*next)++;
    return bytes;
}

static Text encode_fields(char **next)
{
    Text bytes = {0};
    for (*next += strspn(*next, " "); **next && **next != '}'; *next += strspn(*next, " ")) {
        const uint64_t key = strtoull(*next, next, 10) << 3;
        const char mark = *(*next)++;
        if (mark == ':') {
            add_varint(&bytes, key);
            add_varint(&bytes, (uint64_t)strtoll(*next, next, 10));
        } else if (mark == 'f' || mark == 'd') {
            char packed[8] = {0};
            element_set_number(mark == 'f' ? DTYPE_FP32 : DTYPE_FP64, packed, 0,
                               strtod(*next, next));
            add_varint(&bytes, key | (mark == 'f' ? 5 : 1));
            text_add_bytes(&bytes, packed, mark == 'f' ? 4 : 8);
        } else {
            const Text contents = encode_counted(mark, next);
            add_varint(&bytes, key | 2);
            add_varint(&bytes, contents.length);
            text_add_bytes(&bytes, contents.bytes, contents.length);
        }
    }
    return bytes;
}

Text fixture_protobuf(const char *notation)
{
    char *next = (char *)notation;
    const Text bytes = encode_fields(&next);
    CHECK_STRING(next, "");
    return bytes;
}

static void make_folder(const char *path)
{
    if (!path_exists(path)) {
        make_folder(path_folder(path));
        CHECK(mkdir(path, 0700) == 0);
    }
}

void fixture_write_bytes(const char *path, Text bytes)
{
    make_folder(path_folder(path));
    /* A new file, as the old one may still be mapped. */
    (void)remove(path);
    FILE *file = fopen(path, "wb");
    CHECK(file);
    CHECK(fwrite(text_string(&bytes), 1, bytes.length, file) == bytes.length);
    CHECK(fclose(file) == 0);
}

void fixture_write(const char *path, const char *text)
{
    fixture_write_bytes(path, (Text){(char *)text, strlen(text), 0});
}

void fixture_write_package(const char *folder, const char *notation)
{
    fixture_write(path_join(folder, "Manifest.json"),
                  "{\"itemInfoEntries\": {\"W\": {\"path\": \"org\\/weights\"},"
                  "\"R\": {\"path\": \"org\\/net.mlmodel\"}}, \"rootModelIdentifier\": \"R\"}");
    fixture_write_bytes(path_join(folder, "Data/org/net.mlmodel"), fixture_protobuf(notation));
}

static void add_zeros(Text *bytes, size_t count)
{
    text_add_bytes(bytes, allocate(count, 1), count);
}

Text fixture_coremldata(int kind, const char *notation)
{
    const Text message = fixture_protobuf(notation);
    Text bytes = {0};
    fixture_add_integer(&bytes, DTYPE_UINT32, kind);
    add_zeros(&bytes, 24);
    fixture_add_integer(&bytes, DTYPE_UINT64, 7);
    text_add(&bytes, "generic");
    add_zeros(&bytes, 32);
    if (kind != 610) {
        fixture_add_integer(&bytes, DTYPE_UINT64, (int64_t)message.length);
    }
    text_add_bytes(&bytes, message.bytes, message.length);
    return bytes;
}

Text fixture_weights(int type_code, const void *data, size_t count)
{
    Text bytes = {0};
    fixture_add_integer(&bytes, DTYPE_UINT32, 1);
    fixture_add_integer(&bytes, DTYPE_UINT32, 2);
    add_zeros(&bytes, 56);
    fixture_add_integer(&bytes, DTYPE_UINT32, 0xDEADBEEF);
    fixture_add_integer(&bytes, DTYPE_UINT32, type_code);
    fixture_add_integer(&bytes, DTYPE_UINT64, (int64_t)count);
    fixture_add_integer(&bytes, DTYPE_UINT64, 128);
    text_add(&bytes, "older files have garbage in these bytes.");
    text_add_bytes(&bytes, data, count);
    return bytes;
}

const char *fixture_main(const char *inputs, const char *body, const char *outputs)
{
    return string_format("program(1.3) { func main<ios18>%s {\n%s\n} -> (%s); }", inputs, body,
                         outputs);
}

const Model *fixture_read_text(const char *text)
{
    return read_model_text("model.mil", text, strlen(text));
}

static void read_path(void *path)
{
    (void)read_model(path);
}

static void read_text(void *text)
{
    (void)fixture_read_text(text);
}

const char *fixture_refusal(const char *path)
{
    return attempt(read_path, (void *)path);
}

const char *fixture_text_refusal(const char *text)
{
    return attempt(read_text, (void *)text);
}

const char *fixture_value(const MilValue *value)
{
    StringList parts = {0};
    for (int i = 0; i < value->items.count; i++) {
        LIST_PUSH(parts, fixture_value(value->items.items[i]));
    }
    for (int i = 0; value->type->kind == MIL_TENSOR && i < mil_type_elements(value->type); i++) {
        if (value->strings) {
            LIST_PUSH(parts, value->strings[i]);
        } else {
            const double number = element_number(value->type->dtype, mil_value_data(value), i);
            LIST_PUSH(parts, string_format("%.10g", number));
        }
    }
    return string_format("%s(%s)", mil_type_string(value->type), string_join(&parts, " "));
}

static const char *variable_string(const MilVariable *variable)
{
    return string_format("%s#%d", variable->name, variable->index);
}

static const char *variables_string(const MilVariableList *variables)
{
    StringList names = {0};
    for (int i = 0; i < variables->count; i++) {
        LIST_PUSH(names, variable_string(variables->items[i]));
    }
    return string_join(&names, " ");
}

static void add_arguments(Text *text, const MilArgumentList *arguments)
{
    for (int i = 0; i < arguments->count; i++) {
        const MilArgument *argument = &arguments->items[i];
        text_format(text, " %s=", argument->name);
        for (int b = 0; b < argument->bindings.count; b++) {
            const MilBinding *binding = &argument->bindings.items[b];
            text_format(text, "%s%s", b > 0 ? "," : "",
                        binding->value ? fixture_value(binding->value)
                                       : variable_string(binding->variable));
        }
    }
}

static void add_block(Text *text, const MilBlock *block)
{
    text_format(text, "(%s)\n", variables_string(&block->inputs));
    for (int i = 0; i < block->ops.count; i++) {
        const MilOp *op = block->ops.items[i];
        text_format(text, "%s = %s", variables_string(&op->outputs), op->kind);
        add_arguments(text, &op->arguments);
        add_arguments(text, &op->attributes);
        text_add(text, "\n");
        for (int b = 0; b < op->blocks.count; b++) {
            add_block(text, op->blocks.items[b]);
        }
        for (int r = 0; r < op->outputs.count; r++) {
            CHECK(op->outputs.items[r]->producer == op);
        }
    }
    text_format(text, "-> %s\n", variables_string(&block->outputs));
}

const char *fixture_graph(const ModelFunction *function)
{
    Text text = {0};
    add_block(&text, &function->program->body);
    return text_string(&text);
}

static void add_shapes(Text *text, const Feature *input)
{
    const int rank = input->type->rank;
    text_format(text, " %s in %s..%s", mil_dims_string(input->usual.dims, rank),
                mil_dims_string(input->lower.dims, rank), mil_dims_string(input->upper.dims, rank));
    for (int i = 0; i < input->enumerated.count; i++) {
        text_format(text, "|%s", mil_dims_string(input->enumerated.items[i].dims, rank));
    }
}

static void add_features(Text *text, const char *role, const FeatureList *features)
{
    static const char *const kinds[] = {"",       " grey",          " rgb",   " bgr",
                                        " label", " probabilities", " boxes", " scores"};
    for (int i = 0; i < features->count; i++) {
        const Feature *feature = &features->items[i];
        text_format(text, "%s %s %s%s", role, feature->name, mil_type_string(feature->type),
                    kinds[feature->kind]);
        if (string_equal(role, "in") && mil_type_elements(feature->type) == MIL_UNKNOWN) {
            add_shapes(text, feature);
        }
        text_add(text, feature->optional ? string_format(" = %g\n", feature->default_value) : "\n");
    }
}

const char *fixture_interface(const ModelFunction *function)
{
    Text text = {0};
    add_features(&text, "in", &function->inputs);
    add_features(&text, "out", &function->outputs);
    add_features(&text, "state", &function->states);
    return text_string(&text);
}
