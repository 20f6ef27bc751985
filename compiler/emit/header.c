/* NAME.h: the entry points, and the sizes that a caller needs to place everything. */
#include "emit/emit.h"

#include "emit/interface.h"
#include "emit/syntax.h"

#include <inttypes.h>

static void add_repeated_option(Text *text, const char *option, const StringList *values)
{
    for (int i = 0; i < values->count; i++) {
        text_format(text, " %s %s", option, values->items[i]);
    }
}

static const char *options_used(const Options *options)
{
    Text text = {0};
    text_format(&text, "--name %s --target %s --precision %s", options->name, options->target.name,
                options->fast ? "fast" : "faithful");
    add_repeated_option(&text, "--function", &options->functions);
    add_repeated_option(&text, "--shape", &options->shapes);
    add_repeated_option(&text, "--rename", &options->renames);
    if (options->default_bound > 0) {
        text_format(&text, " --default-bound %" PRId64, options->default_bound);
    }
    text_add(&text, options->unfused ? " --unfused" : "");
    return c_comment_text(text_string(&text));
}

static void add_arena_macro(Text *out, const char *prefix, int64_t first, int64_t further)
{
    add_line(out, 0,
             "#define %s_ARENA_BYTES(threads) \\\n"
             "\t(%" PRId64 "U + ((threads) > 1 ? (size_t)(threads) - 1 : 0) * %" PRId64 "U)",
             prefix, first, further);
}

static void add_model_macros(Text *out, const Interface *interface)
{
    const Compilation *compilation = interface->compilation;
    int64_t first = 0;
    int64_t further = 0;
    for (int i = 0; i < interface->entries.count; i++) {
        const Procedure *procedure = interface->entries.items[i].procedure;
        first = procedure->arena_bytes > first ? procedure->arena_bytes : first;
        further = procedure->thread_bytes > further ? procedure->thread_bytes : further;
    }
    const char *macro = interface->macro;
    text_add(out, "/* The arena and the weights must be aligned to this many bytes. */\n");
    add_line(out, 0, "#define %s_ALIGNMENT %" PRId64 "\n", macro,
             target_alignment(&compilation->options->target));
    text_add(out, "/* Enough arena for any function. */\n");
    add_arena_macro(out, macro, first, further);
    add_line(out, 0, "\n#define %s_WEIGHTS_BYTES %" PRId64 "U", macro, compilation->weights->bytes);
    add_line(out, 0, "#define %s_WEIGHTS_LAYOUT 0x%016" PRIx64 "U\n", macro,
             compilation->weights->layout);
    add_line(out, 0, "/* Defined by %s_weights.c, unless the weights are passed as a file. */",
             interface->name);
    add_line(out, 0, "extern const unsigned char %s_weights[];\n", interface->name);
    text_add(out, "/* The functions, tensors and labels, as data. */\n");
    add_line(out, 0, "extern const milrt_model %s_model;", interface->name);
}

static void describe_tensor(Text *out, const Entry *entry, const Tensor *tensor)
{
    static const char *const MEANINGS[] = {
        [FEATURE_ARRAY] = "",
        [FEATURE_GREY_IMAGE] = ", a grey image",
        [FEATURE_RGB_IMAGE] = ", an RGB image",
        [FEATURE_BGR_IMAGE] = ", a BGR image",
        [FEATURE_LABEL] = ", a position among the labels",
        [FEATURE_PROBABILITIES] = ", one for each label",
        [FEATURE_BOXES] = ", centre x, centre y, width and height",
        [FEATURE_BOX_SCORES] = ", a score for each box and label",
    };
    const Feature *feature = tensor->feature;
    const char *role = tensor->role == BUFFER_STATE   ? "state"
                       : tensor->role == BUFFER_INPUT ? "in"
                                                      : "out";
    text_format(out, " *   %s %s: %s%s%s", role, tensor->parameter, dtype_name(tensor->dtype),
                shape_string(tensor->shape), MEANINGS[feature->kind]);
    if (tensor->role == BUFFER_INPUT && feature->optional) {
        text_format(out, "; NULL means all %g", feature->default_value);
    }
    if (tensor->role == BUFFER_INPUT && tensor->flexible && feature->enumerated.count > 0) {
        text_add(out, "; only the model's enumerated shapes");
    }
    const char *joint = "; may overwrite ";
    for (int i = 0; tensor->role == BUFFER_OUTPUT && i < entry->procedure->overwrites.count; i++) {
        const Overwrite *overwrite = &entry->procedure->overwrites.items[i];
        if (entry_tensor(entry, BUFFER_OUTPUT, overwrite->output) == tensor) {
            text_format(out, "%s%s", joint,
                        entry_tensor(entry, BUFFER_INPUT, overwrite->input)->parameter);
            joint = " or ";
        }
    }
    text_add(out, "\n");
}

static void add_entry(Text *out, const Entry *entry)
{
    text_add(out, "\n");
    add_arena_macro(out, entry->macro, entry->procedure->arena_bytes,
                    entry->procedure->thread_bytes);
    bool flexible = false;
    bool stateful = false;
    for (int i = 0; i < entry->tensors.count; i++) {
        const Tensor *tensor = &entry->tensors.items[i];
        add_line(out, 0, "#define %s_ELEMENTS %" PRId64, tensor->macro, tensor->elements);
        flexible |= tensor->flexible;
        stateful |= tensor->role == BUFFER_STATE;
    }
    add_line(out, 0,
             "\n/* The function '%s'. Tensors are row-major, and overlap only as said here.",
             c_comment_text(entry->procedure->graph->function->name));
    for (int i = 0; i < entry->tensors.count; i++) {
        describe_tensor(out, entry, &entry->tensors.items[i]);
    }
    if (stateful) {
        text_add(out, " * State starts as zero bytes, and may be copied and restored freely.\n");
    }
    if (flexible) {
        text_add(out, " * An output needs room for its _ELEMENTS; its actual shape is written.\n");
    }
    text_add(out, " */\n");
    add_signature(out, entry, ";");
}

const char *emit_header(const Compilation *compilation)
{
    const Interface interface = interface_of(compilation);
    Text out = {0};
    add_banner(&out, &interface);
    add_line(&out, 0, "/* Options: %s */", options_used(compilation->options));
    add_line(&out, 0, "#ifndef MILC_GENERATED_%s_H\n#define MILC_GENERATED_%s_H\n", interface.name,
             interface.name);
    text_add(&out, "#include \"milrt_model.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    add_model_macros(&out, &interface);
    for (int i = 0; i < interface.entries.count; i++) {
        add_entry(&out, &interface.entries.items[i]);
    }
    text_add(&out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    return text_string(&out);
}
