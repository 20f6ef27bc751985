/* Fails unless the linked weights are aligned to argv[2], and equal to the file argv[1]. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern const unsigned char scale_weights[];

int main(int argc, char **argv)
{
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file || (uintptr_t)scale_weights % strtoul(argv[2], NULL, 10) != 0) {
        return 2;
    }
    size_t count = 0;
    for (int byte = getc(file); byte != EOF; byte = getc(file)) {
        if (scale_weights[count++] != byte) {
            return 1;
        }
    }
    return count == 0;
}
