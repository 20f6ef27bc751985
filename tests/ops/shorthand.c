#include "shorthand.h"

#include "read/read.h"

#include <ctype.h>
#include <string.h>

#define TUPLE "tuple<tuple<string, "
#define RANGES_TYPE "dict<string, list<tensor<int32, [2]>, ?>>"
#define SHAPES_TYPE "dict<string, dict<string, tensor<int32, [?]>>>"

static const char *closing(const char *open, char close)
{
    const char *end = strchr(open, close);
    CHECK(end);
    return end;
}

/* Appends what the word at `at` stands for, and returns what follows it. */
static const char *expand_word(Text *text, const char *at)
{
    const char *end = at;
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    const char *word = string_copy(at, (size_t)(end - at));
    const bool ranges = string_equal(word, "RANGES");
    Dtype dtype = DTYPE_BOOL;
    if (*end == '[' && dtype_from_name(word, &dtype)) {
        const char *last = closing(end, ']');
        text_format(text, "tensor<%s, %.*s]>", word, (int)(last - end), end);
        return last + 1;
    }
    if (ranges || string_equal(word, "SHAPES")) {
        const char *last = closing(end, ')');
        text_format(text, "[FlexibleShapeInformation = " TUPLE "%s>>(((\"%s\", {%.*s})))]",
                    ranges ? RANGES_TYPE : SHAPES_TYPE, ranges ? "RangeDims" : "EnumeratedShapes",
                    (int)(last - end - 1), end + 1);
        return last + 1;
    }
    text_add(text, word);
    return end;
}

const char *program_from_shorthand(const char *functions)
{
    Text text = {0};
    text_add(&text, "program(1.3) { ");
    for (const char *at = functions; *at;) {
        if (isalpha((unsigned char)*at)) {
            at = expand_word(&text, at);
        } else {
            text_add_bytes(&text, at++, 1);
        }
    }
    text_add(&text, " }");
    return text_string(&text);
}

Graph *lower_shorthand(const char *functions, const char *const *shapes)
{
    const char *text = program_from_shorthand(functions);
    const ModelFunction *function =
        read_model_text("model.mil", text, strlen(text))->functions.items;
    Options *options = NEW(Options);
    for (int i = 0; shapes && shapes[i]; i++) {
        LIST_PUSH(options->shapes, shapes[i]);
    }
    check_ops_supported(&function, 1);
    return lower_function(bound_inputs(&function, 1, options)[0], options);
}

typedef struct {
    const char *functions;
    const char *const *shapes;
} Request;

static void lower_request(void *context)
{
    const Request *request = context;
    lower_shorthand(request->functions, request->shapes);
}

const char *refusal_of_shorthand(const char *functions, const char *const *shapes)
{
    Request request = {functions, shapes};
    const char *report = attempt(lower_request, &request);
    if (!report) {
        FAIL("this should be refused: %s", functions);
    }
    return report;
}

int count_body_nodes(const Graph *graph, NodeKind kind)
{
    int count = 0;
    for (int i = 0; i < graph->body->nodes.count; i++) {
        count += graph->body->nodes.items[i]->kind == kind;
    }
    return count;
}
