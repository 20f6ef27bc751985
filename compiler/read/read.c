/* Tells what a path holds by its contents, and hands it to the right reader. */
#include "read/read.h"

#include "read/folder.h"
#include "read/mil_text.h"

#include <string.h>

typedef enum {
    FILE_PROGRAM,
    FILE_JSON,
    FILE_PROTOBUF,
    FILE_COREMLDATA,
} FileKind;

static bool starts_with(FileContents contents, const char *bytes, size_t count)
{
    return contents.length >= count && memcmp(contents.bytes, bytes, count) == 0;
}

static _Noreturn void fail_foreign(const char *path, FileContents contents)
{
    static const struct {
        const char *start;
        const char *what;
        const char *help;
    } kinds[] = {
        {"PK\3\4", "is a zip archive", "unzip it, and name the .mlmodelc or .mlpackage inside"},
        {"PK\5\6", "is an empty zip archive", "download the model again"},
        {"\x1F\x8B", "is a gzip archive", "unpack it, and name the .mlmodelc or .mlpackage inside"},
        {"\xFF\xFE", "is UTF-16 text", "save it as UTF-8"},
        {"\xFE\xFF", "is UTF-16 text", "save it as UTF-8"},
        {"<", "is a web page or XML", "download the model's raw file, not the page about it"},
        {"", "is not a Core ML model",
         "name a .mlmodelc or .mlpackage folder, or a model.mil, .mlmodel or metadata.json file"},
    };
    int i = 0;
    while (!starts_with(contents, kinds[i].start, strlen(kinds[i].start))) {
        i++;
    }
    report_error((Place){0}, "'%s' %s", path, contents.length > 0 ? kinds[i].what : "is empty");
    report_help("%s", kinds[i].help);
    fail_reported();
}

static FileKind file_kind(const char *path, FileContents contents)
{
    if (string_equal(path_last_name(path), "coremldata.bin")) {
        return FILE_COREMLDATA;
    }
    /* The key of the Model message's first field, its version. */
    if (starts_with(contents, "\x08", 1)) {
        return FILE_PROTOBUF;
    }
    const FileContents head = {contents.bytes, contents.length < READ_MAX_PROGRAM_BYTES
                                                   ? contents.length
                                                   : READ_MAX_PROGRAM_BYTES};
    Scanner scanner = scanner_start((Place){.file = path}, head);
    if (scanner_peek(&scanner) == '[' || scanner_peek(&scanner) == '{') {
        return FILE_JSON;
    }
    /* A file that is named as a program gets an error with its place. */
    const bool is_text = scanner_peek(&scanner) >= 'a' && scanner_peek(&scanner) <= 'z';
    if (scan_accept_word(&scanner, "program") || (is_text && string_ends_with(path, ".mil"))) {
        return FILE_PROGRAM;
    }
    fail_foreign(path, contents);
}

static const Model *finish(Source *source, Stage *stage)
{
    model_from_stage(source->model, stage);
    return source->model;
}

/* A program or metadata file that does not have its usual name. */
typedef struct {
    const char *path;
    FileKind kind;
    const Model *model;
} Renamed;

static void read_with_siblings(void *context)
{
    Renamed *file = context;
    Source *source = source_open(file->path);
    const char *folder = path_folder(file->path);
    Stage *stage = NULL;
    if (file->kind == FILE_PROGRAM) {
        stage = described_program_read(source, file->path, folder, 0);
    } else {
        stage = program_read(source, path_join(folder, "model.mil"));
        stage->description = metadata_read(source, file->path)->description;
    }
    file->model = finish(source, stage);
}

/* The files beside it may be another model's. They are taken as its own if they agree with it. */
static const Model *read_renamed(const char *path, FileKind kind)
{
    Renamed file = {path, kind, NULL};
    if (!attempt(read_with_siblings, &file)) {
        return file.model;
    }
    Source *source = source_open(path);
    return finish(source,
                  kind == FILE_PROGRAM ? program_read(source, path) : metadata_read(source, path));
}

const Model *read_model(const char *path)
{
    Source *source = source_open(path);
    if (path_is_folder(path)) {
        return finish(source, folder_read(source, path));
    }
    const FileContents contents = source_read(source, path);
    const FileKind kind = file_kind(path, contents);
    if (kind == FILE_PROTOBUF) {
        return finish(source, mlmodel_parse(source, path, contents));
    }
    const char *name = path_last_name(path);
    const bool has_usual_name = kind == FILE_PROGRAM ? string_equal(name, "model.mil")
                                                     : string_equal(name, "metadata.json") ||
                                                           string_equal(name, "Manifest.json");
    if (kind != FILE_COREMLDATA && !has_usual_name) {
        return read_renamed(path, kind);
    }
    source = source_open(path);
    return finish(source, folder_read(source, path_folder(path)));
}

const Model *read_model_text(const char *path, const char *text, size_t length)
{
    Source *source = source_open(path);
    Stage *stage = new_stage(source, (Place){.file = path}, 0);
    stage->functions = mil_text_parse(source, path, (FileContents){text, length});
    return finish(source, stage);
}
