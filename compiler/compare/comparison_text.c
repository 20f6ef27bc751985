/* A comparison for people: the same sections, as plain text or as Markdown. */
#include "compare/comparison.h"

#include "report/words.h"

enum {
    MOST_ROWS = 16,
};

typedef struct {
    const char *subject;
    const char *before;
    const char *after;
} Row;

typedef struct {
    const char *title;
    LIST(Row) rows;
} Section;

typedef struct {
    bool names_functions; /* there are several */
    LIST(Section) sections;
    StringList same;
} Outline;

static void add_row(Section *section, const char *subject, const char *before, const char *after)
{
    const Row row = {subject, before, after};
    LIST_PUSH(section->rows, row);
}

static void add_section(Outline *outline, Section section)
{
    const int surplus = section.rows.count - MOST_ROWS;
    if (surplus > 1) {
        section.rows.count = MOST_ROWS;
        add_row(&section, string_format("and %d more (--json has all)", surplus), NULL, NULL);
    }
    if (section.rows.count > 0) {
        LIST_PUSH(outline->sections, section);
    }
}

static const char *subject_in(const Outline *outline, const char *function, const char *subject)
{
    return function && outline->names_functions ? string_format("%s: %s", function, subject)
                                                : subject;
}

static void add_changes(Outline *outline, const char *title, const ChangeList *changes)
{
    Section section = {.title = title};
    for (int i = 0; i < changes->count; i++) {
        const Change *change = &changes->items[i];
        add_row(&section, subject_in(outline, change->function, change->subject), change->before,
                change->after);
    }
    add_section(outline, section);
}

static const char *amount_text(const Figure *figure, int64_t amount)
{
    return figure->is_bytes ? bytes_string(amount) : count_string(amount);
}

/* Small changes are given as an amount, which rounding would otherwise hide. */
static const char *growth_text(const Figure *figure)
{
    const int64_t growth = figure->after - figure->before;
    const int64_t size = growth < 0 ? -growth : growth;
    if (size > figure->before / 100 && figure->before >= 100) {
        return string_format("%+.0f%%", 100 * (double)growth / (double)figure->before);
    }
    return string_format("%c%s", growth < 0 ? '-' : '+', amount_text(figure, size));
}

/* With several functions, their unchanged figures would crowd out the rest. */
static void add_unchanged_functions(Outline *outline, const Comparison *comparison)
{
    Table changed = {0};
    for (int i = 0; i < comparison->steps.count; i++) {
        const char *function = comparison->steps.items[i].function;
        if (!function) {
            return;
        }
        table_set(&changed, function, function);
    }
    StringList names = {0};
    for (int i = 0; i < comparison->figures.count; i++) {
        const Figure *figure = &comparison->figures.items[i];
        if (figure->function && figure->before != figure->after) {
            table_set(&changed, figure->function, figure);
        }
        /* A function's count of steps is its last figure. */
        if (string_equal(figure->key, "steps") && !table_get(&changed, figure->function)) {
            LIST_PUSH(names, figure->function);
        }
    }
    if (names.count > 0) {
        LIST_PUSH(outline->same,
                  string_format("arena, work and steps (%s)", string_join(&names, ", ")));
    }
}

static void add_figures(Outline *outline, const Comparison *comparison)
{
    Section section = {.title = "Totals"};
    for (int i = 0; i < comparison->figures.count; i++) {
        const Figure *figure = &comparison->figures.items[i];
        const char *subject = subject_in(outline, figure->function, figure->label);
        const char *after = amount_text(figure, figure->after);
        const bool counts_steps = string_equal(figure->key, "steps");
        if (figure->before != figure->after) {
            add_row(&section, subject, amount_text(figure, figure->before),
                    string_format("%s (%s)", after, growth_text(figure)));
        } else if (figure->after > 0 && !(counts_steps && comparison->steps.count > 0) &&
                   !(figure->function && outline->names_functions)) {
            LIST_PUSH(outline->same, string_format("%s (%s)", subject, after));
        }
    }
    if (outline->names_functions && comparison->has_programs) {
        add_unchanged_functions(outline, comparison);
    }
    add_section(outline, section);
}

static void add_formats(Outline *outline, const Comparison *comparison)
{
    Section section = {.title = "Weight formats"};
    for (int i = 0; i < comparison->formats.count; i++) {
        const Reformatting *group = comparison->formats.items[i];
        const int others = group->names.count - 1;
        const char *first = group->names.items[0];
        add_row(&section, others > 0 ? string_format("%s and %d more", first, others) : first,
                string_format("%s, %s", group->before, bytes_string(group->bytes_before)),
                string_format("%s, %s", group->after, bytes_string(group->bytes_after)));
    }
    add_section(outline, section);
}

