#include "read/source.h"

#include <string.h>

static const char pointer_refusal[] = "is a Git LFS pointer";
static const char link_refusal[] = "is a symbolic link to somewhere outside the model";

static const char *model_name(const char *path)
{
    const char *name = path_last_name(path);
    if ((string_equal(name, ".") || string_equal(name, "..")) && path_resolve(path)) {
        name = path_last_name(path_resolve(path));
    }
    const char *extension = strrchr(name, '.');
    return extension && extension != name ? string_copy(name, (size_t)(extension - name)) : name;
}

Source *source_open(const char *path)
{
    Source *source = NEW(Source);
    source->model = NEW(Model);
    source->model->name = model_name(path);
    source->named_file = path_resolve(path);
    source->root = path_resolve(path_is_folder(path) ? path : path_folder(path));
    return source;
}

const char *source_inner_path(const char *folder, const char *relative, Place place)
{
    if (relative[0] == '/' || strstr(string_format("/%s/", relative), "/../")) {
        report_error(place, "the path '%s' leads outside the model", relative);
        report_help("a model names its own files by relative paths with no '..'");
        fail_reported();
    }
    return path_join(folder, relative);
}

/* Hugging Face's cache keeps a download as links from REPO/snapshots/REVISION/... into REPO/blobs.
 * Where the model itself lies decides this, and nothing in the model can change that. */
static bool is_in_download_cache(const char *root, const char *resolved)
{
    const char *store = path_folder(resolved);
    return string_equal(path_last_name(store), "blobs") &&
           string_starts_with(root, path_join(path_folder(store), "snapshots/"));
}

static bool is_inside(const Source *source, const char *resolved)
{
    if (source->named_file && string_equal(resolved, source->named_file)) {
        return true;
    }
    return source->root && (string_starts_with(resolved, path_join(source->root, "")) ||
                            is_in_download_cache(source->root, resolved));
}

static bool is_lfs_pointer(FileContents contents)
{
    static const char start[] = "version https://";
    const size_t length = sizeof start - 1;
    return contents.length >= length && memcmp(contents.bytes, start, length) == 0;
}

const char *source_try_map(const Source *source, const char *path, FileContents *contents)
{
    const char *resolved = path_resolve(path);
    if (resolved && !is_inside(source, resolved)) {
        return link_refusal;
    }
    const char *refusal = file_try_map(resolved ? resolved : path, contents);
    return !refusal && is_lfs_pointer(*contents) ? pointer_refusal : refusal;
}

void source_fail_with_help(const char *refusal)
{
    if (refusal == pointer_refusal) {
        report_help("fetch the real file with `git lfs pull` in its repository");
    } else if (refusal == link_refusal) {
        report_help("if you trust the link, copy the model with `cp -RL` and use the copy");
    }
    fail_reported();
}

FileContents source_read(Source *source, const char *path)
{
    FileContents contents;
    const char *refusal = source_try_map(source, path, &contents);
    if (refusal) {
        report_error((Place){0}, "'%s' %s", path, refusal);
        source_fail_with_help(refusal);
    }
    LIST_PUSH(source->model->source_files, path);
    return contents;
}
