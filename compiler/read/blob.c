/* A weight file is a header, then for each blob a record that says where its data lies. */
#include "read/blob.h"

#include "read/limits.h"
#include "read/source.h"

#include <inttypes.h>
#include <string.h>

enum {
    HEADER_BYTES = 64,
    RECORD_BYTES = 64,
    FORMAT_VERSION = 2,
};

static const int64_t record_mark = 0xDEADBEEF;

/* 0 for a type that no blob holds. A bool is stored as a byte. */
static const int64_t type_codes[DTYPE_COUNT] = {
    [DTYPE_FP16] = 1,   [DTYPE_FP32] = 2,   [DTYPE_UINT8] = 3,  [DTYPE_BOOL] = 3,
    [DTYPE_INT8] = 4,   [DTYPE_BF16] = 5,   [DTYPE_INT16] = 6,  [DTYPE_UINT16] = 7,
    [DTYPE_INT4] = 8,   [DTYPE_UINT1] = 9,  [DTYPE_UINT2] = 10, [DTYPE_UINT4] = 11,
    [DTYPE_UINT3] = 12, [DTYPE_UINT6] = 13, [DTYPE_INT32] = 14, [DTYPE_UINT32] = 15,
};

struct BlobFile {
    const Source *source;
    const char *path;
    bool opened;
    const char *absence;
    FileContents contents;
};

static BlobFile *find_or_add_file(Source *source, const char *path, Place place)
{
    BlobFile *file = table_get(&source->blob_files, path);
    if (file) {
        return file;
    }
    if (source->model->blob_files.count == READ_MAX_WEIGHT_FILES) {
        fail_at(place, "the model has more weight files than the limit of %d",
                READ_MAX_WEIGHT_FILES);
    }
    file = NEW(BlobFile);
    *file = (BlobFile){.source = source, .path = path};
    table_set(&source->blob_files, path, file);
    LIST_PUSH(source->model->blob_files, file);
    return file;
}

void source_set_blob(Source *source, MilValue *value, const char *folder, const char *stated_path,
                     uint64_t offset)
{
    static const char prefix[] = "@model_path/";
    const MilType *type = value->type;
    if (type->kind != MIL_TENSOR || !type_codes[type->dtype] ||
        mil_type_elements(type) == MIL_UNKNOWN) {
        fail_at(value->place, "a weight file cannot hold %s", mil_type_string(type));
    }
    const size_t skipped = string_starts_with(stated_path, prefix) ? strlen(prefix) : 0;
    const char *path = source_inner_path(folder, stated_path + skipped, value->place);
    value->blob_file = find_or_add_file(source, path, value->place);
    value->blob_offset = offset;
}

const char *blob_file_path(const BlobFile *file)
{
    return file->path;
}

static const char *header_refusal(FileContents contents)
{
    if (contents.length < HEADER_BYTES) {
        return string_format("is truncated: it has only %zu bytes", contents.length);
    }
    const bool known = element_integer(DTYPE_UINT32, contents.bytes, 1) == FORMAT_VERSION;
    return known ? NULL : "is not a Core ML weight file";
}

const char *blob_file_absence(BlobFile *file)
{
    if (!file->opened) {
        file->opened = true;
        file->absence = source_try_map(file->source, file->path, &file->contents);
        if (!file->absence) {
            file->absence = header_refusal(file->contents);
        }
    }
    return file->absence;
}

static const char *bytes_at(const MilValue *value, uint64_t offset, uint64_t count)
{
    const BlobFile *file = value->blob_file;
    const size_t length = file->contents.length;
    if (offset > length || count > length - offset) {
        report_error(value->place,
                     "the weight file '%s' is truncated: it has %zu bytes, but this %s needs "
                     "%" PRIu64 " at offset %" PRIu64,
                     file->path, length, mil_type_string(value->type), count, offset);
        report_help("download or copy the file again");
        fail_reported();
    }
    return file->contents.bytes + offset;
}

static _Noreturn void fail_mismatch(const MilValue *value, const char *found)
{
    report_error(value->place, "the weight file '%s' has %s at offset %" PRIu64 ", not this %s",
                 value->blob_file->path, found, value->blob_offset, mil_type_string(value->type));
    report_help("the weights and the program must come from the same export of the model");
    fail_reported();
}

static const char *type_code_name(int64_t code)
{
    for (int dtype = DTYPE_COUNT - 1; dtype >= 0 && code != 0; dtype--) {
        if (type_codes[dtype] == code) {
            return dtype_name((Dtype)dtype);
        }
    }
    return "an unknown type";
}

const void *mil_value_data(const MilValue *value)
{
    if (!value->blob_file) {
        return value->data;
    }
    const char *absence = blob_file_absence(value->blob_file);
    if (absence) {
        report_error(value->place, "the weight file '%s' %s", value->blob_file->path, absence);
        report_help("without weights, `--weights none` still compiles the model, and "
                    "`--weights random` builds it with stand-ins");
        source_fail_with_help(absence);
    }
    const char *record = bytes_at(value, value->blob_offset, RECORD_BYTES);
    if (element_integer(DTYPE_UINT32, record, 0) != record_mark) {
        fail_mismatch(value, "no blob");
    }
    const int64_t code = element_integer(DTYPE_UINT32, record, 1);
    const uint64_t bytes = (uint64_t)element_integer(DTYPE_UINT64, record, 1);
    const uint64_t offset = (uint64_t)element_integer(DTYPE_UINT64, record, 2);
    const Dtype dtype = value->type->dtype;
    if (code != type_codes[dtype] ||
        bytes != (uint64_t)dtype_bytes(dtype, mil_type_elements(value->type))) {
        fail_mismatch(value, string_format("%" PRIu64 " bytes of %s", bytes, type_code_name(code)));
    }
    return bytes_at(value, offset, bytes);
}