static void add_values(Outline *outline, const Comparison *comparison)
{
    Section section = {.title = "Weights with new values"};
    for (int i = 0; i < comparison->new_values.count; i++) {
        add_row(&section, comparison->new_values.items[i], NULL, NULL);
    }
    add_section(outline, section);
    if (comparison->same_values > 0) {
        LIST_PUSH(outline->same, string_format("the values of %d weight%s", comparison->same_values,
                                               comparison->same_values == 1 ? "" : "s"));
    }
}

static Outline outline_of(const Comparison *comparison)
{
    Outline outline = {.names_functions = comparison->before->summary.functions.count > 1 ||
                                          comparison->after->summary.functions.count > 1};
    if (comparison->interface.count == 0) {
        LIST_PUSH(outline.same, "interface");
    }
    add_changes(&outline, "Interface", &comparison->interface);
    add_figures(&outline, comparison);
    add_changes(&outline, "Steps", &comparison->steps);
    add_formats(&outline, comparison);
    add_changes(&outline, "Weights", &comparison->weights);
    add_values(&outline, comparison);
    return outline;
}

static const char *change_text(const Row *row)
{
    if (row->before && row->after) {
        return string_format("%s -> %s", row->before, row->after);
    }
    if (row->before || row->after) {
        return string_format(row->after ? "added: %s" : "removed: %s",
                             row->after ? row->after : row->before);
    }
    return "";
}

const char *comparison_text(const Comparison *comparison)
{
    const Outline outline = outline_of(comparison);
    Text text = {0};
    for (int i = 0; i < outline.sections.count; i++) {
        const Section *section = &outline.sections.items[i];
        text_format(&text, "%s\n", section->title);
        Columns table = {.alignment = "ll"};
        for (int j = 0; j < section->rows.count; j++) {
            ADD_ROW(&table, section->rows.items[j].subject, change_text(&section->rows.items[j]));
        }
        columns_print(&table, &text);
    }
    if (outline.same.count > 0) {
        text_format(&text, "Same: %s.\n", printable(string_join(&outline.same, ", ")));
    }
    for (int i = 0; i < comparison->unchecked.count; i++) {
        text_format(&text, "Not checked: %s.\n", printable(comparison->unchecked.items[i]));
    }
    return text_string(&text);
}

/* In a code span nothing is markup, a link or a mention. Only what could end the span or the
 * table's cell has to be spelled otherwise. */
static const char *code_span(const char *string)
{
    Text text = {0};
    for (const char *next = printable(string ? string : ""); *next; next++) {
        if (*next == '`' || *next == '|') {
            text_format(&text, "\\x%02x", (unsigned)*next);
        } else {
            text_add_bytes(&text, next, 1);
        }
    }
    return text.length > 0 ? string_format("`%s`", text_string(&text)) : "";
}

static void add_markdown_section(Text *text, const Section *section)
{
    const bool is_table = section->rows.items[0].before || section->rows.items[0].after;
    text_format(text, is_table ? "\n| %s | Old | New |\n|---|---|---|\n" : "\n%s:\n\n",
                section->title);
    for (int i = 0; i < section->rows.count; i++) {
        const Row *row = &section->rows.items[i];
        if (is_table) {
            text_format(text, "| %s | %s | %s |\n", code_span(row->subject), code_span(row->before),
                        code_span(row->after));
        } else {
            text_format(text, "- %s\n", code_span(row->subject));
        }
    }
}

const char *comparison_markdown(const Comparison *comparison)
{
    const Outline outline = outline_of(comparison);
    Text text = {0};
    text_format(&text, "### %s from %s to %s\n",
                outline.sections.count > 0 ? "Changes" : "No changes",
                code_span(comparison->before->path), code_span(comparison->after->path));
    for (int i = 0; i < outline.sections.count; i++) {
        add_markdown_section(&text, &outline.sections.items[i]);
    }
    for (int i = 0; i < outline.same.count; i++) {
        text_format(&text, "%s%s%s", i == 0 ? "\n**Same:** " : ", ",
                    code_span(outline.same.items[i]), i + 1 == outline.same.count ? "\n" : "");
    }
    for (int i = 0; i < comparison->unchecked.count; i++) {
        text_format(&text, "\n**Not checked:** %s\n", code_span(comparison->unchecked.items[i]));
    }
    return text_string(&text);
}
