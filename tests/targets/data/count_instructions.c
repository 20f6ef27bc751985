/* A plugin for QEMU 7 that counts the instructions of a program with one thread, by function.
 *
 *     cc -shared -fPIC -o count.so count_instructions.c
 *     qemu-aarch64 -plugin ./count.so PROGRAM --threads 1
 *
 * Debian ships no qemu-plugin.h, so the few functions that it calls are declared here. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct block;
struct instruction;

enum {
    INLINE_ADD = 0,
    MOST_FUNCTIONS = 1 << 14,
};

size_t qemu_plugin_tb_n_insns(const struct block *block);
struct instruction *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
const char *qemu_plugin_insn_symbol(const struct instruction *instruction);
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *block, int operation, void *counter,
                                              uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, struct block *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *user);

int qemu_plugin_version = 1;

typedef struct {
    const char *name;
    uint64_t count;
} Function;

static Function functions[MOST_FUNCTIONS];
static size_t function_count;

static Function *function_named(const char *name)
{
    for (size_t i = 0; i < function_count; i++) {
        if (functions[i].name == name) {
            return &functions[i];
        }
    }
    if (function_count == MOST_FUNCTIONS) {
        abort();
    }
    functions[function_count].name = name;
    return &functions[function_count++];
}

static void count_block(uint64_t id, struct block *block)
{
    (void)id;
    Function *function = function_named(qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0)));
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD, &function->count,
                                             qemu_plugin_tb_n_insns(block));
}

/* Functions under one percent count only in the total. */
static void report(uint64_t id, void *user)
{
    (void)id;
    (void)user;
    uint64_t total = 0;
    for (size_t i = 0; i < function_count; i++) {
        total += functions[i].count;
    }
    for (size_t i = 0; i < function_count; i++) {
        if (functions[i].count >= total / 100) {
            fprintf(stderr, "%14" PRIu64 " %s\n", functions[i].count,
                    functions[i].name ? functions[i].name : "(unnamed)");
        }
    }
    fprintf(stderr, "%14" PRIu64 " instructions\n", total);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    (void)argc;
    (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, count_block);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
