/* Choosing a matrix's format from its structure. */
#include "weights/pack.h"

#include "weights/pack_parts.h"

enum {
    /* A column of 16 bits for each kept value is then smaller than a mask. */
    SCATTERED_RARITY = 16,
    SMALLEST_ALIGNMENT = 4,
};

static uint8_t number_type(Dtype dtype)
{
    if (dtype == DTYPE_FP16) {
        return MILRT_F16;
    }
    if (dtype_is_float(dtype) || dtype_bits(dtype) > 8) {
        return MILRT_F32;
    }
    return dtype_is_signed(dtype) ? MILRT_I8 : MILRT_U8;
}

/* Every 8-bit integer is an fp16 number. */
static bool needs_fp32(Dtype dtype)
{
    return number_type(dtype) == MILRT_F32;
}

static milrt_group group_of(MatrixTile tile)
{
    return (milrt_group){(int32_t)tile.rows, (int32_t)tile.depth};
}

static uint8_t arithmetic_for(const Options *options, const Node *node)
{
    if (options->target.microcontroller || node->dtype != DTYPE_FP16) {
        return MILRT_FLOATS;
    }
    if (options->fast) {
        return MILRT_BYTES;
    }
    return options->target.has_integer_dots ? MILRT_WORDS : MILRT_FLOATS;
}

static void describe_fields(milrt_matrix *fields, const Matrix *source)
{
    fields->bits = (uint8_t)source->bits;
    fields->is_signed = source->kind == MATRIX_QUANTIZED && source->signed_codes;
    fields->is_fp32 = needs_fp32(source->dtype);
    if (source->kind == MATRIX_PALETTE) {
        fields->palette = group_of(source->palette_tile);
    }
    if (source->vector.rows * source->vector.depth > 1) {
        fields->vector = group_of(source->vector);
    }
    if (source->has_scale) {
        fields->scale = group_of(source->scale_tile);
        fields->has_fp32_scales = needs_fp32(source->scale_dtype);
    }
    if (source->has_offset) {
        fields->has_zero = true;
        fields->zero_type = number_type(source->offset_dtype);
    }
    if (source->sparse) {
        fields->kept = (uint32_t)source->stored;
    }
}

/* Padding rows to whole runs must not outweigh the codes. */
static bool suits_planes(const Matrix *source)
{
    if (source->depth < MILRT_RUN / 2 || source->vector.rows * source->vector.depth > 1) {
        return false;
    }
    if (source->kind == MATRIX_PALETTE) {
        const int64_t depth = source->palette_tile.depth;
        return depth == source->depth || depth % MILRT_RUN == 0;
    }
    return source->kind == MATRIX_QUANTIZED && (source->bits == 4 || source->bits == 8);
}

static bool suits_columns(const Matrix *source)
{
    return source->kind == MATRIX_DENSE && !source->has_scale && source->depth <= UINT16_MAX &&
           source->stored <= source->rows * source->depth / SCATTERED_RARITY;
}

static void choose_format(PackedMatrix *packed, const Target *target)
{
    const Matrix *source = &packed->source;
    packed->packing = MILRT_PLAIN;
    if (packed->from_floats) {
        packed->format = "milrt_dense";
    } else if (source->sparse) {
        const bool listed = suits_columns(source);
        packed->packing = listed ? MILRT_LISTED : MILRT_MASKED;
        packed->format = listed ? "milrt_scattered" : "milrt_masked";
    } else if (!target->microcontroller && suits_planes(source)) {
        const char *kind = source->kind == MATRIX_PALETTE ? "palette" : "quantized";
        packed->packing = MILRT_IN_PLANES;
        packed->format = string_format("milrt_%s%d", kind, source->bits);
    } else {
        const bool plain = source->kind == MATRIX_DENSE && !source->has_scale;
        packed->format = plain ? "milrt_dense" : "milrt_packed";
    }
}

/* Such as " per 8 rows". */
static const char *group_words(const Matrix *source, MatrixTile tile)
{
    if (tile.depth != source->depth) {
        return string_format(" per %lldx%lld", (long long)tile.rows, (long long)tile.depth);
    }
    if (tile.rows == source->rows) {
        return "";
    }
    return tile.rows == 1 ? " per row" : string_format(" per %lld rows", (long long)tile.rows);
}

static const char *format_words(const PackedMatrix *packed)
{
    const Matrix *source = &packed->source;
    const char *floats = packed->fields.is_fp32 ? "fp32" : "fp16";
    if (packed->from_floats) {
        return floats;
    }
    Text text = {0};
    text_add(&text, source->sparse ? "sparse " : "");
    if (source->kind == MATRIX_PALETTE) {
        text_format(&text, "%d-bit %spalette%s", source->bits,
                    packed->fields.vector.rows != 0 ? "vector " : "",
                    group_words(source, source->palette_tile));
    } else if (source->kind == MATRIX_QUANTIZED) {
        text_format(&text, "%sint%d", source->signed_codes ? "" : "u", source->bits);
    } else {
        text_add(&text, floats);
    }
    if (source->has_scale) {
        text_format(&text, ", scaled%s", group_words(source, source->scale_tile));
    }
    return text_string(&text);
}

static void pack_item(const WeightItem *item, uint8_t *bytes)
{
    const PackedMatrix *matrix = item->recipe;
    if (matrix->source.rows == 0 || matrix->source.depth == 0) {
        return;
    }
    Packing packing = {.matrix = matrix,
                       .evaluator = item->evaluator,
                       .reader = matrix_open(&matrix->source, item->evaluator)};
    packing.bytes = bytes;
    pack_values(&packing);
    pack_palettes(&packing);
    pack_scales(&packing);
    if (matrix->fields.prepared_for != MILRT_FLOATS) {
        pack_judge_columns(&packing);
        bytes[matrix->layout.verdict] = packing.verdict;
    }
}

const PackedMatrix *pack_matrix(WeightStore *store, const Node *node)
{
    const Target *target = &store->options->target;
    PackedMatrix *packed = NEW(PackedMatrix);
    packed->source = matrix_of(node);
    const Matrix *source = &packed->source;
    const bool is_whole_numbers = source->kind == MATRIX_DENSE && !dtype_is_float(source->dtype);
    packed->from_floats = source->irregular || is_whole_numbers || source->bits > 8 ||
                          source->rows == 0 || source->depth == 0;
    if (packed->from_floats) {
        packed->fields.is_fp32 = needs_fp32(node->dtype);
    } else {
        describe_fields(&packed->fields, source);
    }
    packed->fields.prepared_for = arithmetic_for(store->options, node);
    choose_format(packed, target);
    milrt_lay_out(&packed->layout, &packed->fields, packed->packing, (int32_t)source->rows,
                  (int32_t)source->depth);

    const WeightItem item = {
        .node = node,
        .format = format_words(packed),
        .bytes = (int64_t)packed->layout.bytes,
        .alignment = target->microcontroller ? SMALLEST_ALIGNMENT : target_alignment(target),
        .pack = pack_item,
        .recipe = packed,
        .source_name = source->source_name,
    };
    packed->item = store_add(store, &item);
    return packed;
}
