/* Results for people to read. */
#include "call.h"

#include <math.h>

enum {
    SHOWN_VALUES = 8,
    SHOWN_LABELS = 5,
    BOX_NUMBERS = 4,
};

static milrt_phrase label_phrase(const milrt_model *model, double position)
{
    const char *label = milrt_label(model, position);
    milrt_phrase phrase = {""};
    if (label) {
        milrt_phrase_add(&phrase, "%s", label);
    } else {
        milrt_phrase_add(&phrase, "class %.0f", position);
    }
    return phrase;
}

static bool ranks_before(const milrt_array *array, size_t a, size_t b)
{
    const double x = milrt_array_get(array, a);
    const double y = milrt_array_get(array, b);
    return x > y || (x == y && a < b);
}

/* The best position from `first` to `end` that ranks after `previous`. `end` stands for none. */
static size_t next_best(const milrt_array *array, size_t first, size_t end, size_t previous)
{
    size_t best = end;
    for (size_t i = first; i < end; i++) {
        const bool is_left =
            previous == end ? !isnan(milrt_array_get(array, i)) : ranks_before(array, previous, i);
        if (is_left && (best == end || ranks_before(array, i, best))) {
            best = i;
        }
    }
    return best;
}

static void print_top_labels(const milrt_model *model, const milrt_array *array)
{
    const size_t count = milrt_array_count(array);
    milrt_print("%s:", array->tensor->name);
    size_t best = next_best(array, 0, count, count);
    for (int shown = 0; shown < SHOWN_LABELS && best < count; shown++) {
        milrt_print("  %.4f  %s", milrt_array_get(array, best),
                    label_phrase(model, (double)best).text);
        best = next_best(array, 0, count, best);
    }
}

static void print_boxes(const milrt_call *call, const milrt_array *boxes)
{
    const milrt_array *scores = milrt_find_output(call, MILRT_BOX_SCORES);
    const size_t count = milrt_array_count(boxes) / BOX_NUMBERS;
    const size_t classes = scores && count > 0 ? milrt_array_count(scores) / count : 0;
    milrt_print("%s: %lu %s", boxes->tensor->name, (unsigned long)count,
                count == 1 ? "box" : "boxes");
    for (size_t box = 0; box < count; box++) {
        const size_t first = box * classes;
        const size_t best = next_best(scores, first, first + classes, first + classes);
        milrt_phrase found = {""};
        if (best < first + classes) {
            milrt_phrase_add(&found, "%.4f  %s  ", milrt_array_get(scores, best),
                             label_phrase(call->model, (double)(best - first)).text);
        }
        const size_t at = box * BOX_NUMBERS;
        milrt_print("  %scentre (%.4g, %.4g), size %.4g x %.4g", found.text,
                    milrt_array_get(boxes, at), milrt_array_get(boxes, at + 1),
                    milrt_array_get(boxes, at + 2), milrt_array_get(boxes, at + 3));
    }
}

static void add_statistics(milrt_phrase *phrase, const milrt_array *array, int digits)
{
    const size_t count = milrt_array_count(array);
    size_t finite = 0;
    size_t largest = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = milrt_array_get(array, i);
        if (isfinite(value)) {
            finite++;
            sum += value;
            lowest = value < lowest ? value : lowest;
            largest = value > highest ? i : largest;
            highest = value > highest ? value : highest;
        }
    }
    if (finite > 0) {
        milrt_phrase_add(phrase, ", min %.*g, mean %.5g, max %.*g at %lu", digits, lowest,
                         sum / (double)finite, digits, highest, (unsigned long)largest);
    }
    if (finite < count) {
        milrt_phrase_add(phrase, ", %lu not finite", (unsigned long)(count - finite));
    }
}

static void print_values(const milrt_array *array)
{
    const milrt_tensor *tensor = array->tensor;
    const size_t count = milrt_array_count(array);
    const int digits = milrt_type_of(tensor)->kind == 'f' ? 5 : 10;
    milrt_phrase values = {""};
    for (size_t i = 0; i < count && i < SHOWN_VALUES; i++) {
        milrt_phrase_add(&values, "%s%.*g", i > 0 ? " " : "", digits, milrt_array_get(array, i));
    }
    milrt_phrase statistics = {""};
    if (count > SHOWN_VALUES) {
        milrt_phrase_add(&values, " ...");
        add_statistics(&statistics, array, digits);
    }
    milrt_print("%s: %s %s%s", tensor->name, milrt_type_of(tensor)->name,
                milrt_shape_phrase(array->shape, tensor->rank).text, statistics.text);
    if (count > 0) {
        milrt_print("  %s", values.text);
    }
}

void milrt_print_results(const milrt_call *call)
{
    for (int i = 0; i < call->function->tensor_count; i++) {
        const milrt_array *array = &call->arrays[i];
        const milrt_tensor *tensor = array->tensor;
        if (tensor->role != MILRT_OUTPUT) {
            continue;
        }
        if (tensor->meaning == MILRT_LABEL && milrt_array_count(array) == 1) {
            milrt_print("%s: %s", tensor->name,
                        label_phrase(call->model, milrt_array_get(array, 0)).text);
        } else if (tensor->meaning == MILRT_PROBABILITIES) {
            print_top_labels(call->model, array);
        } else if (tensor->meaning == MILRT_BOXES) {
            print_boxes(call, array);
        } else if (!call->options->output_folder) {
            print_values(array);
        }
    }
}
