/* NAME.c: the layout of the weights, the formulas, a function for each procedure, and the model's
 * description. */
#include "emit/emit.h"

#include "emit/writer.h"
#include "milrt.h"

#include <inttypes.h>

static const char VIEW_MACROS[] =
    "/* A matrix at a byte offset, with the strides of its rows and columns in elements. A nested\n"
    " * axis first runs through inner factors {extent, stride}. A step's `finish` is\n"
    " * {function, operands, their count, strips}. */\n"
    "#define VIEW(type, memory, offset, rows, columns) \\\n"
    "\tNESTED(type, memory, offset, rows, NULL, columns, NULL)\n"
    "#define NESTED(type, memory, offset, rows, inner_rows, columns, inner_columns) \\\n"
    "\t{MILRT_##type, memory, offset, {rows, inner_rows}, {columns, inner_columns}}\n\n";

/* A struct, so that adding a weight shifts no number. */
static void add_weights_layout(Text *out, const Interface *interface)
{
    const WeightStore *store = interface->compilation->weights;
    add_line(out, 0, "/* The layout of %s.weights. */", interface->name);
    text_add(out, "typedef struct {\n\tmilrt_weights_header header;\n");
    for (int i = 0; i < store->items.count; i++) {
        const WeightItem *item = store->items.items[i];
        add_line(out, 1, "_Alignas(%" PRId64 ") uint8_t %s[%" PRId64 "];", item->alignment,
                 item->name, item->bytes);
    }
    text_add(out, "} layout;\n\n");
    add_line(out, 0, "_Static_assert(sizeof(layout) == %s_WEIGHTS_BYTES, \"%s.h is out of date\");",
             interface->macro, interface->name);
    text_add(out, "#define AT(member) offsetof(layout, member)\n\n");
}

const char *emit_source(const Compilation *compilation)
{
    const Interface interface = interface_of(compilation);
    FormulaSet formulas = {0};
    for (int i = 0; i < interface.entries.count; i++) {
        reserve_formula_name(&formulas, interface.entries.items[i].symbol);
    }
    Text functions = {0};
    for (int i = 0; i < interface.entries.count; i++) {
        add_function(&functions, &interface, &interface.entries.items[i], &formulas);
    }

    Text out = {0};
    add_banner(&out, &interface);
    add_line(&out, 0, "#include \"%s.h\"\n\n#include \"milrt_steps.h\"\n", interface.name);
    add_line(&out, 0, "#if MILRT_ABI != %d\n#error \"%s.c needs runtime ABI %d\"\n#endif\n",
             MILRT_ABI, interface.name, MILRT_ABI);
    add_weights_layout(&out, &interface);
    add_formulas(&out, &formulas);
    text_add(&out, VIEW_MACROS);
    text_add(&out, text_string(&functions));
    add_description(&out, &interface);
    return text_string(&out);
}
