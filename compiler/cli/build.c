/* milc build */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/job.h"

static Product chosen_product(const Arguments *arguments)
{
    const bool is_static = argument_is_given(arguments, OPTION_LIB);
    const bool is_shared = argument_is_given(arguments, OPTION_SHARED);
    if (is_static && is_shared) {
        fail_usage("give --lib or --shared, not both");
    }
    if (is_static || is_shared) {
        return is_static ? PRODUCT_STATIC_LIBRARY : PRODUCT_SHARED_LIBRARY;
    }
    if (arguments->operands.count > 1) {
        fail_usage("a program runs one model; for several, add --lib or --shared");
    }
    return PRODUCT_PROGRAM;
}

static const char *default_path(Product product, const char *name)
{
    if (product == PRODUCT_PROGRAM) {
        return name;
    }
    return string_format("lib%s.%s", name, product == PRODUCT_STATIC_LIBRARY ? "a" : "so");
}

int command_build(const Arguments *arguments)
{
    const Product product = chosen_product(arguments);
    const Job job = job_read(arguments);
    const char *path =
        argument_value(arguments, OPTION_OUTPUT_FILE, default_path(product, job.options[0].name));
    if (string_ends_with(path, "/")) {
        fail_usage("-o is the folder '%s', but must name the file to write", path);
    }
    const CompilationList compilations = job_compile(&job);
    const Binary binary = {job_toolchain(&job), product, compilations, job.weights};
    Outputs *outputs = outputs_staged(path_folder(path), path_last_name(path));
    deliver_binary(outputs, path_last_name(path), &binary);
    job_commit(&job, outputs, path);
    return 0;
}
