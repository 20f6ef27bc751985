#include "fuse/fuse.h"

#include "fuse/rewrite.h"

static Node *fuse_patterns(const Rewrite *rewrite, Node *node)
{
    static Rule *const RULES[] = {fuse_activation, fuse_norm,    fuse_softmax, fuse_attention,
                                  fuse_rotation,   fuse_padding, join_slices};
    Node *replacement = NULL;
    for (int i = 0; !replacement && !node->constant && i < COUNT_OF(RULES); i++) {
        replacement = RULES[i](rewrite, node);
    }
    return replacement;
}

void fuse_graph(Graph *graph, const Options *options)
{
    remove_repeated_nodes(graph);
    if (!options->unfused) {
        rewrite_graph(graph, fuse_patterns, NULL);
        rewrite_graph(graph, narrow_to_slice, NULL);
        remove_repeated_nodes(graph);
    }
    remove_dead_nodes(graph);
}
