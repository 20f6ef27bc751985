/* The part of model.h that stays in this process. */
#include "read/read.h"
#include "support/model.h"
#include "toolchain/platform.h"

#include <string.h>

typedef struct {
    const char *mil;
    const Options *options;
} Request;

const char *mil_main(const char *parameters, const char *body, const char *results)
{
    return string_format("program(1.3)\n{\n    func main<ios18>(%s) {\n%s\n    } -> (%s);\n}\n",
                         parameters, body, results);
}

const Compilation *compile_text(const char *mil, const Options *options)
{
    if (!options) {
        const Options usual = {.name = "model", .target = platform_find("portable")->target};
        options = duplicate(&usual, sizeof usual);
    }
    return compile_model(read_model_text("model.mil", mil, strlen(mil)), options);
}

static void compile_request(void *context)
{
    const Request *request = context;
    (void)compile_text(request->mil, request->options);
}

const char *compile_errors(const char *mil, const Options *options)
{
    const char *report = attempt(compile_request, &(Request){mil, options});
    return report ? string_copy(report, strlen(report)) : "";
}
