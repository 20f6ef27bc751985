/* The types and constants of MIL text. Memory follows what is written, never what is declared. */
#include "read/mil_text.h"

#include "read/number.h"

#include <inttypes.h>

static const MilType *parse_type(MilParser *parser, int depth);

static Dtype dtype_of_word(const Word *word, const char *wanted)
{
    Dtype dtype = DTYPE_BOOL;
    if (!dtype_from_name(word->text, &dtype)) {
        fail_at(word->place, "expected %s, but found '%s'", wanted, word->text);
    }
    return dtype;
}

static int64_t parse_integer_of(MilParser *parser, Dtype dtype)
{
    int64_t value = 0;
    scan_literal(&parser->scanner, "an integer", &parser->word);
    if (!parse_integer(parser->word.text, dtype, &value)) {
        fail_at(parser->word.place, "expected an integer that fits %s, but found '%s'",
                dtype_name(dtype), parser->word.text);
    }
    return value;
}

static int64_t parse_size(MilParser *parser)
{
    if (scan_accept(&parser->scanner, '?')) {
        return MIL_UNKNOWN;
    }
    int64_t size = 0;
    scan_literal(&parser->scanner, "a size or '?'", &parser->word);
    if (!parse_integer(parser->word.text, DTYPE_INT32, &size) || size < 0) {
        fail_at(parser->word.place,
                "expected '?' or a size from 0 to the limit of %d, but found '%s'",
                MIL_MAX_ELEMENTS, parser->word.text);
    }
    return size;
}

static const MilType *scalar_type(MilParser *parser, Dtype dtype)
{
    if (!parser->scalar_types[dtype]) {
        parser->scalar_types[dtype] = new_scalar_type(dtype);
    }
    return parser->scalar_types[dtype];
}

static const MilType *parse_tensor_type(MilParser *parser, Place place)
{
    static const char wanted[] = "an element type such as fp16";
    Scanner *scanner = &parser->scanner;
    scan_name(scanner, wanted, &parser->word);
    MilType type = {.kind = MIL_TENSOR, .dtype = dtype_of_word(&parser->word, wanted)};
    scan_expect(scanner, ',');
    scan_expect(scanner, '[');
    while (scan_another(scanner, ']', type.rank)) {
        type_add_axis(&type, parse_size(parser), place);
    }
    scan_expect(scanner, '>');
    return type.rank == 0 ? scalar_type(parser, type.dtype) : duplicate(&type, sizeof type);
}

static const MilType *parse_holder_type(MilParser *parser, MilTypeKind kind, Place place, int depth)
{
    MilType *type = new_holder_type(kind, parse_type(parser, depth + 1), place);
    if (kind == MIL_LIST) {
        scan_expect(&parser->scanner, ',');
        type->length = parse_size(parser);
    }
    scan_expect(&parser->scanner, '>');
    return type;
}

static const MilType *parse_compound_type(MilParser *parser, MilTypeKind kind, Place place,
                                          int depth)
{
    MilType *type = NEW(MilType);
    type->kind = kind;
    while (scan_another(&parser->scanner, '>', type->members.count)) {
        LIST_PUSH(type->members, parse_type(parser, depth + 1));
    }
    if (kind == MIL_DICT && type->members.count != 2) {
        fail_at(place, "a dict has a key type and a value type, not %d types", type->members.count);
    }
    return type;
}

static const MilType *parse_type(MilParser *parser, int depth)
{
    const Word *word = &parser->word;
    scan_name(&parser->scanner, "a type", &parser->word);
    const Place place = word->place;
    check_nesting(place, depth);
    if (!scan_accept(&parser->scanner, '<')) {
        return scalar_type(parser, dtype_of_word(word, "a type"));
    }
    if (string_equal(word->text, "tensor")) {
        return parse_tensor_type(parser, place);
    }
    if (string_equal(word->text, "state")) {
        return parse_holder_type(parser, MIL_STATE, place, depth);
    }
    if (string_equal(word->text, "list")) {
        return parse_holder_type(parser, MIL_LIST, place, depth);
    }
    if (string_equal(word->text, "dict")) {
        return parse_compound_type(parser, MIL_DICT, place, depth);
    }
    if (string_equal(word->text, "tuple")) {
        return parse_compound_type(parser, MIL_TUPLE, place, depth);
    }
    fail_at(place, "expected tensor, state, list, dict or tuple, but found '%s'", word->text);
}

