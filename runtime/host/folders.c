/* Writing results safely. Several renames are not one act, so a marker file says that the state's
 * drafts are complete: a run that finds it finishes the renames, and one that does not discards
 * any drafts. */
#include "folders.h"

#include "formats.h"
#include "system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATH_BYTES = FILENAME_MAX,
};

typedef struct {
    char text[PATH_BYTES];
} Path;

typedef struct milrt_draft {
    struct milrt_draft *next;
    bool is_state;
    const char *final; /* follows `path` in the same allocation */
    char path[];
} Draft;

typedef enum {
    AS_NPY,
    AS_IMAGE,
} Format;

/* Paths. */

/* A tensor's name stays one plain file name: what could mean more is written as %XX. */
static bool make_path(Path *path, const char *folder, const char *prefix, const char *name,
                      const char *suffix)
{
    size_t length = (size_t)snprintf(path->text, PATH_BYTES, "%s/%s", folder, prefix);
    for (const char *next = name; *next && length < PATH_BYTES; next++) {
        const unsigned char byte = (unsigned char)*next;
        const bool special = byte < ' ' || strchr("/\\%", byte) || (next == name && byte == '.');
        length += (size_t)snprintf(path->text + length, PATH_BYTES - length,
                                   special ? "%%%02X" : "%c", byte);
    }
    if (length < PATH_BYTES) {
        length += (size_t)snprintf(path->text + length, PATH_BYTES - length, "%s", suffix);
    }
    return length < PATH_BYTES || milrt_error("the path for '%s' in %s is too long", name, folder);
}

static bool state_paths(const char *folder, const char *name, Path *draft, Path *final)
{
    return make_path(draft, folder, ".", name, ".new") &&
           make_path(final, folder, "", name, ".npy");
}

static bool marker_path(const char *folder, Path *path)
{
    return make_path(path, folder, ".", "", "complete");
}

static bool make_folders(const char *folder)
{
    Path path;
    if (!make_path(&path, folder, "", "", "")) {
        return false;
    }
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!milrt_system_make_folder(path.text)) {
            return milrt_error("cannot make the folder %s: %s", path.text, strerror(errno));
        }
        *slash = '/';
    }
    return true;
}

static bool exists(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (stream) {
        (void)fclose(stream);
    }
    return stream != NULL;
}

static bool refuse_write(const char *path)
{
    return milrt_error("cannot write %s: %s", path, strerror(errno));
}

/* State. */

static bool settle_state(const char *folder, const char *name, bool complete)
{
    Path draft;
    Path final;
    if (!state_paths(folder, name, &draft, &final)) {
        return false;
    }
    if (!complete) {
        (void)remove(draft.text);
    }
    return !complete || !exists(draft.text) || rename(draft.text, final.text) == 0 ||
           refuse_write(final.text);
}

/* Finishes or discards the drafts of any of the model's functions. */
static bool settle_states(const milrt_model *model, const char *folder)
{
    Path marker;
    if (!marker_path(folder, &marker)) {
        return false;
    }
    const bool complete = exists(marker.text);
    for (int f = 0; f < model->function_count; f++) {
        const milrt_function *function = &model->functions[f];
        for (int i = 0; i < function->tensor_count; i++) {
            const milrt_tensor *tensor = &function->tensors[i];
            if (tensor->role == MILRT_STATE && !settle_state(folder, tensor->name, complete)) {
                return false;
            }
        }
    }
    return !complete || remove(marker.text) == 0 || refuse_write(marker.text);
}

static bool load_array(const char *folder, milrt_array *array)
{
    Path path;
    if (folder && !make_path(&path, folder, "", array->tensor->name, ".npy")) {
        return false;
    }
    const milrt_source source = {folder ? fopen(path.text, "rb") : NULL, path.text, false};
    if (source.stream) {
        const bool done = milrt_read_npy(&source, array);
        (void)fclose(source.stream);
        return done || milrt_help("remove the file to start again from zeros");
    }
    if (folder && errno != ENOENT) {
        return milrt_error("cannot open %s: %s", path.text, strerror(errno));
    }
    return milrt_array_allocate(array, array->tensor->upper, true);
}

static bool take_state_folder(milrt_folders *folders, const milrt_model *model, const char *folder)
{
    if (!make_folders(folder)) {
        return false;
    }
    folders->lock = milrt_system_lock(folder);
    folders->locked = true;
    return settle_states(model, folder);
}

bool milrt_load_state(milrt_folders *folders, const milrt_call *call)
{
    const char *folder = call->options->state_folder;
    for (int i = 0; i < call->function->tensor_count; i++) {
        if (call->arrays[i].tensor->role != MILRT_STATE) {
            continue;
        }
        if (folder && !folders->locked && !take_state_folder(folders, call->model, folder)) {
            return false;
        }
        if (!load_array(folder, &call->arrays[i])) {
            return false;
        }
    }
    return true;
}

