#include "deliver/weights_files.h"

#include "base/hash.h"
#include "base/identifier.h"
#include "system/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    BYTES_PER_LINE = 24,
    /* Beyond this, weights among other constants would push those out of the code's reach. */
    LARGE_BYTES = 1 << 30,
    SHOWN_BYTES = 1 << 24,
};

#define LOCATOR_TEMPLATE                                                             \
    GENERATED_MARK ". By its own path it tells @_weights.c where @.weights is. */\n" \
                   "$_EMBED(__FILE__, \"s\");\n"

/* In a template, @ stands for the model's name and $ for that in capitals. */
static const char settings_template[] =
    " * Define $_WEIGHTS_SECTION (a string) or $_WEIGHTS_ALIGN to place them. */\n"
    "extern const unsigned char @_weights[];\n\n"
    "#ifndef $_WEIGHTS_ALIGN\n"
    "#define $_WEIGHTS_ALIGN ";

static const char array_template[] = "#ifdef $_WEIGHTS_SECTION\n"
                                     "__attribute__((section($_WEIGHTS_SECTION)))\n"
                                     "#endif\n"
                                     "#ifdef __TINYC__\n"
                                     "__attribute__((aligned($_WEIGHTS_ALIGN)))\n"
                                     "#else\n"
                                     "_Alignas($_WEIGHTS_ALIGN)\n"
                                     "#endif\n"
                                     "const unsigned char @_weights[] = {\n";

/* The assembler looks for a file from the folder that it runs in, and under LTO it is not even
 * given the -I flags. An absolute path would tie this file to one checkout. So the path comes
 * from __FILE__ in a neighbour, NAME.weight, which lacks only the last letter. It is quoted twice,
 * and unquoted once by .irp, so that its quotes and backslashes survive. */
static const char embed_template[] =
    "#define $_QUOTE(text) #text\n"
    "#define $_TEXT(macro) $_QUOTE(macro)\n"
    "#define $_SYMBOL $_TEXT(__USER_LABEL_PREFIX__) \"@_weights\"\n"
    "#ifdef __ELF__\n"
    "#define $_ENTER \".pushsection \" $_WEIGHTS_SECTION \",\\\"a\\\"\\n\"\n"
    "#define $_LEAVE \".type @_weights, %object\\n.size @_weights, . - @_weights\\n.popsection\"\n"
    "#else\n"
    "#define $_ENTER \".section \" $_WEIGHTS_SECTION \"\\n\"\n"
    "#define $_LEAVE \".text\"\n"
    "#endif\n"
    "#define $_EMBED(path, ending) __asm__($_ENTER \\\n"
    "    \".balign \" $_TEXT($_WEIGHTS_ALIGN) \"\\n.globl \" $_SYMBOL \"\\n\" $_SYMBOL \":\\n\" "
    "\\\n"
    "    \".irp path, \" $_QUOTE(path) \"\\n.incbin \\\"\\\\path\\\\()\" ending "
    "\"\\\"\\n.endr\\n\" "
    "\\\n"
    "    \"/* \" $_CONTENTS \" */\\n\" $_LEAVE)\n"
    "#define $_EMBED_FILE(path) $_EMBED(path, \"\")\n\n"
    "#if defined($_WEIGHTS_FILE)\n"
    "$_EMBED_FILE($_WEIGHTS_FILE);\n"
    "#elif __has_include(\"@.weight\")\n"
    "#include \"@.weight\"\n"
    "#else\n"
    "$_EMBED_FILE(\"@.weights\");\n"
    "#endif\n";

static const char *const section_templates[] = {
    "#ifndef $_WEIGHTS_SECTION\n"
    "#if defined(__APPLE__)\n"
    "#define $_WEIGHTS_SECTION \"__TEXT,__const\"\n"
    "#elif !defined(__ELF__)\n"
    "#define $_WEIGHTS_SECTION \".rdata,\\\"dr\\\"\"\n",

    "#elif defined(__x86_64__)\n"
    "#define $_WEIGHTS_SECTION \".lrodata.@_weights\"\n",

    "#else\n"
    "#define $_WEIGHTS_SECTION \".rodata.@_weights\"\n"
    "#endif\n"
    "#endif\n",
};

typedef struct {
    const WeightStore *store;
    Output *output;
    int64_t done;
    uint64_t hash;
} WeightsWriter;

bool weights_are_linked(WeightsMode mode)
{
    return mode.form == WEIGHTS_EMBED || mode.form == WEIGHTS_ARRAY;
}

bool weights_are_read(WeightsMode mode)
{
    return mode.form != WEIGHTS_NONE && !mode.random;
}

