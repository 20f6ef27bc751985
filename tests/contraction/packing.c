/* What the packers write, as the runtime reads it. */
#include "weights/pack.h"
#include "weights/sample.h"

#include "runtime/rig.h"

static const Options desktop = {.target = {.has_integer_dots = true}};
static const Options fast = {.target = {.has_integer_dots = true}, .fast = true};
static const Options board = {.target = {.microcontroller = true}};

typedef struct {
    const PackedMatrix *packed;
    milrt_matrix matrix;
    char *weights;
} Stored;

static void append(void *text, const void *bytes, size_t count)
{
    text_add_bytes(text, bytes, count);
}

#define FORMAT_ROW(name) {"milrt_" #name, milrt_##name},

static Stored store_matrix(const Node *node, const Options *options)
{
    static const struct {
        const char *symbol;
        milrt_format *format;
    } formats[] = {MILRT_WEIGHT_FORMATS(FORMAT_ROW)};
    WeightStore *store = store_new(options);
    Stored stored = {.packed = pack_matrix(store, node)};
    CHECK(pack_matrix(store, node)->item == stored.packed->item);
    stored.packed->item->name = "w";
    store_finish(store);
    Text file = {0};
    store_write(store, false, append, &file);
    stored.weights = file.bytes;
    stored.matrix = stored.packed->fields;
    stored.matrix.offset = (size_t)stored.packed->item->offset;
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (string_equal(formats[i].symbol, stored.packed->format)) {
            stored.matrix.format = formats[i].format;
        }
    }
    return stored;
}

static uint8_t verdict_of(const Stored *stored)
{
    return (uint8_t)stored->weights[stored->matrix.offset + stored->packed->layout.verdict];
}

static void check_table(const Stored *stored, const Known *known, bool transposed)
{
    const int32_t rows = (int32_t)stored->packed->source.rows;
    const int32_t columns = (int32_t)stored->packed->source.depth;
    Rig rig = {0};
    CHECK(rig_next(&rig));
    rig.memory[MILRT_WEIGHTS] = stored->weights;
    milrt_look_up_step step = {rows, columns, rows, .table = stored->matrix};
    step.result.output = rig_matrix(&rig, MILRT_F32, rows, columns, RIG_DENSE);
    rig_scratch(&rig, 1, 0);
    milrt_look_up(&rig.run, &step);
    for (int32_t r = 0; r < rows; r++) {
        for (int32_t c = 0; c < columns; c++) {
            const float want = known->values[transposed ? c * rows + r : r * columns + c];
            CHECK_NEAR(rig_get(&rig, &step.result.output, r, c), want, 1e-3F * fabsf(want));
        }
    }
    rig_clear(&rig);
}

/* `format` is what a desktop gets for the matrix as it stands. */
static void check_packing(Sample *sample, Known known, const char *format, const char *words)
{
    Node *node = sample_lower(sample, known);
    const Stored stored = store_matrix(node, &desktop);
    CHECK_STRING(stored.packed->format, format);
    CHECK_STRING(stored.packed->item->format, words);
    check_table(&stored, &known, false);
    const Stored small = store_matrix(node, &board);
    CHECK(small.packed->packing != MILRT_IN_PLANES);
    check_table(&small, &known, false);
    const Stored turned = store_matrix(node_transpose(node, (int[]){1, 0}), &desktop);
    check_table(&turned, &known, true);
    *sample = (Sample){0};
}

static Known random_palette(Sample *s, Dtype codes, Dims dims, Dtype entries, Dims tables, int axis)
{
    const Known indices = sample_random(s, codes, dims);
    return sample_palette(s, indices, sample_random(s, entries, tables), axis);
}

static Known random_affine(Sample *s, Known data, Dtype scales, Dims blocks, Dtype offsets)
{
    const Known scale = sample_random(s, scales, blocks);
    const Known offset = sample_random(s, offsets == DTYPE_BOOL ? scales : offsets, blocks);
    return sample_affine(s, data, scale, offsets == DTYPE_BOOL ? NULL : &offset);
}

