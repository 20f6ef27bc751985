/* A comparison for programs. Unlike the forms for people, it leaves nothing out. */
#include "compare/comparison.h"

#include "report/json_writer.h"

static void put_changes(JsonWriter *json, const char *key, const ChangeList *changes)
{
    json_open(json, key, '[');
    for (int i = 0; i < changes->count; i++) {
        const Change *change = &changes->items[i];
        json_open_line(json, NULL, '{');
        json_put_string(json, "function", change->function);
        json_put_string(json, "name", change->subject);
        json_put_string(json, "old", change->before);
        json_put_string(json, "new", change->after);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_figure(JsonWriter *json, const Figure *figure)
{
    json_open_line(json, NULL, '{');
    json_put_string(json, "function", figure->function);
    json_put_string(json, "name", figure->key);
    json_put_count(json, "old", figure->before);
    json_put_count(json, "new", figure->after);
    json_close(json, '}');
}

static void put_reformatting(JsonWriter *json, const Reformatting *group)
{
    json_open_line(json, NULL, '{');
    json_put_string(json, "old", group->before);
    json_put_string(json, "new", group->after);
    json_put_count(json, "old_bytes", group->bytes_before);
    json_put_count(json, "new_bytes", group->bytes_after);
    json_put_strings(json, "weights", &group->names);
    json_close(json, '}');
}

const char *comparison_json(const Comparison *comparison)
{
    JsonWriter json = {0};
    json_open(&json, NULL, '{');
    json_put_string(&json, "old", comparison->before->path);
    json_put_string(&json, "new", comparison->after->path);
    json_put_flag(&json, "differs", comparison_has_changes(comparison));
    put_changes(&json, "interface", &comparison->interface);
    json_open(&json, "totals", '[');
    for (int i = 0; i < comparison->figures.count; i++) {
        put_figure(&json, &comparison->figures.items[i]);
    }
    json_close(&json, ']');
    put_changes(&json, "steps", &comparison->steps);
    json_open(&json, "weight_formats", '[');
    for (int i = 0; i < comparison->formats.count; i++) {
        put_reformatting(&json, comparison->formats.items[i]);
    }
    json_close(&json, ']');
    put_changes(&json, "weights", &comparison->weights);
    json_put_strings(&json, "weights_with_new_values", &comparison->new_values);
    json_put_count(&json, "weights_with_same_values", comparison->same_values);
    json_put_strings(&json, "unchecked", &comparison->unchecked);
    json_close(&json, '}');
    return text_string(&json.text);
}
