/* Reading NumPy's .npy files straight into a tensor's memory. */
#include "formats.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_NPY_RANK = 64,
    CHUNK_BYTES = 2048,
    WORD_BYTES = 24,
};

typedef struct {
    char type[WORD_BYTES]; /* such as "<f4" */
    bool fortran_order;
    int rank;
    int32_t shape[MAX_NPY_RANK];

    char kind; /* 0 unless it is a kind of number that is read */
    size_t bytes;
    bool big_endian;
} Header;

/* The header is the text of a Python dictionary. */

typedef struct {
    FILE *stream;
    uint64_t left;
    int next; /* EOF at the end of the header */
} Scanner;

static void advance(Scanner *scanner)
{
    scanner->next = EOF;
    if (scanner->left > 0) {
        scanner->next = getc(scanner->stream);
        scanner->left--;
    }
}

static void skip_spaces(Scanner *scanner)
{
    while (isspace(scanner->next)) {
        advance(scanner);
    }
}

static bool accept(Scanner *scanner, int character)
{
    skip_spaces(scanner);
    if (scanner->next != character) {
        return false;
    }
    advance(scanner);
    return true;
}

/* A quoted string or a bare word. */
static bool scan_word(Scanner *scanner, char word[WORD_BYTES])
{
    skip_spaces(scanner);
    const int quote = scanner->next == '\'' || scanner->next == '"' ? scanner->next : 0;
    if (quote) {
        advance(scanner);
    }
    size_t length = 0;
    while (length + 1 < WORD_BYTES && scanner->next != EOF &&
           (quote ? scanner->next != quote : isalpha(scanner->next) != 0)) {
        word[length++] = (char)scanner->next;
        advance(scanner);
    }
    word[length] = '\0';
    return quote ? accept(scanner, quote) : length > 0;
}

static bool scan_shape(Scanner *scanner, Header *header)
{
    header->rank = 0;
    if (!accept(scanner, '(')) {
        return false;
    }
    while (!accept(scanner, ')')) {
        if (header->rank == MAX_NPY_RANK || !isdigit(scanner->next)) {
            return false;
        }
        int64_t extent = 0;
        for (; isdigit(scanner->next); advance(scanner)) {
            extent = extent * 10 + (scanner->next - '0');
            if (extent > INT32_MAX) {
                return false;
            }
        }
        header->shape[header->rank++] = (int32_t)extent;
        (void)accept(scanner, 'L');
        (void)accept(scanner, ',');
    }
    return true;
}

static bool scan_entry(Scanner *scanner, Header *header)
{
    char word[WORD_BYTES];
    if (!scan_word(scanner, word) || !accept(scanner, ':')) {
        return false;
    }
    if (strcmp(word, "descr") == 0) {
        return scan_word(scanner, header->type);
    }
    if (strcmp(word, "shape") == 0) {
        return scan_shape(scanner, header);
    }
    if (strcmp(word, "fortran_order") != 0 || !scan_word(scanner, word)) {
        return false;
    }
    header->fortran_order = strcmp(word, "True") == 0;
    return header->fortran_order || strcmp(word, "False") == 0;
}

static bool scan_dictionary(Scanner *scanner, Header *header)
{
    if (!accept(scanner, '{')) {
        return false;
    }
    while (!accept(scanner, '}')) {
        if (!scan_entry(scanner, header)) {
            return false;
        }
        (void)accept(scanner, ',');
    }
    skip_spaces(scanner);
    return scanner->next == EOF && header->type[0] && header->rank >= 0;
}

static void decode_type(Header *header)
{
    static const char *const known[] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                        "i8", "u1", "u2", "u4", "u8", "b1"};
    const char *type = header->type + (strchr("<>|=", header->type[0]) ? 1 : 0);
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        if (strcmp(type, known[i]) == 0) {
            header->kind = type[0];
            header->bytes = (size_t)(type[1] - '0');
            header->big_endian = header->type[0] == '>';
        }
    }
}

static bool read_header(const milrt_source *source, Header *header)
{
    unsigned char start[8];
    if (fread(start, sizeof start, 1, source->stream) != 1 || memcmp(start, "\x93NUMPY", 6) != 0) {
        return milrt_refuse_format(source);
    }
    unsigned char length[4];
    const size_t length_bytes = start[6] == 1 ? 2 : 4;
    if (fread(length, length_bytes, 1, source->stream) != 1) {
        return milrt_refuse_truncated(source);
    }
    Scanner scanner = {source->stream, milrt_decode_word(length, length_bytes, false), ' '};
    const bool understood = scan_dictionary(&scanner, header);
    if (feof(source->stream)) {
        return milrt_refuse_truncated(source);
    }
    if (!understood) {
        return milrt_error("%s has a damaged .npy header, or is not a plain array of numbers",
                           source->path);
    }
    decode_type(header);
    return true;
}