TEST(palettes_are_packed_as_the_runtime_reads_them)
{
    static const Dtype widths[] = {DTYPE_UINT1, DTYPE_UINT2, DTYPE_UINT3,
                                   DTYPE_UINT4, DTYPE_UINT6, DTYPE_UINT8};
    Sample s = {0};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        const int bits = dtype_bits(widths[i]);
        const Dtype entries = i % 2 == 0 ? DTYPE_FP16 : DTYPE_FP32;
        check_packing(
            &s, random_palette(&s, widths[i], DIMS(36, 101), entries, DIMS(2, 1, 1 << bits, 1), 0),
            string_format("milrt_palette%d", bits),
            string_format("%d-bit palette per 18 rows", bits));
    }
    check_packing(&s,
                  random_palette(&s, DTYPE_UINT4, DIMS(6, 128), DTYPE_FP16, DIMS(6, 2, 16, 1), 0),
                  "milrt_palette4", "4-bit palette per 1x64");
    check_packing(&s, random_palette(&s, DTYPE_UINT3, DIMS(6, 40), DTYPE_FP16, DIMS(1, 4, 8, 1), 0),
                  "milrt_packed", "3-bit palette per 6x10");
    for (int axis = 0; axis < 2; axis++) {
        check_packing(
            &s, random_palette(&s, DTYPE_UINT6, DIMS(7, 33), DTYPE_FP16, DIMS(1, 1, 64, 3), axis),
            "milrt_packed", "6-bit vector palette");
    }
    const Known bytes =
        random_palette(&s, DTYPE_UINT4, DIMS(8, 70), DTYPE_INT8, DIMS(1, 1, 16, 1), 0);
    check_packing(&s, random_affine(&s, bytes, DTYPE_FP16, DIMS(8, 1), DTYPE_INT8),
                  "milrt_palette4", "4-bit palette, scaled per row");
}

TEST(quantized_and_dense_weights_are_packed_as_the_runtime_reads_them)
{
    Sample s = {0};
    Known codes = sample_random(&s, DTYPE_INT8, DIMS(35, 70));
    check_packing(&s, random_affine(&s, codes, DTYPE_FP16, DIMS(35, 1), DTYPE_INT8),
                  "milrt_quantized8", "int8, scaled per row");
    codes = sample_random(&s, DTYPE_UINT8, DIMS(5, 9));
    check_packing(&s, random_affine(&s, codes, DTYPE_FP32, DIMS(1, 1), DTYPE_UINT8), "milrt_packed",
                  "uint8, scaled");
    codes = sample_random(&s, DTYPE_INT4, DIMS(33, 96));
    check_packing(&s, random_affine(&s, codes, DTYPE_FP16, DIMS(33, 3), DTYPE_BOOL),
                  "milrt_quantized4", "int4, scaled per 1x32");
    codes = sample_random(&s, DTYPE_UINT4, DIMS(4, 96));
    check_packing(&s, random_affine(&s, codes, DTYPE_FP16, DIMS(2, 2), DTYPE_FP16),
                  "milrt_quantized4", "uint4, scaled per 2x48");
    codes = sample_random(&s, DTYPE_FP16, DIMS(4, 10));
    check_packing(&s, random_affine(&s, codes, DTYPE_FP16, DIMS(4, 1), DTYPE_BOOL), "milrt_packed",
                  "fp16, scaled per row");
    check_packing(&s, sample_random(&s, DTYPE_FP16, DIMS(19, 7)), "milrt_dense", "fp16");
    check_packing(&s, sample_random(&s, DTYPE_FP32, DIMS(3, 50)), "milrt_dense", "fp32");
}

TEST(sparse_weights_are_packed_as_the_runtime_reads_them)
{
    Sample s = {0};
    Known mask = sample_random(&s, DTYPE_UINT1, DIMS(37, 90));
    Known values = sample_random(&s, DTYPE_FP16, DIMS(known_ones(mask)));
    check_packing(&s, sample_sparse(&s, mask, values), "milrt_masked", "sparse fp16");

    mask = sample_random(&s, DTYPE_UINT1, DIMS(20, 66));
    values = sample_random(&s, DTYPE_INT8, DIMS(known_ones(mask)));
    const Known scale = sample_random(&s, DTYPE_FP16, DIMS(20, 2));
    const Known offset = sample_random(&s, DTYPE_INT8, DIMS(20, 2));
    check_packing(&s, sample_sparse_chain(&s, mask, values, NULL, 0, &scale, &offset),
                  "milrt_masked", "sparse int8, scaled per 1x33");

    mask = sample_random(&s, DTYPE_UINT1, DIMS(9, 20));
    values = sample_random(&s, DTYPE_UINT3, DIMS(known_ones(mask)));
    const Known lut = sample_random(&s, DTYPE_FP16, DIMS(1, 1, 8, 2));
    check_packing(&s, sample_sparse_chain(&s, mask, values, &lut, 0, NULL, NULL), "milrt_masked",
                  "sparse 3-bit vector palette");
}

