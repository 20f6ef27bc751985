/* The C compiler for a platform, and the commands that milc gives it. */
#ifndef MILC_TOOLCHAIN_TOOLCHAIN_H
#define MILC_TOOLCHAIN_TOOLCHAIN_H

#include "system/process.h"
#include "toolchain/platform.h"

typedef struct {
    const Platform *platform;
    StringList compiler;
    StringList user_flags; /* they come last, and so prevail */
    uint64_t identity;     /* changes with the compiler or its flags */
} Toolchain;

typedef enum {
    PRODUCT_PROGRAM,
    PRODUCT_STATIC_LIBRARY,
    PRODUCT_SHARED_LIBRARY,
} Product;

/* `compiler` is NULL for the usual one. It and `flags` are lines for words_split. */
const Toolchain *toolchain_find(const Platform *platform, const char *compiler,
                                const StringList *flags);

/* `flags` come after milc's usual ones. */
Process *toolchain_start_compiling(const Toolchain *toolchain, const char *source,
                                   const char *object, const StringList *flags);

void toolchain_link(const Toolchain *toolchain, Product product, const StringList *objects,
                    const char *path);

bool toolchain_links_statically(const Toolchain *toolchain);

/* The words that come before a built program's path in order to run it here. */
StringList toolchain_runner(const Toolchain *toolchain);

#endif
