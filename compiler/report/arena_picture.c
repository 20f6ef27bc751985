#include "report/arena_picture.h"

#include "read/unicode.h"
#include "report/words.h"

#include <inttypes.h>
#include <string.h>

/* In pixels. */
enum {
    MARGIN = 16,
    GAP = 8,
    ROW = 16,
    BASELINE = 12,
    LETTER = 7, /* at least the width of one, in a monospaced font of 11 */
    HEADING = 64,
    ARENA_WIDTH = 720,
    LONGEST_NAME = 64, /* in letters */
    ROWS_PER_RULER = 50,
    TICKS = 4,
};

static const char STYLE[] = "<style>\n"
                            "text { font-family: monospace; font-size: 11px; fill: #222 }\n"
                            ".heading { font-size: 14px; font-weight: bold }\n"
                            ".step { text-anchor: end }\n"
                            ".faint { fill: #666 }\n"
                            ".stripe { fill: #f4f4f4 }\n"
                            ".buffer { stroke: #444; stroke-width: 0.5 }\n"
                            ".buffer:hover { stroke: #000; stroke-width: 2 }\n"
                            "line { stroke: #ccc }\n"
                            "</style>\n";

static const char *const COLOURS[] = {"#9ecae1", "#fdd0a2", "#a1d99b", "#dadaeb",
                                      "#fcbba1", "#ffed9e", "#9edae5", "#f7b6d2"};
static const char SCRATCH_COLOUR[] = "#dcdcdc";

typedef LIST(const Buffer *) BufferList;

typedef struct {
    Text *out;
    const Procedure *procedure;
    int left;            /* of the arena */
    int *tops;           /* of each step's row */
    BufferList *created; /* by each step */
    int right;           /* of the longest line so far */
} Chart;

static const char *escaped(const char *string)
{
    Text text = {0};
    for (const char *next = printable(unicode_copy(string, strlen(string))); *next; next++) {
        /* XML has no place for U+FFFE and U+FFFF, even as references. */
        if (string_starts_with(next, "\xEF\xBF\xBE") || string_starts_with(next, "\xEF\xBF\xBF")) {
            text_add(&text, "?");
            next += 2;
        } else if (strchr("<>&\"'", *next)) {
            text_format(&text, "&#%d;", *next);
        } else {
            text_add_bytes(&text, next, 1);
        }
    }
    return text_string(&text);
}

/* Names of steps and buffers are ASCII, and differ most at their ends. */
static const char *shortened(const char *name, int letters)
{
    const int length = (int)strlen(name);
    return length <= letters ? name : string_format("..%s", name + length - letters + 2);
}

static void add_label(Chart *chart, const char *style, int x, int top, const char *words)
{
    text_format(chart->out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>\n", style, x,
                top + BASELINE, escaped(words));
    const int letter = string_equal(style, "heading") ? LETTER + 2 : LETTER;
    const int end = string_equal(style, "step") ? x : x + letter * (int)strlen(words);
    chart->right = end > chart->right ? end : chart->right;
}

static double position_of(const Chart *chart, int64_t offset)
{
    const int64_t total = chart->procedure->arena_bytes;
    return chart->left + (total > 0 ? ARENA_WIDTH * (double)offset / (double)total : 0);
}

static const char *step_label(const Step *step)
{
    static const char *const CONTROL[] = {
        [STEP_READ_SIZE] = "(read a size)",   [STEP_REQUIRE] = "(check)", [STEP_LOOP] = "(loop)",
        [STEP_LEAVE_UNLESS] = "(leave loop)", [STEP_IF] = "(if)",         [STEP_ELSE] = "(else)",
        [STEP_IF_ABSENT] = "(if absent)",     [STEP_END] = "(end)"};
    return step->kind == STEP_KERNEL ? shortened(step->name, LONGEST_NAME) : CONTROL[step->kind];
}

static bool is_scratch(const Chart *chart, const Buffer *buffer)
{
    return chart->procedure->steps.items[buffer->first_step]->scratch == buffer;
}

/* A buffer that overwrites another in place keeps its colour. */
static const char *colour_of(const Chart *chart, const Buffer *buffer, const char **colours)
{
    if (is_scratch(chart, buffer)) {
        return SCRATCH_COLOUR;
    }
    const char *inherited = buffer->reuses ? colours[buffer->reuses->id] : NULL;
    return inherited ? inherited : COLOURS[buffer->id % COUNT_OF(COLOURS)];
}