static const char *list_of(int count, double (*element)(int))
{
    Text text = {0};
    for (int i = 0; i < count; i++) {
        text_format(&text, "%s%.9g", i == 0 ? "" : ", ", element(i));
    }
    return text_string(&text);
}

static double rare_bits(int i)
{
    return i % 7 == 3 ? 1 << i % 8 : 0;
}

static double counting(int i)
{
    return i + 1;
}

TEST(rare_values_are_listed_by_column)
{
    const Node *node = sample_lower_text(
        "ios16", string_format("tensor<fp16, [4, 70]> y = constexpr_sparse_to_dense()[mask = "
                               "tensor<uint8, [35]>([%s]), nonzero_data = tensor<fp16, [5]>([%s]), "
                               "shape = tensor<uint32, [2]>([4, 70])];",
                               list_of(35, rare_bits), list_of(5, counting)));
    const Known known = {.values = NEW_ARRAY(float, 4 * 70)};
    for (int i = 3; i < 35; i += 7) {
        const int kept = i / 7;
        known.values[8 * i + i % 8] = (float)counting(kept);
    }
    const Stored stored = store_matrix(node, &desktop);
    CHECK_STRING(stored.packed->format, "milrt_scattered");
    check_table(&stored, &known, false);
}

TEST(a_microcontroller_stores_little_beyond_the_codes)
{
    Sample s = {0};
    const Known known =
        random_palette(&s, DTYPE_UINT4, DIMS(64, 129), DTYPE_FP16, DIMS(1, 1, 16, 1), 0);
    const Stored stored = store_matrix(sample_lower(&s, known), &board);
    CHECK(stored.packed->item->bytes <= 64 * 129 / 2 + 16 * 2 + 8);
}

enum {
    ROWS = 32,
    DEPTH = 512
};

/* Two 4-bit codes. */
typedef double CodePair(int index);

static Node *inline_palette(CodePair *codes, double (*entry)(int))
{
    const int bytes = ROWS * DEPTH / 2;
    return sample_lower_text(
        "ios16",
        string_format("tensor<fp16, [%d, %d]> y = constexpr_lut_to_dense()[indices = "
                      "tensor<uint8, [%d]>([%s]), lut = tensor<fp16, [16]>([%s]), "
                      "shape = tensor<uint32, [2]>([%d, %d])];",
                      ROWS, DEPTH, bytes, list_of(bytes, codes), list_of(16, entry), ROWS, DEPTH));
}

static double even_entries(int i)
{
    return i - 7.5;
}

static double one_huge_entry(int i)
{
    return i == 15 ? 4096 : i - 7.5;
}

/* Rows of the largest entry, of the smallest, and of both in turn. */
static double extreme_codes(int i)
{
    static const double pairs[] = {0xFF, 0x00, 0xF0, 0x0F};
    return pairs[i / (DEPTH / 2) % 4];
}

static double extreme_weight(int row, int k)
{
    return even_entries((int)extreme_codes(row * DEPTH / 2) >> 4 * (k % 2) & 15);
}

/* Tokens that lie along some row reach the bound on a block's sum, and the others that on a word.
 */
static double extreme_activation(int token, int k)
{
    return token % 5 == 4 ? (k % 8 == 0 ? 6e4 : 4e3) : 8000 * extreme_weight(token % 5, k);
}

