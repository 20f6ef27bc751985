#include "cli/samples.h"

#include "system/folder.h"

#include <string.h>
#include <sys/stat.h>

void sample_write(const char *folder, float factor)
{
    struct {
        uint32_t header[16];
        uint32_t record[16];
        float values[64];
    } blob = {.header = {1, 2}, .record = {0xDEADBEEF, 2, sizeof blob.values, 0, 128}};
    for (int i = 0; i < COUNT_OF(blob.values); i++) {
        blob.values[i] = factor;
    }
    write_file_bytes(path_join(folder, "weights/weight.bin"), &blob, sizeof blob);
    write_file(
        path_join(folder, "model.mil"),
        mil_main("tensor<fp32, [64]> x",
                 "tensor<fp32, [64]> factor = const()[val = tensor<fp32, [64]>(BLOBFILE("
                 "path = string(\"@model_path/weights/weight.bin\"), offset = uint64(64)))];\n"
                 "tensor<fp32, [64]> y = mul(x = x, y = factor);",
                 "y"));
}

void sample_write_stateful(const char *path)
{
    write_file(path,
               "program(1.3) {\n"
               "func add<ios18>(state<tensor<fp16, [256]>> total, tensor<fp16, [?, 256]> x)\n"
               "[FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "
               "tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>(((\"DefaultShapes\", "
               "{{\"x\", [2, 256]}}), (\"RangeDims\", {{\"x\", [[1, 8], [256, 256]]}})))] {\n"
               "  tensor<fp16, [?, 256]> shares = softmax(x = x, axis = int32(-1));\n"
               "  tensor<fp16, [256]> sum = reduce_sum(x = shares, axes = tensor<int32, [1]>([0]), "
               "keep_dims = bool(false));\n"
               "  tensor<fp16, [256]> before = read_state(input = total);\n"
               "  tensor<fp16, [256]> var_7 = add(x = before, y = sum);\n"
               "  write_state(data = var_7, input = total);\n"
               "} -> (var_7);\n"
               "func peek<ios18>(state<tensor<fp16, [256]>> total, tensor<fp16, [1]> scale) {\n"
               "  tensor<fp16, [256]> now = read_state(input = total);\n"
               "  tensor<fp16, [256]> seen = mul(x = now, y = scale);\n"
               "} -> (seen);\n"
               "}\n");
}

void sample_write_lfs_pointer(const char *path)
{
    write_file(path, "version https://git-lfs.github.com/spec/v1\n"
                     "oid sha256:0000000000000000000000000000000000000000000000000000000000000000\n"
                     "size 384\n");
}

void sample_write_compiler(void)
{
    write_file("mock-cc", "#!/bin/sh\n"
                          "printf '%s\\n' \"$(printf '<%s>' \"$@\")\" >> mock.log\n"
                          "while [ \"$1\" != -o ]; do shift; done\n"
                          "printf '#!/bin/sh\\necho ran \"$@\"\\n' > \"$2\" && chmod +x \"$2\"\n");
    CHECK(chmod("mock-cc", 0755) == 0);
    write_file("mock.log", "");
}

int sample_compiler_calls(const char *part)
{
    int count = 0;
    for (const char *line = read_file("mock.log"); *line; line += strcspn(line, "\n") + 1) {
        count += strstr(string_copy(line, strcspn(line, "\n")), part) != NULL;
    }
    return count;
}

const char *sample_listing(const char *folder)
{
    const StringList names = folder_entries(folder);
    return string_join(&names, " ");
}

void check_refusal(const char *file, int line, Outcome outcome, int status, const char *part)
{
    check_contains(file, line, outcome.err, part);
    check_integer(file, line, "the exit status", outcome.status, status);
    check_string(file, line, outcome.out, "");
}
