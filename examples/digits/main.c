/* Reads a digit drawn as text, from the file named or else the one below, and says which it is. */
#include "digits.h"

#include <stdio.h>
#include <string.h>

enum {
    SIDE = 16,
    DIGITS = 10
};

/* clang-format off */
static char drawing[SIDE][SIDE + 1] = {
    "................",
    "................",
    ".....######.....",
    "...###....##....",
    "...........##...",
    "...........##...",
    "..........##....",
    "......#####.....",
    "..........###...",
    "............##..",
    "............##..",
    "...#........##..",
    "...##......##...",
    ".....######.....",
    "................",
    "................",
};
/* clang-format on */

static bool read_drawing(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        return false;
    }
    int rows = 0;
    while (rows < SIDE && fscanf(file, " %16[.#]", drawing[rows]) == 1 &&
           strlen(drawing[rows]) == SIDE) {
        rows++;
    }
    fclose(file);
    return rows == SIDE;
}

int main(int argc, char **argv)
{
    if (argc > 1 && !read_drawing(argv[1])) {
        fprintf(stderr, "%s: expected a file of 16 lines, each of 16 '.' or '#'\n", argv[1]);
        return 1;
    }
    float image[SIDE * SIDE];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const bool ink = drawing[y][x] == '#';
            image[y * SIDE + x] = ink ? 1.0F : 0.0F;
            fputs(ink ? "##" : " .", stdout);
        }
        putchar('\n');
    }

    static _Alignas(DIGITS_ALIGNMENT) char arena[DIGITS_ARENA_BYTES(1)];
    const milrt_context context = {
        .weights = digits_weights, .arena = arena, .arena_bytes = sizeof arena};
    float probabilities[DIGITS];
    const milrt_status status = digits_main(&context, image, probabilities);
    if (status != MILRT_OK) {
        fprintf(stderr, "%s\n", milrt_status_string(status));
        return 1;
    }

    int best = 0;
    for (int digit = 1; digit < DIGITS; digit++) {
        best = probabilities[digit] > probabilities[best] ? digit : best;
    }
    printf("This digit is %d (%.1f%% sure).\n", best, 100.0 * (double)probabilities[best]);
    return 0;
}
