/* MIL text, as in model.mil. mil_text.c has the functions, blocks and ops; mil_text_values.c has
 * the types and constants. */
#ifndef MILC_READ_MIL_TEXT_H
#define MILC_READ_MIL_TEXT_H

#include "read/builder.h"
#include "read/scanner.h"
#include "read/source.h"

/* The functions, in the order of their names. */
MilFunctionList mil_text_parse(Source *source, const char *path, FileContents text);

typedef struct {
    Scanner scanner;
    Word word; /* the last one scanned */
    Source *source;
    const char *folder;
    Scope scope;
    const MilType *scalar_types[DTYPE_COUNT]; /* shared, as most types in a program are these */
    Text packed;                              /* the numbers of the tensor being read */
} MilParser;

const MilType *mil_text_type(MilParser *parser);
const MilValue *mil_text_value(MilParser *parser);

#endif
