/* The functions, blocks and ops of MIL text, by recursive descent. */
#include "read/mil_text.h"

#include "read/number.h"

static const char *parse_name(MilParser *parser, const char *wanted)
{
    scan_name(&parser->scanner, wanted, &parser->word);
    return string_copy(parser->word.text, parser->word.length);
}

/* The first byte of the token after the next name. */
static char peek_past_name(MilParser *parser, const char *wanted)
{
    Scanner ahead = parser->scanner;
    scan_name(&ahead, wanted, &parser->word);
    return scanner_peek(&ahead);
}

/* Up to and including `closer`. The variables are not yet in scope. */
static MilVariableList parse_declarations(MilParser *parser, char closer, const MilOp *producer)
{
    MilVariableList variables = {0};
    while (scan_another(&parser->scanner, closer, variables.count)) {
        const MilType *type = mil_text_type(parser);
        const char *name = parse_name(parser, "a variable's name");
        MilVariable *variable =
            new_variable(parser->scope.function, name, type, parser->word.place);
        variable->producer = producer;
        LIST_PUSH(variables, variable);
    }
    return variables;
}

static const MilVariable *parse_use(MilParser *parser)
{
    scan_name(&parser->scanner, "a variable's name", &parser->word);
    return scope_find(&parser->scope, parser->word.text, parser->word.place);
}

static MilBinding parse_binding(MilParser *parser)
{
    MilBinding binding = {.place = scanner_place(&parser->scanner)};
    const char after = peek_past_name(parser, "a variable or a value");
    if (after == '<' || after == '(') {
        binding.value = mil_text_value(parser);
    } else {
        binding.variable = parse_use(parser);
    }
    return binding;
}

static MilArgument parse_argument(MilParser *parser)
{
    Scanner *scanner = &parser->scanner;
    MilArgument argument = {.place = scanner_place(scanner)};
    argument.name = parse_name(parser, "an argument's name");
    scan_expect(scanner, '=');
    if (!scan_accept(scanner, '(')) {
        LIST_PUSH(argument.bindings, parse_binding(parser));
        return argument;
    }
    while (scan_another(scanner, ')', argument.bindings.count)) {
        LIST_PUSH(argument.bindings, parse_binding(parser));
    }
    return argument;
}

static MilArgumentList parse_attributes(MilParser *parser)
{
    Scanner *scanner = &parser->scanner;
    MilArgumentList attributes = {0};
    if (!scan_accept(scanner, '[')) {
        return attributes;
    }
    while (scan_another(scanner, ']', attributes.count)) {
        const char *name = parse_name(parser, "an attribute's name");
        scan_expect(scanner, '=');
        const MilValue *value = mil_text_value(parser);
        add_argument(&attributes, name, (MilBinding){.value = value, .place = value->place});
    }
    sort_arguments(&attributes);
    return attributes;
}

static const MilOp *parse_op(MilParser *parser, int depth);

/* From the opening brace on; the block has its inputs already. */
static void parse_body(MilParser *parser, MilBlock *block, int depth)
{
    Scanner *scanner = &parser->scanner;
    check_nesting(scanner_place(scanner), depth);
    const int entered = scope_enter(&parser->scope);
    scope_define(&parser->scope, &block->inputs);
    scan_expect(scanner, '{');
    while (!scan_accept(scanner, '}')) {
        LIST_PUSH(block->ops, parse_op(parser, depth));
    }
    if (!scan_accept_word(scanner, "->")) {
        scan_fail(scanner, "'->' and the outputs");
    }
    scan_expect(scanner, '(');
    while (scan_another(scanner, ')', block->outputs.count)) {
        LIST_PUSH(block->outputs, parse_use(parser));
    }
    if (depth > 0) {
        scope_leave(&parser->scope, entered);
    }
}

static const MilOp *parse_op(MilParser *parser, int depth)
{
    Scanner *scanner = &parser->scanner;
    MilOp *op = NEW(MilOp);
    op->place = scanner_place(scanner);
    op->opset = parser->scope.function->opset;
    if (peek_past_name(parser, "an op or '}'") != '(') {
        op->outputs = parse_declarations(parser, '=', op);
    }
    op->kind = parse_name(parser, "an op's name");
    scan_expect(scanner, '(');
    while (scan_another(scanner, ')', op->arguments.count)) {
        LIST_PUSH(op->arguments, parse_argument(parser));
    }
    sort_arguments(&op->arguments);
    op->attributes = parse_attributes(parser);

    while (scanner_peek(scanner) == '(' || scanner_peek(scanner) == '{') {
        MilBlock *block = NEW(MilBlock);
        if (scan_accept(scanner, '(')) {
            block->inputs = parse_declarations(parser, ')', NULL);
        }
        parse_body(parser, block, depth + 1);
        LIST_PUSH(op->blocks, block);
    }
    scan_expect(scanner, ';');
    scope_define(&parser->scope, &op->outputs);
    return op;
}

static MilFunction *parse_function(MilParser *parser)
{
    Scanner *scanner = &parser->scanner;
    if (!scan_accept_word(scanner, "func")) {
        scan_fail(scanner, "'func' or '}'");
    }
    MilFunction *function = NEW(MilFunction);
    parser->scope = (Scope){.function = function};
    function->place = scanner_place(scanner);
    function->name = parse_name(parser, "the function's name");
    scan_expect(scanner, '<');
    scan_name(scanner, "an opset such as ios17", &parser->word);
    function->opset = opset_named(parser->word.text, parser->word.place);
    scan_expect(scanner, '>');
    scan_expect(scanner, '(');
    function->body.inputs = parse_declarations(parser, ')', NULL);
    function->attributes = parse_attributes(parser);
    parse_body(parser, &function->body, 0);
    scan_expect(scanner, ';');
    return function;
}

static void parse_heading(MilParser *parser)
{
    Scanner *scanner = &parser->scanner;
    if (!scan_accept_word(scanner, "program")) {
        scan_fail(scanner, "'program'");
    }
    scan_expect(scanner, '(');
    scan_literal(scanner, "a version such as 1.3", &parser->word);
    double version = 0;
    if (!parse_float(parser->word.text, &version) || !(version >= 1 && version < 2)) {
        fail_at(parser->word.place, "the program has version %s; milc reads 1.x",
                parser->word.text);
    }
    scan_expect(scanner, ')');
    (void)parse_attributes(parser);
}

MilFunctionList mil_text_parse(Source *source, const char *path, FileContents text)
{
    const Place file = {.file = path};
    check_file_size(file, text.length, READ_MAX_PROGRAM_BYTES);
    MilParser *parser = NEW(MilParser);
    parser->scanner = scanner_start(file, text);
    parser->source = source;
    parser->folder = path_folder(path);

    parse_heading(parser);
    scan_expect(&parser->scanner, '{');
    MilFunctionList functions = {0};
    while (!scan_accept(&parser->scanner, '}')) {
        LIST_PUSH(functions, parse_function(parser));
    }
    scan_expect_end(&parser->scanner);
    sort_functions(&functions, file);
    return functions;
}
