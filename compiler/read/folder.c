#include "read/folder.h"

#include "read/json.h"
#include "read/mil_text.h"
#include "read/model_kind.h"

#include <dirent.h>
#include <string.h>

static bool has_file(const char *folder, const char *name)
{
    return path_is_listed(path_join(folder, name));
}

Stage *program_read(Source *source, const char *path)
{
    Stage *stage = new_stage(source, (Place){.file = path}, 0);
    stage->functions = mil_text_parse(source, path, source_read(source, path));
    return stage;
}

Stage *metadata_read(Source *source, const char *path)
{
    Stage *stage = new_stage(source, (Place){.file = path}, 0);
    stage->description = metadata_parse(path, source_read(source, path));
    return stage;
}

static CoreMlData coremldata_read(Source *source, const char *folder, int depth)
{
    const char *path = path_join(folder, "coremldata.bin");
    return coremldata_parse(source, path, source_read(source, path), depth);
}

static bool has_real_coremldata(const Source *source, const char *folder)
{
    FileContents unused;
    return !source_try_map(source, path_join(folder, "coremldata.bin"), &unused);
}

/* metadata.json comes first: where weights are Git LFS pointers, coremldata.bin tends to be one
 * too. Only a classifier gains from having both. */
static Description *description_read(Source *source, const char *folder, int depth)
{
    if (!has_file(folder, "metadata.json")) {
        return has_file(folder, "coremldata.bin")
                   ? coremldata_read(source, folder, depth).stage->description
                   : NULL;
    }
    const char *path = path_join(folder, "metadata.json");
    Description *description = metadata_parse(path, source_read(source, path));
    if (description->labels.names.count > 0 && has_real_coremldata(source, folder)) {
        const Description *binary = coremldata_read(source, folder, depth).stage->description;
        description->probabilities_variable = binary->probabilities_variable;
        description->labels = binary->labels.names.count > 0 ? binary->labels : description->labels;
    }
    return description;
}

Stage *described_program_read(Source *source, const char *path, const char *folder, int depth)
{
    Stage *stage = program_read(source, path);
    stage->description = description_read(source, folder, depth);
    return stage;
}

static const char *stage_folder(const char *folder, int index)
{
    return path_join(folder, string_format("model%d", index));
}

static Stage *compiled_read(Source *source, const char *folder, int depth)
{
    const char *program = path_join(folder, "model.mil");
    if (path_is_listed(program)) {
        return described_program_read(source, program, folder, depth);
    }
    if (has_file(folder, "model.espresso.net")) {
        fail_model_kind((Place){.file = folder}, KIND_NEURAL_NETWORK);
    }
    if (depth == 0 && has_file(folder, "metadata.json") && !has_file(folder, "model0")) {
        return metadata_read(source, path_join(folder, "metadata.json"));
    }
    const CoreMlData data = coremldata_read(source, folder, depth);
    if (kind_is_pipeline(data.kind)) {
        for (int i = 0; i == 0 || i < data.stage_count || path_exists(stage_folder(folder, i));
             i++) {
            LIST_PUSH(data.stage->stages,
                      compiled_read(source, stage_folder(folder, i), depth + 1));
        }
    } else if (!data.stage->suppression) {
        fail("the program '%s' is missing", program);
    }
    return data.stage;
}

static Stage *package_read(Source *source, const char *folder)
{
    const char *path = path_join(folder, "Manifest.json");
    const Json *manifest = json_parse((Place){.file = path}, source_read(source, path));
    const char *root = json_member_of_kind(manifest, "rootModelIdentifier", JSON_STRING)->text;
    const Json *entry = json_member(json_member(manifest, "itemInfoEntries"), root);
    const Json *relative = json_member_of_kind(entry, "path", JSON_STRING);
    if (!relative->text[0]) {
        fail_at(manifest->place, "the manifest gives no path for the package's root model");
    }
    const char *model =
        source_inner_path(path_join(folder, "Data"), relative->text, relative->place);
    return mlmodel_parse(source, model, source_read(source, model));
}

static void close_listing(void *listing)
{
    (void)closedir(listing);
}

/* The first by name of the things in `folder` that look like a model; NULL if there is none. */
static const char *find_likely_model(const char *folder)
{
    static const char *const endings[] = {".mlmodelc", ".mlpackage", ".mlmodel", ".mil"};
    DIR *listing = opendir(folder);
    if (!listing) {
        return NULL;
    }
    memory_adopt(listing, close_listing);
    const char *first = NULL;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        for (int i = 0; i < COUNT_OF(endings); i++) {
            if (string_ends_with(entry->d_name, endings[i]) &&
                (!first || strcmp(entry->d_name, first) < 0)) {
                first = string_copy(entry->d_name, strlen(entry->d_name));
            }
        }
    }
    return first;
}

Stage *folder_read(Source *source, const char *folder)
{
    static const char *const compiled_files[] = {"model.mil", "coremldata.bin",
                                                 "model.espresso.net", "metadata.json"};
    if (has_file(folder, "Manifest.json") && !has_file(folder, "model.mil")) {
        return package_read(source, folder);
    }
    for (int i = 0; i < COUNT_OF(compiled_files); i++) {
        if (has_file(folder, compiled_files[i])) {
            return compiled_read(source, folder, 0);
        }
    }
    report_error((Place){0},
                 "the folder '%s' holds no model: it has no model.mil, Manifest.json, "
                 "coremldata.bin or metadata.json",
                 folder);
    const char *likely = find_likely_model(folder);
    if (likely) {
        report_help("name the model itself, such as '%s'", path_join(folder, likely));
    } else {
        report_help("name a .mlmodelc or .mlpackage folder, or a model.mil file");
    }
    fail_reported();
}
