/* Compiling an expression into calls on as few strips as it needs. */
#include "layout/expression.h"

#include <assert.h>

enum {
    MAX_STRIPS = 64,
};

typedef struct {
    Formula formula;
    bool busy[MAX_STRIPS];
} Compiler;

static void count_uses(Term *term)
{
    if (term->uses++ == 0) {
        for (int i = 0; i < term->operand_count; i++) {
            count_uses(term->operands[i]);
        }
    }
}

static int take_strip(Compiler *compiler)
{
    int strip = 0;
    while (compiler->busy[strip]) {
        strip++;
        assert(strip < MAX_STRIPS);
    }
    compiler->busy[strip] = true;
    if (strip >= compiler->formula.strips) {
        compiler->formula.strips = strip + 1;
    }
    return strip;
}

static Instruction leaf_instruction(Compiler *compiler, const Term *term)
{
    if (term->kind == TERM_NUMBER) {
        return (Instruction){.routine = term->is_float ? "fill" : "fill_int",
                             .argument_kind = term->is_float ? ARGUMENT_FLOAT : ARGUMENT_INTEGER,
                             .argument = term->number};
    }
    LIST_PUSH(compiler->formula.operands, term->view);
    return (Instruction){.routine = "load",
                         .argument_kind = ARGUMENT_OPERAND,
                         .argument = compiler->formula.operands.count - 1};
}

static bool takes_number(const Term *term)
{
    return term->operand_count == 2 && term->operands[1]->kind == TERM_NUMBER &&
           term->operands[1]->is_float && operator_info(term->op)->with_number;
}

static bool is_lone_product(const Term *term)
{
    return term->kind == TERM_MAP && term->op == OP_MUL && term->is_float && term->uses == 1 &&
           !takes_number(term);
}

static bool is_lone_relu(const Term *term)
{
    return term->kind == TERM_MAP && term->op == OP_MAX && term->uses == 1 && takes_number(term) &&
           term->operands[1]->number == 0;
}

/* Picks the routine for a map, and the terms that it reads from strips. */
static Instruction map_instruction(const Term *term, Term **sources)
{
    Instruction instruction = {.source_count = term->operand_count};
    for (int i = 0; i < term->operand_count; i++) {
        sources[i] = term->operands[i];
    }
    if (takes_number(term)) {
        const bool caps = term->op == OP_MIN && is_lone_relu(term->operands[0]);
        sources[0] = caps ? term->operands[0]->operands[0] : sources[0];
        return (Instruction){.routine = caps ? "capped_relu" : operator_info(term->op)->with_number,
                             .source_count = 1,
                             .argument_kind = ARGUMENT_FLOAT,
                             .argument = term->operands[1]->number};
    }
    for (int i = 0; term->op == OP_ADD && i < 2; i++) {
        if (is_lone_product(term->operands[i])) {
            sources[0] = term->operands[i]->operands[0];
            sources[1] = term->operands[i]->operands[1];
            sources[2] = term->operands[1 - i];
            return (Instruction){.routine = "multiply_add", .source_count = 3};
        }
    }
    instruction.routine =
        operator_routine(term->op, term->operands[term->operand_count - 1]->is_float);
    return instruction;
}

static void compile_term(Compiler *compiler, Term *term)
{
    if (term->strip > 0) {
        return;
    }
    Term *sources[3] = {0};
    Instruction instruction =
        term->kind == TERM_MAP ? map_instruction(term, sources) : leaf_instruction(compiler, term);
    /* Loads go last, so that they hold no strip while the others are worked out. */
    for (int loads = 0; loads < 2; loads++) {
        for (int i = 0; i < instruction.source_count; i++) {
            if (loads || sources[i]->kind == TERM_MAP) {
                compile_term(compiler, sources[i]);
            }
        }
    }
    for (int i = 0; i < instruction.source_count; i++) {
        instruction.sources[i] = sources[i]->strip - 1;
        if (--sources[i]->uses == 0) {
            compiler->busy[instruction.sources[i]] = false;
        }
    }
    /* A number is filled in afresh for each use, as some uses take it as an argument. */
    for (int i = 0; i < instruction.source_count; i++) {
        if (sources[i]->kind == TERM_NUMBER) {
            compiler->busy[instruction.sources[i]] = false;
            sources[i]->strip = 0;
        }
    }
    instruction.to = take_strip(compiler);
    term->strip = instruction.to + 1;
    LIST_PUSH(compiler->formula.instructions, instruction);
}

/* Whether the term only keeps a kernel's results above or below some numbers. */
static bool only_bounds(const Term *term, const Term *results)
{
    while (term->kind == TERM_MAP && (term->op == OP_MIN || term->op == OP_MAX) &&
           takes_number(term)) {
        term = term->operands[0];
    }
    return term == results;
}

Formula compile_formula(const Expression *expression, Dtype output)
{
    Compiler compiler = {0};
    Term *root = expression->root;
    if (root->kind == TERM_MAP && root->op == OP_ROUND_F16 && output == DTYPE_FP16) {
        root = root->operands[0];
    }
    count_uses(root);
    if (expression->anchor) {
        expression->anchor_term->strip = take_strip(&compiler) + 1;
        compiler.formula.only_bounds = only_bounds(root, expression->anchor_term);
    }
    compile_term(&compiler, root);
    assert(root->strip == 1);
    return compiler.formula;
}