const MilType *mil_text_type(MilParser *parser)
{
    return parse_type(parser, 0);
}

/* A tensor as it is written. */
typedef struct {
    Dtype dtype;
    int64_t count;
    StringList strings;
    int rank;         /* the deepest nesting so far */
    int element_rank; /* the nesting of the first element */
    int64_t dims[MIL_MAX_RANK];
    bool measured[MIL_MAX_RANK];
} Written;

static void parse_number(MilParser *parser, Dtype dtype, int64_t index)
{
    static const char zeros[sizeof(uint64_t)];
    Text *packed = &parser->packed;
    text_add_bytes(packed, zeros, (size_t)dtype_bytes(dtype, index + 1) - packed->length);
    if (dtype_is_integer(dtype)) {
        element_set_integer(dtype, packed->bytes, index, parse_integer_of(parser, dtype));
        return;
    }
    const char *wanted = dtype == DTYPE_BOOL ? "true or false" : "a number";
    const char *text = parser->word.text;
    scan_literal(&parser->scanner, wanted, &parser->word);
    double number = 0;
    bool valid = false;
    if (dtype == DTYPE_BOOL) {
        number = string_equal(text, "true");
        valid = number != 0 || string_equal(text, "false");
    } else {
        valid = parse_float(text, &number);
    }
    if (!valid) {
        fail_at(parser->word.place, "expected %s, but found '%s'", wanted, text);
    }
    element_set_number(dtype, packed->bytes, index, number);
}

static void parse_elements(MilParser *parser, Written *written, int depth)
{
    Scanner *scanner = &parser->scanner;
    const Place place = scanner_place(scanner);
    const bool is_row = depth < MIL_MAX_RANK && scan_accept(scanner, '[');
    if (is_row ? written->count > 0 && depth >= written->element_rank : depth < written->rank) {
        fail_at(place, "this tensor mixes rows with single elements");
    }
    if (!is_row) {
        if (written->dtype == DTYPE_STRING) {
            LIST_PUSH(written->strings, scan_string(scanner));
        } else {
            parse_number(parser, written->dtype, written->count);
        }
        written->element_rank = depth;
        written->count++;
        return;
    }
    written->rank = depth >= written->rank ? depth + 1 : written->rank;
    int64_t length = 0;
    for (; scan_another(scanner, ']', length); length++) {
        parse_elements(parser, written, depth + 1);
    }
    if (written->measured[depth] && written->dims[depth] != length) {
        fail_at(place, "this row has %" PRId64 " items, but the one before has %" PRId64, length,
                written->dims[depth]);
    }
    written->measured[depth] = true;
    written->dims[depth] = length;
}

/* The declared type, with any unknown size filled in. A flat run of elements fits any shape. */
static const MilType *written_type(const MilType *declared, const Written *written, Place place)
{
    const int64_t elements = mil_type_elements(declared);
    if (elements == written->count && (written->rank <= 1 || elements == 0)) {
        return declared;
    }
    MilType type = {.kind = MIL_TENSOR, .dtype = declared->dtype};
    bool fits = written->rank == declared->rank && (written->rank > 0 || written->count > 0);
    for (int i = 0; i < written->rank; i++) {
        fits = fits && (declared->dims[i] == MIL_UNKNOWN || declared->dims[i] == written->dims[i]);
        type_add_axis(&type, written->dims[i], place);
    }
    if (!fits) {
        fail_at(place, "the value has %" PRId64 " elements in the shape %s, but its type is %s",
                written->count, mil_dims_string(type.dims, type.rank), mil_type_string(declared));
    }
    return duplicate(&type, sizeof type);
}

