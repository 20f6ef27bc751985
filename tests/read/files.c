/* Weight files, things that are not models, and paths that try to leave the model. */
#include "fixtures.h"

#include "base/file.h"
#include "read/blob.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char pointer[] = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

static void write_blob_program(const char *path, const char *type, const char *file,
                               const char *offset)
{
    const char *body = string_format(
        "%s w = const()[val = %s(BLOBFILE(path = string(\"%s\"), offset = uint64(%s)))];", type,
        type, file, offset);
    fixture_write(path, fixture_main("()", body, "w"));
}

static void write_usual_program(const char *path)
{
    write_blob_program(path, "tensor<uint4, [3]>", "@model_path/weights/weight.bin", "64");
}

static Text usual_weights(void)
{
    return fixture_weights(11, "\x21\x0F", 2);
}

static const char *weights_of(const char *path)
{
    const MilOp *op = read_model(path)->functions.items[0].program->body.ops.items[0];
    return fixture_value(op->attributes.items[0].bindings.items[0].value);
}

static void read_weights(void *path)
{
    (void)weights_of(path);
}

static const char *weights_refusal(const char *path)
{
    return attempt(read_weights, (void *)path);
}

TEST(weights_are_opened_only_on_use)
{
    write_usual_program("m/model.mil");
    const Model *model = read_model("m");
    CHECK_INTEGER(model->blob_files.count, 1);
    CHECK_STRING(blob_file_path(model->blob_files.items[0]), "m/weights/weight.bin");
    CHECK_STRING(blob_file_absence(model->blob_files.items[0]), "is missing");
    CHECK_CONTAINS(weights_refusal("m"),
                   "m/model.mil:2:38: error: the weight file 'm/weights/weight.bin' is missing");

    fixture_write("m/weights/weight.bin", pointer);
    CHECK_STRING(blob_file_absence(read_model("m")->blob_files.items[0]), "is a Git LFS pointer");
    CHECK_CONTAINS(weights_refusal("m"), "git lfs pull");
    fixture_write("m/weights/weight.bin", fixture_program);
    CHECK_CONTAINS(weights_refusal("m"), "is not a Core ML weight file");
    fixture_write_bytes("m/weights/weight.bin", usual_weights());
    CHECK_STRING(weights_of("m"), "uint4[3](1 2 15)");
}

TEST(weights_cut_anywhere_are_called_truncated)
{
    write_usual_program("m/model.mil");
    for (Text cut = usual_weights(); cut.length > 0;) {
        cut.length--;
        fixture_write_bytes("m/weights/weight.bin", cut);
        CHECK_CONTAINS(weights_refusal("m"), "is truncated");
    }
}

TEST(a_blob_must_match_its_value)
{
    static const char *const cases[][3] = {
        {"tensor<uint4, [5]>", "64", "has 2 bytes of uint4 at offset 64, not this uint4[5]"},
        {"tensor<int4, [3]>", "64", "not this int4[3]"},
        {"tensor<uint4, [3]>", "0", "has no blob at offset 0"},
        {"tensor<uint4, [3]>", "18446744073709551615", "is truncated"},
    };
    fixture_write_bytes("m/w", usual_weights());
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_blob_program("m/model.mil", cases[i][0], "@model_path/w", cases[i][1]);
        CHECK_CONTAINS(weights_refusal("m"), cases[i][2]);
    }
}

TEST(a_blob_may_lie_past_four_gibibytes)
{
    const int64_t far = INT64_C(5) << 30;
    if (sizeof(size_t) < sizeof far) {
        test_skip("this host cannot map such a file");
    }
    write_usual_program("m/model.mil");
    const Text weights = usual_weights();
    element_set_integer(DTYPE_UINT64, weights.bytes + 64, 2, far);
    fixture_write_bytes("m/weights/weight.bin", weights);
    FILE *file = fopen("m/weights/weight.bin", "r+b");
    CHECK(file);
    CHECK(fseeko(file, (off_t)far, SEEK_SET) == 0 && fputs("\x54\x06", file) >= 0);
    CHECK(fclose(file) == 0);
    CHECK_STRING(weights_of("m"), "uint4[3](4 5 6)");
}

TEST(no_stated_path_leaves_the_model)
{
    fixture_write_bytes("outside", usual_weights());
    const char *const paths[] = {"@model_path/../outside", "a/../../outside", "..",
                                 path_resolve("outside")};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        write_blob_program("m/model.mil", "tensor<uint4, [3]>", paths[i], "64");
        CHECK_CONTAINS(fixture_refusal("m"), "leads outside the model");
    }
    fixture_write("p/Manifest.json", "{\"rootModelIdentifier\": \"R\", \"itemInfoEntries\": "
                                     "{\"R\": {\"path\": \"../../outside\"}}}");
    CHECK_CONTAINS(fixture_refusal("p"), "leads outside the model");
}

