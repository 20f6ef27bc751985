/* A MIL program as its file states it: typed SSA with source positions. The readers resolve
 * names and enforce the limits below; what ops mean is checked when they are lowered. */
#ifndef MILC_MIL_PROGRAM_H
#define MILC_MIL_PROGRAM_H

#include "base/diagnostic.h"
#include "mil/dtype.h"

enum {
    MIL_MAX_RANK = 8,
    MIL_MAX_NESTING = 32,
    MIL_MAX_ELEMENTS = INT32_MAX,
    MIL_UNKNOWN = -1, /* the size written `?` */
};

typedef enum {
    OPSET_IOS15 = 15,
    OPSET_IOS16 = 16,
    OPSET_IOS17 = 17,
    OPSET_IOS18 = 18,
    OPSET_IOS26 = 26,
} Opset;

typedef enum {
    MIL_TENSOR,
    MIL_STATE,
    MIL_LIST,
    MIL_DICT,
    MIL_TUPLE,
} MilTypeKind;

/* A scalar is a tensor of rank 0. A state or a list has the dtype and dims of what it holds.
 * The product of the dims that are above 0 is at most MIL_MAX_ELEMENTS. */
typedef struct MilType {
    MilTypeKind kind;
    Dtype dtype;
    int rank;
    int64_t dims[MIL_MAX_RANK];
    int64_t length; /* of a list */
    /* Of a tuple or dict; or the one that a list or state holds. */
    LIST(const struct MilType *) members;
} MilType;

/* One object for each weight file, however many values name it. It is opened on first use. */
typedef struct BlobFile BlobFile;

/* A constant. A tensor's type has no unknown size. */
typedef struct MilValue {
    const MilType *type;
    Place place;
    const void *data;                    /* inline numbers, packed as in a blob */
    const char **strings;                /* the elements of a string tensor */
    LIST(const struct MilValue *) items; /* of a list or tuple; of a dict, key and value in turn */
    BlobFile *blob_file;                 /* NULL if inline */
    uint64_t blob_offset;
} MilValue;

typedef struct {
    const char *name;
    const MilType *type;
    Place place;
    int index;                    /* below MilFunction.variable_count, and unique there */
    const struct MilOp *producer; /* NULL for an input of a function or block */
} MilVariable;

typedef LIST(const MilVariable *) MilVariableList;

/* A variable, or else an inline value. */
typedef struct {
    const MilVariable *variable;
    const MilValue *value;
    Place place;
} MilBinding;

/* An attribute is held as an argument with one inline value. */
typedef struct {
    const char *name;
    Place place;
    LIST(MilBinding) bindings;
} MilArgument;

typedef LIST(MilArgument) MilArgumentList;

typedef struct {
    MilVariableList inputs;
    LIST(const struct MilOp *) ops;
    MilVariableList outputs;
} MilBlock;

typedef struct MilOp {
    const char *kind;
    Place place;
    Opset opset;
    MilVariableList outputs;
    MilArgumentList arguments;
    MilArgumentList attributes;
    LIST(const MilBlock *) blocks;
} MilOp;

typedef struct {
    const char *name;
    Place place;
    Opset opset;
    MilArgumentList attributes;
    MilBlock body;
    int variable_count;
} MilFunction;

/* The product of the dims, or MIL_UNKNOWN. */
int64_t mil_type_elements(const MilType *type);

/* For messages, such as "fp16[1, ?, 64]". */
const char *mil_type_string(const MilType *type);
const char *mil_dims_string(const int64_t *dims, int rank);

/* NULL if absent. */
const MilArgument *mil_find_argument(const MilArgumentList *arguments, const char *name);

#endif
