/* Random graphs give the values of plain loops, fused or not, on each instruction set, and the
 * same bits on any number of threads. MILC_TEST_ROUNDS asks for more of them. */
#include "passes/random_graph.h"
#include "support/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GRAPHS_PER_MODEL = 40,
};

static void set_inputs(TestModel *model, const RandomGraph *graph)
{
    for (int i = 0; i < graph->inputs.count; i++) {
        const GraphValue *input = &graph->inputs.items[i];
        test_model_reshape(model, input->name, input->dims);
        test_model_set_list(model, input->name, input->elements, (size_t)graph_value_count(input));
    }
}

static void check_outputs(const TestModel *model, const RandomGraph *graph, const char *options)
{
    for (int i = 0; i < graph->outputs.count; i++) {
        const GraphValue *want = &graph->outputs.items[i];
        const int32_t *shape = test_model_shape(model, want->name);
        if (memcmp(shape, want->dims, (size_t)want->rank * sizeof *shape) != 0) {
            FAIL("%s has the wrong shape with '%s' in\n%s", want->name, options, graph->text);
        }
        const float *got = test_model_get(model, want->name);
        for (int j = 0; j < graph_value_count(want); j++) {
            if (!(fabs(got[j] - want->elements[j]) <= 1e-3 * (1 + fabs(want->elements[j])))) {
                FAIL("%s[%d] is %g, want %g, with '%s' in\n%s", want->name, j, (double)got[j],
                     want->elements[j], options, graph->text);
            }
        }
    }
}

static void check_graph(TestModel *model, const RandomGraph *graph, const char *options)
{
    const GraphValue *last = &graph->outputs.items[graph->outputs.count - 1];
    set_inputs(model, graph);
    for (int isa = MILRT_ISA_BEST; isa <= MILRT_ISA_SCALAR; isa++) {
        model->context.isa = (milrt_isa)isa;
        model->context.threads = 1;
        if (test_model_try(model) != MILRT_OK) {
            FAIL("the call fails with '%s' in\n%s", options, graph->text);
        }
        check_outputs(model, graph, options);
        const float *alone = test_model_get(model, last->name);
        model->context.threads = 3;
        test_model_call(model);
        CHECK(memcmp(alone, test_model_get(model, last->name),
                     (size_t)graph_value_count(last) * sizeof *alone) == 0);
    }
}

static void check_random_graphs(bool flexible)
{
    const char *rounds = getenv("MILC_TEST_ROUNDS");
    for (long round = rounds ? strtol(rounds, NULL, 10) : 1; round > 0; round--) {
        RandomGraph graphs[GRAPHS_PER_MODEL];
        Text program = {0};
        for (int i = 0; i < GRAPHS_PER_MODEL; i++) {
            graphs[i] = random_graph(string_format("f%d", i), 4 + i / 2, flexible);
            text_add(&program, graphs[i].text);
        }
        const char *mil = string_format("program(1.3) {\n%s}", text_string(&program));
        for (int unfused = 0; unfused < 2; unfused++) {
            const char *options = unfused ? "--unfused" : "";
            TestModel *model = test_model_build(mil, options);
            for (int i = 0; i < GRAPHS_PER_MODEL; i++) {
                test_model_choose(model, string_format("f%d", i));
                check_graph(model, &graphs[i], options);
            }
        }
    }
}

TEST(random_graphs_of_fixed_shapes_match_plain_loops)
{
    check_random_graphs(false);
}

TEST(random_graphs_of_flexible_shapes_match_plain_loops)
{
    check_random_graphs(true);
}