static void parse_tensor(MilParser *parser, MilValue *value)
{
    Written written = {.dtype = value->type->dtype};
    parser->packed.length = 0;
    if (scanner_peek(&parser->scanner) != ')') {
        parse_elements(parser, &written, 0);
    }
    value->type = written_type(value->type, &written, value->place);
    if (written.dtype == DTYPE_STRING) {
        value->strings = written.count > 0 ? written.strings.items : NEW(const char *);
    } else {
        value->data = duplicate(parser->packed.bytes, parser->packed.length);
    }
}

static void parse_literal(MilParser *parser, MilValue *value);

/* The type, whose nesting is limited, bounds this recursion. */
static void parse_item(MilParser *parser, MilValue *value, int member)
{
    MilValue *item = NEW(MilValue);
    item->type = value->type->members.items[member];
    item->place = scanner_place(&parser->scanner);
    parse_literal(parser, item);
    LIST_PUSH(value->items, item);
}

/* One item for each member of the type. */
static void parse_members(MilParser *parser, MilValue *value, char opener, char closer)
{
    scan_expect(&parser->scanner, opener);
    for (int i = 0; i < value->type->members.count; i++) {
        if (i > 0) {
            scan_expect(&parser->scanner, ',');
        }
        parse_item(parser, value, i);
    }
    scan_expect(&parser->scanner, closer);
}

static void parse_literal(MilParser *parser, MilValue *value)
{
    Scanner *scanner = &parser->scanner;
    switch (value->type->kind) {
    case MIL_TENSOR:
        parse_tensor(parser, value);
        break;
    case MIL_LIST:
        scan_expect(scanner, '[');
        while (scan_another(scanner, ']', value->items.count)) {
            parse_item(parser, value, 0);
        }
        break;
    case MIL_TUPLE:
        parse_members(parser, value, '(', ')');
        break;
    case MIL_DICT:
        scan_expect(scanner, '{');
        while (scan_another(scanner, '}', value->items.count)) {
            parse_members(parser, value, '{', '}');
        }
        break;
    case MIL_STATE:
        fail_at(value->place, "a state cannot be a constant");
    }
}

static const MilValue *parse_value(MilParser *parser, bool may_be_blob);

static void parse_blob(MilParser *parser, MilValue *value)
{
    Scanner *scanner = &parser->scanner;
    const MilValue *path = NULL;
    const MilValue *offset = NULL;
    scan_expect(scanner, '(');
    for (int i = 0; scan_another(scanner, ')', i); i++) {
        const bool is_path = scan_accept_word(scanner, "path");
        if (!is_path && !scan_accept_word(scanner, "offset")) {
            scan_fail(scanner, "'path' or 'offset'");
        }
        scan_expect(scanner, '=');
        *(is_path ? &path : &offset) = parse_value(parser, false);
    }
    if (!path || !offset || !value_is_string(path) || !value_is_number(offset) ||
        !dtype_is_integer(offset->type->dtype)) {
        fail_at(value->place, "BLOBFILE needs a string 'path' and an integer 'offset'");
    }
    source_set_blob(parser->source, value, parser->folder, path->strings[0],
                    (uint64_t)element_integer(offset->type->dtype, offset->data, 0));
}

static const MilValue *parse_value(MilParser *parser, bool may_be_blob)
{
    MilValue *value = NEW(MilValue);
    value->place = scanner_place(&parser->scanner);
    value->type = mil_text_type(parser);
    scan_expect(&parser->scanner, '(');
    if (may_be_blob && scan_accept_word(&parser->scanner, "BLOBFILE")) {
        parse_blob(parser, value);
    } else {
        parse_literal(parser, value);
    }
    scan_expect(&parser->scanner, ')');
    return value;
}

const MilValue *mil_text_value(MilParser *parser)
{
    return parse_value(parser, true);
}
