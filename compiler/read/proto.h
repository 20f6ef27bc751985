/* The messages of Core ML's .proto files. Each function takes the message that it is named for. */
#ifndef MILC_READ_PROTO_H
#define MILC_READ_PROTO_H

#include "read/stage.h"
#include "read/wire.h"

/* The fields of one entry of a map. */
enum {
    MAP_KEY = 1,
    MAP_VALUE = 2,
};

/* A string field that must be there, and no longer than the limit on names. */
const char *proto_name(Wire message, int number);

Stage *proto_model(Source *source, Wire model, int depth);
Description *proto_description(Wire message);
MilFunctionList proto_program(Source *source, Wire program);
const MilType *proto_type(Wire message, int depth);
const MilValue *proto_value(Source *source, Wire message, int depth);

#endif
