#include "verify/probes.h"

#include "emit/syntax.h"

/* A value that is whole in memory once its step has run. */
typedef struct {
    const Node *node;
    View view;
    bool is_chosen;
} Candidate;

typedef LIST(Candidate *) CandidateList;

typedef struct {
    Procedure *procedure;
    NodeList *views;        /* by node id: the nodes that are views of it */
    CandidateList *of_step; /* a step's own value, then the views of that */
    Table by_name;
} Survey;

/* Whether it holds its input's values, if in another shape, order or precision. */
static bool only_restates(const Node *node)
{
    return node->kind == NODE_RESHAPE || node->kind == NODE_TRANSPOSE ||
           (node_is_map(node, OP_RETYPE) && dtype_is_float(node->dtype) &&
            dtype_is_float(node->inputs.items[0]->dtype));
}

static void find_views(Survey *survey, const Block *block)
{
    for (int i = 0; i < block->nodes.count; i++) {
        Node *node = block->nodes.items[i];
        if (only_restates(node)) {
            LIST_PUSH(survey->views[node->inputs.items[0]->id], node);
        }
        for (int j = 0; node_has_blocks(node) && j < 2; j++) {
            find_views(survey, node->as.blocks[j]);
        }
    }
}

static void add_candidate(CandidateList *list, const Node *node, const View *view)
{
    Candidate *candidate = NEW(Candidate);
    *candidate = (Candidate){node, *view, false};
    LIST_PUSH(*list, candidate);
}

/* Views with sizes that are only known later cannot be probed at the step. */
static bool is_known_with(const Node *view, const Node *source)
{
    for (int axis = 0; axis < view->shape.rank; axis++) {
        if (size_is_from_data(view->shape.dims[axis])) {
            return view->kind != NODE_RESHAPE;
        }
    }
    return size_same(shape_elements(&view->shape), shape_elements(&source->shape));
}

/* A step may end in views that have no name, while the value behind them has one. Returns the
 * earliest node that `value` can be made a view of. */
static const Node *undo_views(const Node *node, View *value)
{
    for (; only_restates(node); node = node->inputs.items[0]) {
        if (node->kind == NODE_TRANSPOSE) {
            int inverse[MAX_RANK];
            invert_permutation(node->as.permutation, node->shape.rank, inverse);
            *value = view_transpose(value, inverse);
        } else if (!view_reshape(value, &node->inputs.items[0]->shape)) {
            break;
        }
    }
    return node;
}

static CandidateList candidates_of(const Survey *survey, const Step *step)
{
    CandidateList list = {0};
    View value = *step->value;
    if (step->node->kind == NODE_UPDATE) {
        /* The rest, which may be a large state, is as it was. */
        if (view_slice(&value, step->node->as.ranges)) {
            add_candidate(&list, step->node, &value);
        }
        return list;
    }
    const Node *earliest = undo_views(step->node, &value);
    add_candidate(&list, earliest, &value);
    for (int i = 0; i < list.count; i++) {
        const Candidate *source = list.items[i];
        const NodeList *views = &survey->views[source->node->id];
        for (int j = 0; j < views->count; j++) {
            View view = source->view;
            if (is_known_with(views->items[j], source->node) &&
                (views->items[j]->kind == NODE_MAP || view_apply(&view, views->items[j]))) {
                add_candidate(&list, views->items[j], &view);
            }
        }
    }
    return list;
}

/* By node id, the step that completes it. Later ones only copy it, unless it is built in parts. */
static const Step **completing_steps(const Procedure *procedure)
{
    const Step **steps = NEW_ARRAY(const Step *, procedure->graph->node_count);
    for (int i = 0; i < procedure->steps.count; i++) {
        const Step *step = procedure->steps.items[i];
        if (step->kind != STEP_KERNEL) {
            continue;
        }
        const NodeKind kind = step->node->kind;
        if (kind == NODE_UPDATE || kind == NODE_SCATTER || kind == NODE_CONCAT ||
            (!steps[step->node->id] && step->value)) {
            steps[step->node->id] = step;
        }
    }
    return steps;
}