static void add_buffer(Chart *chart, const Buffer *buffer, const char *colour)
{
    const double x = position_of(chart, buffer->offset);
    const double width = position_of(chart, buffer->offset + buffer->bytes) - x;
    const int top = chart->tops[buffer->first_step];
    text_format(chart->out,
                "<rect class=\"buffer\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" "
                "fill=\"%s\"><title>%s: %" PRId64 " bytes at %" PRId64 "</title></rect>\n",
                x, top, width < 1 ? 1 : width, chart->tops[buffer->last_step] + ROW - top, colour,
                escaped(buffer->name), buffer->bytes, buffer->offset);
    const char *name = is_scratch(chart, buffer) ? "scratch" : buffer->name;
    const int letters = ((int)width - 4) / LETTER;
    if (letters >= (int)strlen("scratch")) {
        add_label(chart, is_scratch(chart, buffer) ? "faint" : "name", (int)x + 3, top,
                  shortened(name, letters));
    }
}

/* Many buffers are too narrow for a name, so each is also listed beside the step that makes it. */
static const char *created_text(const Chart *chart, int step)
{
    const BufferList *buffers = &chart->created[step];
    StringList parts = {0};
    for (int i = 0; i < buffers->count; i++) {
        const Buffer *buffer = buffers->items[i];
        if (!is_scratch(chart, buffer)) {
            LIST_PUSH(parts, string_format("%s %s%s", shortened(buffer->name, LONGEST_NAME),
                                           bytes_string(buffer->bytes),
                                           buffer->reuses ? " in place" : ""));
        }
    }
    return string_join(&parts, ", ");
}

static void add_ruler(Chart *chart, int top)
{
    for (int i = 0; i <= TICKS; i++) {
        const int x = chart->left + ARENA_WIDTH * i / TICKS;
        text_format(chart->out, "<line x1=\"%d\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>\n", x, top, x,
                    top + ROW);
        add_label(chart, "faint", x + 3, top,
                  bytes_string(chart->procedure->arena_bytes / TICKS * i));
    }
}

/* Returns where they end. */
static int add_rows(Chart *chart, int top)
{
    const Procedure *procedure = chart->procedure;
    for (int i = 0; i < procedure->steps.count; i++, top += ROW) {
        if (i % ROWS_PER_RULER == 0) {
            add_ruler(chart, top);
            top += ROW;
        }
        chart->tops[i] = top;
        if (i % 2 == 0) {
            text_format(chart->out,
                        "<rect class=\"stripe\" y=\"%d\" width=\"100%%\" height=\"%d\"/>\n", top,
                        ROW);
        }
        add_label(chart, "step", chart->left - GAP, top, step_label(procedure->steps.items[i]));
        add_label(chart, "name", chart->left + ARENA_WIDTH + GAP, top, created_text(chart, i));
    }
    return top;
}

static void add_heading(Chart *chart, const char *model, int top)
{
    const Procedure *procedure = chart->procedure;
    add_label(chart, "heading", MARGIN, top + MARGIN,
              string_format("%s, function %s: an arena of %s (lower bound %s)", model,
                            procedure->graph->function->name, bytes_string(procedure->arena_bytes),
                            bytes_string(procedure->arena_lower_bound)));
    add_label(chart, "faint", MARGIN, top + MARGIN + ROW + GAP / 2,
              "Steps run downwards and addresses to the right. On the right are the buffers that "
              "each step creates.");
}

static Chart chart_of(Text *out, const Procedure *procedure)
{
    Chart chart = {out, procedure, .tops = NEW_ARRAY(int, procedure->steps.count),
                   .created = NEW_ARRAY(BufferList, procedure->steps.count)};
    for (int i = 0; i < procedure->steps.count; i++) {
        const int left = MARGIN + GAP + LETTER * (int)strlen(step_label(procedure->steps.items[i]));
        chart.left = left > chart.left ? left : chart.left;
    }
    for (int i = 0; i < procedure->buffers.count; i++) {
        const Buffer *buffer = procedure->buffers.items[i];
        if (buffer->kind == BUFFER_ARENA && buffer->first_step >= 0 && buffer->bytes > 0) {
            LIST_PUSH(chart.created[buffer->first_step], buffer);
        }
    }
    return chart;
}

static void add_buffers(Chart *chart)
{
    const char **colours = NEW_ARRAY(const char *, chart->procedure->buffers.count);
    for (int step = 0; step < chart->procedure->steps.count; step++) {
        for (int i = 0; i < chart->created[step].count; i++) {
            const Buffer *buffer = chart->created[step].items[i];
            colours[buffer->id] = colour_of(chart, buffer, colours);
            add_buffer(chart, buffer, colours[buffer->id]);
        }
    }
}

const char *arena_picture(const Compilation *compilation)
{
    Text body = {0};
    int width = 0;
    int height = 0;
    for (int i = 0; i < compilation->procedures.count; i++) {
        Chart chart = chart_of(&body, compilation->procedures.items[i]);
        add_heading(&chart, compilation->model->name, height);
        height = add_rows(&chart, height + HEADING) + MARGIN;
        add_buffers(&chart);
        width = chart.right + MARGIN > width ? chart.right + MARGIN : width;
    }
    return string_format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\">\n"
                         "%s<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
                         width, height, STYLE, text_string(&body));
}