/* Drafts. */

static void write_array(FILE *stream, const milrt_model *model, const milrt_array *array,
                        Format format)
{
    const bool is_label = array->tensor->meaning == MILRT_LABEL && milrt_array_count(array) == 1;
    const char *label = is_label ? milrt_label(model, milrt_array_get(array, 0)) : NULL;
    if (format == AS_IMAGE) {
        milrt_write_image(stream, array);
    } else if (label) {
        milrt_write_npy_label(stream, label, model->labels_are_integers);
    } else {
        milrt_write_npy(stream, array);
    }
}

static bool remember_draft(milrt_folders *folders, const Path *path, const Path *final,
                           bool is_state)
{
    const size_t path_bytes = strlen(path->text) + 1;
    const size_t final_bytes = strlen(final->text) + 1;
    Draft *draft = malloc(sizeof *draft + path_bytes + final_bytes);
    if (!draft) {
        return milrt_error("out of memory");
    }
    *draft = (Draft){folders->drafts, is_state, draft->path + path_bytes};
    memcpy(draft->path, path->text, path_bytes);
    memcpy(draft->path + path_bytes, final->text, final_bytes);
    folders->drafts = draft;
    return true;
}

static bool output_paths(const char *folder, const milrt_array *array, int index, Format format,
                         Path *draft, Path *final)
{
    const char *image_suffix = array->tensor->meaning == MILRT_GREY_IMAGE ? ".pgm" : ".ppm";
    const char *suffix = format == AS_IMAGE ? image_suffix : ".npy";
    char name[64];
    (void)snprintf(name, sizeof name, "draft-%lu-%d-%d", milrt_system_run_number(), index,
                   (int)format);
    return make_path(draft, folder, ".", name, "") &&
           make_path(final, folder, "", array->tensor->name, suffix);
}

static bool draft_array(milrt_folders *folders, const milrt_call *call, int index, Format format)
{
    const milrt_options *options = call->options;
    const milrt_array *array = &call->arrays[index];
    const bool is_state = array->tensor->role == MILRT_STATE;
    Path path;
    Path final;
    const bool named =
        is_state ? state_paths(options->state_folder, array->tensor->name, &path, &final)
                 : output_paths(options->output_folder, array, index, format, &path, &final);
    if (!named || !remember_draft(folders, &path, &final, is_state)) {
        return false;
    }
    /* An exclusive open never follows a link. */
    (void)remove(path.text);
    FILE *stream = fopen(path.text, "wbx");
    if (!stream) {
        return refuse_write(final.text);
    }
    write_array(stream, call->model, array, format);
    const bool written = !ferror(stream);
    return (fclose(stream) == 0 && written) || refuse_write(final.text);
}

static bool has_picture(const milrt_array *array)
{
    return milrt_is_image(array->tensor) && milrt_array_count(array) > 0 &&
           array->shape[1] == array->tensor->upper[1];
}

bool milrt_draft_results(milrt_folders *folders, const milrt_call *call)
{
    const milrt_options *options = call->options;
    bool done = !options->output_folder || make_folders(options->output_folder);
    for (int i = 0; done && i < call->function->tensor_count; i++) {
        const milrt_array *array = &call->arrays[i];
        if (array->tensor->role == MILRT_STATE && options->state_folder) {
            done = draft_array(folders, call, i, AS_NPY);
        } else if (array->tensor->role == MILRT_OUTPUT && options->output_folder) {
            done = draft_array(folders, call, i, AS_NPY) &&
                   (!has_picture(array) || draft_array(folders, call, i, AS_IMAGE));
        }
    }
    return done;
}

static void forget_drafts(milrt_folders *folders, bool remove_files)
{
    while (folders->drafts) {
        Draft *draft = folders->drafts;
        folders->drafts = draft->next;
        if (remove_files) {
            (void)remove(draft->path);
        }
        free(draft);
    }
}

static bool mark_complete(const char *folder)
{
    Path marker;
    if (!marker_path(folder, &marker)) {
        return false;
    }
    FILE *stream = fopen(marker.text, "wbx");
    if (!stream) {
        return refuse_write(marker.text);
    }
    (void)fclose(stream);
    return true;
}

/* The state goes last, so that a run that fails can be repeated. */
bool milrt_publish_results(milrt_folders *folders, const milrt_call *call)
{
    for (const Draft *draft = folders->drafts; draft; draft = draft->next) {
        if (!draft->is_state && rename(draft->path, draft->final) != 0) {
            return refuse_write(draft->final);
        }
    }
    const char *folder = call->options->state_folder;
    if (folders->locked && !mark_complete(folder)) {
        return false;
    }
    forget_drafts(folders, false);
    return !folders->locked || settle_states(call->model, folder);
}

void milrt_close_folders(milrt_folders *folders)
{
    forget_drafts(folders, true);
    if (folders->locked) {
        milrt_system_unlock(folders->lock);
    }
}