/* Whether the array suits the tensor. */

static milrt_phrase type_phrase(const Header *header)
{
    milrt_phrase phrase = {""};
    const int bits = (int)header->bytes * 8;
    if (header->kind == 'f') {
        milrt_phrase_add(&phrase, "float%d", bits);
    } else if (header->kind == 'i' || header->kind == 'u') {
        milrt_phrase_add(&phrase, "%sint%d", header->kind == 'u' ? "u" : "", bits);
    } else {
        milrt_phrase_add(&phrase, header->kind == 'b' ? "bool" : "'%s'", header->type);
    }
    return phrase;
}

static bool refuse_mismatch(const milrt_source *source, const Header *header,
                            const milrt_tensor *tensor, const char *what)
{
    return milrt_error("%s has the wrong %s: it holds %s %s, but %s '%s' is %s", source->path, what,
                       type_phrase(header).text,
                       milrt_shape_phrase(header->shape, header->rank).text,
                       milrt_role_name(tensor), tensor->name, milrt_tensor_phrase(tensor).text);
}

static bool all_ones(const int32_t *shape, int rank)
{
    while (rank > 0 && shape[rank - 1] == 1) {
        rank--;
    }
    return rank == 0;
}

/* A scalar also serves for a tensor of one element, and the reverse. */
static bool find_shape(const Header *header, const milrt_tensor *tensor, int32_t *shape)
{
    if (header->rank == tensor->rank) {
        return milrt_nearest_shape(tensor, header->shape, shape);
    }
    memcpy(shape, tensor->upper, sizeof tensor->upper);
    return (header->rank == 0 || tensor->rank == 0) && all_ones(header->shape, header->rank) &&
           all_ones(shape, tensor->rank);
}

/* The data. */

/* Where the file's element `index` belongs. In Fortran's order the first axis runs fastest. */
static size_t position_of(const Header *header, size_t index)
{
    if (!header->fortran_order) {
        return index;
    }
    size_t position = 0;
    for (int axis = 0; axis < header->rank; axis++) {
        const size_t extent = (size_t)header->shape[axis];
        position = position * extent + index % extent;
        index /= extent;
    }
    return position;
}

static bool read_converted(const milrt_source *source, const Header *header,
                           const milrt_array *array)
{
    const milrt_tensor *tensor = array->tensor;
    const size_t count = milrt_array_count(array);
    const size_t per_chunk = CHUNK_BYTES / header->bytes;
    unsigned char chunk[CHUNK_BYTES];
    for (size_t first = 0; first < count; first += per_chunk) {
        const size_t wanted = count - first < per_chunk ? count - first : per_chunk;
        if (fread(chunk, header->bytes, wanted, source->stream) != wanted) {
            return milrt_refuse_truncated(source);
        }
        for (size_t i = 0; i < wanted; i++) {
            const uint64_t word =
                milrt_decode_word(chunk + i * header->bytes, header->bytes, header->big_endian);
            const double value = milrt_decode_number(word, header->kind, header->bytes);
            if (!milrt_array_set(array, position_of(header, first + i), value) &&
                header->kind != 'f') {
                return milrt_error("%s holds the value %.0f, which the type of %s '%s', %s, cannot "
                                   "hold exactly",
                                   source->path, value, milrt_role_name(tensor), tensor->name,
                                   milrt_type_of(tensor)->name);
            }
        }
    }
    return true;
}

bool milrt_read_npy(const milrt_source *source, milrt_array *array)
{
    const milrt_tensor *tensor = array->tensor;
    const milrt_type_info *type = milrt_type_of(tensor);
    Header header = {.rank = -1};
    if (!read_header(source, &header)) {
        return false;
    }
    if (!header.kind || (header.kind == 'f' && type->kind != 'f')) {
        refuse_mismatch(source, &header, tensor, "type");
        return milrt_help("save it as array.astype('%s')", type->name);
    }
    int32_t shape[MILRT_MAX_RANK];
    if (!find_shape(&header, tensor, shape)) {
        return refuse_mismatch(source, &header, tensor, "shape");
    }
    if (!milrt_array_allocate(array, shape, false)) {
        return false;
    }
    if (header.kind != type->kind || header.bytes != type->bytes || header.kind == 'b' ||
        header.big_endian || header.fortran_order) {
        return read_converted(source, &header, array);
    }
    return fread(array->data, 1, array->capacity, source->stream) == array->capacity ||
           milrt_refuse_truncated(source);
}