TEST(no_link_leaves_the_model)
{
    write_usual_program("m/model.mil");
    write_usual_program("m2/model.mil");
    fixture_write_bytes("m2/weights/weight.bin", usual_weights());
    CHECK(symlink("../m2/weights", "m/weights") == 0);
    CHECK_CONTAINS(weights_refusal("m"), "is a symbolic link to somewhere outside the model");

    CHECK(remove("m/model.mil") == 0 && symlink("../m2/model.mil", "m/model.mil") == 0);
    CHECK_CONTAINS(fixture_refusal("m"), "'m/model.mil' is a symbolic link");
    CHECK(!fixture_refusal("m/model.mil"));
}

TEST(ordinary_links_and_folder_names_work)
{
    write_usual_program("caf\xC3\xA9 1.0.mlmodelc/model.mil");
    fixture_write_bytes("caf\xC3\xA9 1.0.mlmodelc/real/weight.bin", usual_weights());
    CHECK(symlink("real", "caf\xC3\xA9 1.0.mlmodelc/weights") == 0);
    CHECK(symlink("caf\xC3\xA9 1.0.mlmodelc", "latest") == 0);
    CHECK_STRING(weights_of("latest//"), "uint4[3](1 2 15)");
    CHECK_STRING(read_model("latest/.")->name, "caf\xC3\xA9 1.0");

    write_usual_program("repo/blobs/1");
    fixture_write_bytes("repo/blobs/2", usual_weights());
    fixture_write("repo/snapshots/r/m/weights/.keep", "");
    CHECK(symlink("../../../blobs/1", "repo/snapshots/r/m/model.mil") == 0);
    CHECK(symlink("../../../../blobs/2", "repo/snapshots/r/m/weights/weight.bin") == 0);
    CHECK_STRING(weights_of("repo/snapshots/r/m"), "uint4[3](1 2 15)");
    CHECK(rename("repo/snapshots", "repo/elsewhere") == 0);
    CHECK_CONTAINS(fixture_refusal("repo/elsewhere/r/m"), "outside the model");
}

TEST(a_pipe_is_refused_without_waiting)
{
    write_usual_program("m/model.mil");
    CHECK(mkdir("m/weights", 0700) == 0 && mkfifo("m/weights/weight.bin", 0600) == 0);
    CHECK_CONTAINS(weights_refusal("m"), "is a pipe, socket or device");
    CHECK_CONTAINS(fixture_refusal("m/weights/weight.bin"), "is a pipe, socket or device");
}

TEST(what_is_not_a_model_is_named)
{
    static const char *const cases[][4] = {
        {"a.zip", "PK\3\4....", "a.zip", "'a.zip' is a zip archive\n    help: unzip it"},
        {"b.mil", "", "b.mil", "'b.mil' is empty"},
        {"c.mil", "<!DOCTYPE html>", "c.mil", "is a web page"},
        {"d.mil", "progam(1.0)", "d.mil", "d.mil:1:1: error: expected 'program'"},
        {"e.txt", "hello", "e.txt", "'e.txt' is not a Core ML model"},
        {"f/model.mil", pointer, "f", "'f/model.mil' is a Git LFS pointer"},
        {"g/Manifest.json", pointer, "g", "git lfs pull"},
        {"h/Manifest.json", "{}", "h/Manifest.json", "gives no path for the package's root model"},
        {"i/model.espresso.net", "{}", "i", "i: error: this is an old NeuralNetwork model"},
        {"j/notes.txt", "", "j", "the folder 'j' holds no model"},
        {"k/x.mlpackage/y", "", "k", "name the model itself, such as 'k/x.mlpackage'"},
        {"l/model.mil/y", "", "l", "'l/model.mil' is a folder"},
        {"m/coremldata.bin", "short", "m", "damaged or truncated"},
        {"n", "", "absent", "'absent' is missing"},
        {"o", "", "o/below", "cannot be read"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        fixture_write(cases[i][0], cases[i][1]);
        CHECK_CONTAINS(fixture_refusal(cases[i][2]), cases[i][3]);
    }
    fixture_write_bytes("m/coremldata.bin", fixture_coremldata(500, ""));
    CHECK_CONTAINS(fixture_refusal("m"), "an old NeuralNetwork model");
    fixture_write_bytes("m/coremldata.bin", fixture_coremldata(502, ""));
    CHECK_CONTAINS(fixture_refusal("m"), "the program 'm/model.mil' is missing");
}

TEST(a_file_over_the_limit_is_refused)
{
    fixture_write("m/model.mil", "program");
    CHECK(truncate("m/model.mil", (1 << 30) + 1) == 0);
    CHECK_CONTAINS(fixture_refusal("m/model.mil"), "the limit for its kind is 1073741824");
}