static void check_extremes(Rig *rig, const Stored *stored, int32_t tokens, double tolerance)
{
    rig->memory[MILRT_WEIGHTS] = stored->weights;
    milrt_contract_step step = {.tokens = tokens,
                                .rows = ROWS,
                                .depth = DEPTH,
                                .weights = stored->matrix,
                                .streams_from = 1,
                                .packs_in_scratch = true,
                                .chunk = 80};
    step.input = rig_matrix(rig, MILRT_F32, tokens, DEPTH, RIG_DENSE);
    for (int32_t i = 0; i < tokens * DEPTH; i++) {
        rig_set(rig, &step.input, i / DEPTH, i % DEPTH, extreme_activation(i / DEPTH, i % DEPTH));
    }
    step.result.output = rig_matrix(rig, MILRT_F32, tokens, ROWS, RIG_DENSE);
    rig_scratch(rig, 1, (size_t)milrt_workspace_bytes(step.chunk) + (size_t)step.chunk * DEPTH * 8);
    milrt_contract(&rig->run, &step);
    for (int32_t i = 0; i < tokens * ROWS; i++) {
        double want = 0;
        for (int k = 0; k < DEPTH; k++) {
            want += extreme_activation(i / ROWS, k) * extreme_weight(i % ROWS, k);
        }
        CHECK_NEAR(rig_get(rig, &step.result.output, i / ROWS, i % ROWS), want,
                   tolerance * 6e4 * 7.5 * DEPTH);
    }
    rig_clear(rig);
}

TEST(the_most_extreme_palettes_and_tokens_do_not_overflow)
{
    const Node *node = inline_palette(extreme_codes, even_entries);
    const Stored words = store_matrix(node, &desktop);
    const Stored bytes = store_matrix(node, &fast);
    CHECK(words.packed->layout.level_bytes != 0);
    CHECK_INTEGER(verdict_of(&words), 0);
    static const int32_t tokens[] = {1, 5, 20, 2 * ROWS};
    for (Rig rig = {0}; rig_next(&rig);) {
        for (int i = 0; i < COUNT_OF(tokens) && rig.plan.strip >= MILRT_RUN; i++) {
            check_extremes(&rig, &words, tokens[i], 3e-4);
            check_extremes(&rig, &bytes, tokens[i], 2e-2);
        }
    }
}

static double codes_without_the_last(int i)
{
    return i % 15 * 17;
}

static double one_column_of_the_last(int i)
{
    return i % (DEPTH / 2) == 9 ? 0xFF : codes_without_the_last(i);
}

static double codes_without_the_first(int i)
{
    return codes_without_the_last(i) + 0x11;
}

static double first_entry_large(int i)
{
    return one_huge_entry(15 - i) / (i == 0 ? 64 : 1);
}

static double word_scale_of(const Stored *stored)
{
    const char *levels = stored->weights + stored->matrix.offset + stored->packed->layout.levels;
    return element_number(DTYPE_FP32, levels, 0);
}

static double one_infinite_entry(int i)
{
    return i == 15 ? 1e9 : i;
}

TEST(padding_does_not_coarsen_a_palette)
{
    Node *node = inline_palette(codes_without_the_first, first_entry_large);
    const Stored whole = store_matrix(node, &desktop);
    const Stored cut =
        store_matrix(node_slice_axis(node, 1, size_of(0), size_of(DEPTH - 60), 1), &desktop);
    CHECK(cut.packed->layout.level_bytes != 0);
    CHECK_NEAR(word_scale_of(&cut), word_scale_of(&whole), 0);
}

TEST(weights_that_integers_cannot_stand_for_are_marked)
{
    Stored stored = store_matrix(inline_palette(codes_without_the_last, one_huge_entry), &desktop);
    CHECK_INTEGER(verdict_of(&stored), MILRT_COARSE_LEVELS);
    stored = store_matrix(inline_palette(one_column_of_the_last, one_huge_entry), &desktop);
    CHECK(verdict_of(&stored) & MILRT_NEEDS_FLOATS);
    stored = store_matrix(inline_palette(codes_without_the_last, one_infinite_entry), &desktop);
    CHECK(verdict_of(&stored) & MILRT_NEEDS_FLOATS);
    stored = store_matrix(sample_lower_text("ios18", "tensor<fp16, [1, 2]> y = const()[val = "
                                                     "tensor<fp16, [1, 2]>([[1, inf]])];"),
                          &desktop);
    CHECK_INTEGER(verdict_of(&stored), MILRT_NEEDS_FLOATS);
}