static const char *expand(const char *template, const WeightStore *store)
{
    const char *name = store->options->name;
    Text text = {0};
    for (const char *next = template; *next; next++) {
        if (*next == '@' || *next == '$') {
            text_add(&text, *next == '@' ? name : identifier_upper(name));
        } else {
            text_add_bytes(&text, next, 1);
        }
    }
    return text_string(&text);
}

static Text source_opening(const WeightStore *store, WeightsMode mode)
{
    Text text = {0};
    text_format(&text, GENERATED_MARK ": the weights of '%s'%s. Do not edit.\n",
                store->options->name, mode.random ? ", as random stand-ins" : "");
    text_format(&text, "%s%" PRId64 "\n#endif\n", expand(settings_template, store),
                target_alignment(&store->options->target));
    return text;
}

static void advance(WeightsWriter *writer, size_t count)
{
    const int64_t before = writer->done;
    writer->done += (int64_t)count;
    if (writer->done / SHOWN_BYTES != before / SHOWN_BYTES) {
        progress_show("packing weights: %" PRId64 " of %" PRId64 " MiB", writer->done >> 20,
                      writer->store->bytes >> 20);
    }
}

static void write_bytes(void *context, const void *bytes, size_t count)
{
    WeightsWriter *writer = context;
    output_write(writer->output, bytes, count);
    advance(writer, count);
}

static void write_and_hash(void *context, const void *bytes, size_t count)
{
    WeightsWriter *writer = context;
    writer->hash = hash_bytes(writer->hash, bytes, count);
    write_bytes(writer, bytes, count);
}

static void write_numbers(void *context, const void *bytes, size_t count)
{
    WeightsWriter *writer = context;
    char buffer[1 << 14];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t written = writer->done + (int64_t)i + 1;
        const bool ends_line = written % BYTES_PER_LINE == 0 || written == writer->store->bytes;
        length += (size_t)snprintf(buffer + length, sizeof buffer - length,
                                   ends_line ? "%u,\n" : "%u,", ((const uint8_t *)bytes)[i]);
        if (length + sizeof "255,\n" > sizeof buffer || i + 1 == count) {
            output_write(writer->output, buffer, length);
            length = 0;
        }
    }
    advance(writer, count);
}

void append_weights(Output *output, const WeightStore *store, WeightsMode mode)
{
    store_write(store, mode.random, write_bytes, &(WeightsWriter){store, .output = output});
}

void deliver_weights_file(Outputs *outputs, const WeightStore *store, WeightsMode mode)
{
    Output *output = output_open(outputs, expand("@.weights", store), false);
    append_weights(output, store, mode);
    output_close(output);
}

static void deliver_array(Outputs *outputs, const WeightStore *store, WeightsMode mode)
{
    Text opening = source_opening(store, mode);
    text_add(&opening, expand(array_template, store));
    Output *output = output_open(outputs, expand("@_weights.c", store), true);
    output_write(output, opening.bytes, opening.length);
    store_write(store, mode.random, write_numbers, &(WeightsWriter){store, .output = output});
    output_write(output, "};\n", strlen("};\n"));
    output_close(output);
}

static void deliver_embedded(Outputs *outputs, const WeightStore *store, WeightsMode mode)
{
    WeightsWriter writer = {store,
                            .output = output_open(outputs, expand("@.weights", store), false)};
    store_write(store, mode.random, write_and_hash, &writer);
    output_close(writer.output);

    Text text = source_opening(store, mode);
    text_add(&text, expand(section_templates[0], store));
    if (store->bytes > LARGE_BYTES) {
        text_add(&text, expand(section_templates[1], store));
    }
    text_add(&text, expand(section_templates[2], store));
    text_format(&text, "\n/* It changes with %s.weights, so that builds notice. */\n",
                store->options->name);
    text_format(&text, "#define %s \"%" PRId64 " bytes, hash %016" PRIx64 "\"\n\n",
                expand("$_CONTENTS", store), store->bytes, writer.hash);
    text_add(&text, expand(embed_template, store));
    outputs_add_text(outputs, expand("@.weight", store), expand(LOCATOR_TEMPLATE, store));
    outputs_add_text(outputs, expand("@_weights.c", store), text_string(&text));
}

void deliver_weights(Outputs *outputs, const WeightStore *store, WeightsMode mode)
{
    switch (mode.form) {
    case WEIGHTS_EMBED:
        deliver_embedded(outputs, store, mode);
        return;
    case WEIGHTS_ARRAY:
        deliver_array(outputs, store, mode);
        outputs_retire(outputs, expand("@.weights", store), "milc");
        break;
    case WEIGHTS_FILE:
        deliver_weights_file(outputs, store, mode);
        outputs_retire(outputs, expand("@_weights.c", store), GENERATED_MARK);
        break;
    case WEIGHTS_NONE:
        return;
    }
    outputs_retire(outputs, expand("@.weight", store), GENERATED_MARK);
}
