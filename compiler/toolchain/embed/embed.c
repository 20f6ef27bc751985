/* A build tool. It prints the C that defines `runtime_files` (see runtime_files.h) from the files
 * named on its command line, each without its first folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_character(int character)
{
    if (character == '\n') {
        printf("\\n\"\n     \"");
    } else if (character < ' ' || character > '~' || strchr("\"\\?", character)) {
        printf("\\%03o", (unsigned)character);
    } else {
        putchar(character);
    }
}

static void print_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    printf("    {\"%s\",\n     \"", strchr(path, '/') + 1);
    for (int character = getc(file); character != EOF; character = getc(file)) {
        /* A checkout with CRLF line ends gives the same milc. */
        if (character != '\r') {
            print_character(character);
        }
    }
    printf("\"},\n");
    (void)fclose(file);
}

int main(int argc, char **argv)
{
    printf("#include \"toolchain/runtime_files.h\"\n\nconst RuntimeFile runtime_files[] = {\n");
    for (int i = 1; i < argc; i++) {
        print_file(argv[i]);
    }
    printf("};\nconst int runtime_file_count = %d;\n", argc - 1);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