static Survey survey_of(Procedure *procedure)
{
    Survey survey = {procedure, .views = NEW_ARRAY(NodeList, procedure->graph->node_count),
                     .of_step = NEW_ARRAY(CandidateList, procedure->steps.count)};
    find_views(&survey, procedure->graph->body);
    const Step **completing = completing_steps(procedure);
    for (int i = 0; i < procedure->steps.count; i++) {
        const Step *step = procedure->steps.items[i];
        if (step->kind != STEP_KERNEL || !step->value || completing[step->node->id] != step) {
            continue;
        }
        const CandidateList found = candidates_of(&survey, step);
        for (int j = 0; j < found.count; j++) {
            const char *name = found.items[j]->node->variable;
            if (name && !table_get(&survey.by_name, name)) {
                table_set(&survey.by_name, name, found.items[j]);
                LIST_PUSH(survey.of_step[i], found.items[j]);
            }
        }
    }
    return survey;
}

static void choose_in_common(const CandidateList *candidates, const Survey *other)
{
    for (int i = 0; i < candidates->count; i++) {
        Candidate *own = candidates->items[i];
        Candidate *counterpart = table_get(&other->by_name, own->node->variable);
        if (counterpart && counterpart->node->shape.rank == own->node->shape.rank &&
            size_upper(shape_elements(&counterpart->view.shape)) ==
                size_upper(shape_elements(&own->view.shape))) {
            own->is_chosen = true;
            counterpart->is_chosen = true;
            return;
        }
    }
}

static void add_probe(Procedure *procedure, const Step *after, const Candidate *candidate,
                      ProbeList *probes)
{
    const int rank = candidate->view.shape.rank;
    const View matrix = view_matrix(&candidate->view, rank > 0 ? rank - 1 : 0);
    Step *step = procedure_add_step(procedure, STEP_KERNEL);
    step->kernel = "trace";
    step->name = string_format("probe__%d", probes->count);
    step->node = candidate->node;
    step->scratch = after->scratch;
    LIST_PUSH(step->ops, "probe");
    step_integer(step, "probe", probes->count);
    step_size(step, "rows", matrix.shape.dims[0]);
    step_size(step, "columns", matrix.shape.dims[1]);
    step_view(step, "input", &matrix, ACCESS_READ);
    const Probe probe = {candidate->node, after, step};
    LIST_PUSH(*probes, probe);
}

/* A value that the other build lacks is still probed, to see whether it is finite. */
static void insert_probes(const Survey *survey, ProbeList *probes)
{
    Procedure *procedure = survey->procedure;
    const int count = procedure->steps.count;
    Step **steps = duplicate(procedure->steps.items, (size_t)count * sizeof(Step *));
    procedure->steps.count = 0;
    for (int i = 0; i < count; i++) {
        LIST_PUSH(procedure->steps, steps[i]);
        const CandidateList *candidates = &survey->of_step[i];
        const int before = probes->count;
        for (int j = 0; j < candidates->count; j++) {
            if (candidates->items[j]->is_chosen) {
                add_probe(procedure, steps[i], candidates->items[j], probes);
            }
        }
        if (probes->count == before && candidates->count > 0) {
            add_probe(procedure, steps[i], candidates->items[0], probes);
        }
    }
}

void add_probes(const Compilation *subject, const Compilation *reference, ProbeList *in_subject,
                ProbeList *in_reference)
{
    for (int i = 0; i < subject->procedures.count; i++) {
        const Survey fused = survey_of(subject->procedures.items[i]);
        const Survey plain = survey_of(reference->procedures.items[i]);
        for (int j = 0; j < fused.procedure->steps.count; j++) {
            choose_in_common(&fused.of_step[j], &plain);
        }
        insert_probes(&fused, in_subject);
        insert_probes(&plain, in_reference);
    }
}

void direct_probes(const ProbeList *probes, const char *path)
{
    for (int i = 0; i < probes->count; i++) {
        step_symbol(probes->items[i].own_step, "path", c_string(path));
    }
}
