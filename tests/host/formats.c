/* The files that the per-model program reads and writes. */
#include "host/formats.h"
#include "host/toy.h"

#include <string.h>

#define PLAIN(type, shape) "{'descr': '" type "', 'fortran_order': False, 'shape': " shape ", }"
#define SAVE(path, bytes) toy_save(path, bytes, sizeof(bytes) - 1)

static void check_echo(const char *words, const char *shape, const float *want, size_t count)
{
    const ToyRun run = toy_run(string_format("%s --input x=in --output out", words));
    CHECK_STRING(run.status == 0 ? "" : run.errors, "");
    const float *got = toy_load_npy("out/y.npy", "<f4", shape, count * sizeof *got);
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(got[i], want[i], 1e-4);
    }
}

#define CHECK_ECHO(words, shape, ...) \
    check_echo(words, shape, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

TEST(npy_converts_types_orders_and_byte_orders)
{
    toy_save_npy("in", PLAIN("<f8", "(2, 3)"), (double[]){1, 2, 3, 4, 5, 0.5}, 48);
    CHECK_ECHO("", "(2, 3)", 1, 2, 3, 4, 5, 0.5F);
    toy_save_npy("in", "{\"shape\":(2L,3L),\"fortran_order\":True,\"descr\":\"<i8\"}\r\n",
                 (int64_t[]){1, 4, 2, 5, 3, -6}, 48);
    CHECK_ECHO("", "(2, 3)", 1, 2, 3, 4, 5, -6);
    toy_save_npy("in", PLAIN(">u2", "(2, 3)"), "\0\1\1\0\xFF\xFF\0\0\0\2\0\3", 12);
    CHECK_ECHO("", "(2, 3)", 1, 256, 65535, 0, 2, 3);
    toy_save_npy("in", PLAIN("|b1", "(2, 3)"), "\0\1\2\0\0\1", 6);
    toy_save_npy("gain", PLAIN("<f2", "(1,)"), &(uint16_t){0xC000}, 2);
    CHECK_ECHO("--input gain=gain", "(2, 3)", 0, -2, -2, 0, 0, -2);
}

TEST(npy_rounds_doubles_to_halves_once)
{
    toy_save_npy("in", PLAIN("<f8", "(2,)"), (double[]){2049 + 0x1p-30, 2051 - 0x1p-30}, 16);
    CHECK_INTEGER(toy_run("--function halves --input x=in --output .").status, 0);
    const milrt_f16 *got = toy_load_npy("y.npy", "<f2", "(2,)", 4);
    CHECK_NEAR(milrt_f16_to_float(got[0]), 2050, 0);
    CHECK_NEAR(milrt_f16_to_float(got[1]), 2050, 0);
}

TEST(npy_may_be_empty)
{
    toy_save_npy("in", PLAIN("<f2", "(0,)"), "", 0);
    CHECK_INTEGER(toy_run("--function halves --input x=in --output .").status, 0);
    toy_load_npy("y.npy", "<f2", "(0,)", 0);
    CHECK_STRING(toy_run("--function halves --input x=in").out, "y: float16 [0]\n");
}

TEST(npy_that_does_not_fit_says_what_would)
{
    toy_save_npy("in", PLAIN("<f4", "(3, 2)"), (float[6]){0}, 24);
    CHECK_TOY_FAILS(
        "--input x=in", 1,
        "in has the wrong shape: it holds float32 [3, 2], but input 'x' is float32 [2, 3]");
    CHECK_TOY_FAILS("--function sound --input x=in", 1, "is float32 [1, 2] or [1, 4]");
    CHECK_TOY_FAILS("--function halves --input x=in", 1, "is float16 [0..20]");
    CHECK_TOY_FAILS("--function count --input step=in", 1, "wrong type: it holds float32");
    toy_save_npy("in", PLAIN("<c8", "(2, 3)"), (float[12]){0}, 48);
    CHECK_TOY_FAILS("--input x=in", 1, "help: save it as array.astype('float32')");
    toy_save_npy("in", PLAIN("<u4", "(1,)"), &(uint32_t){32769}, 4);
    CHECK_TOY_FAILS("--function count --input step=in", 1, "holds the value 32769");
    CHECK_TOY_FAILS("--function halves --input x=in", 1, "float16, cannot hold exactly");
}

TEST(npy_that_is_damaged_is_refused)
{
    const char *const headers[] = {
        "{'descr': '<f4', 'fortran_order': False}",
        "{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2, 3)}",
        "{'descr': '<f4', 'fortran_order': Maybe, 'shape': (2, 3)}",
        PLAIN("<f4", "(2, -3)"),
        PLAIN("<f4", "(2, 99999999999999999999)"),
        PLAIN("<f4", "(2, 3)") "x",
    };
    for (int i = 0; i < COUNT_OF(headers); i++) {
        toy_save_npy("in", headers[i], (float[6]){0}, 24);
        CHECK_TOY_FAILS("--input x=in", 1, "in has a damaged .npy header");
    }
    for (int wide = 0; wide < 2; wide++) {
        toy_save_npy("in", wide ? PLAIN("<f8", "(2, 3)") : PLAIN("<f4", "(2, 3)"), (float[6]){0},
                     23);
        CHECK_TOY_FAILS("--input x=in", 1, "in is truncated");
    }
    const Text whole = toy_load("in");
    toy_save("in", whole.bytes, 30);
    CHECK_TOY_FAILS("--input x=in", 1, "in is truncated");
}

TEST(other_files_are_named_for_what_they_are)
{
    SAVE("it's.jpg", "\xFF\xD8\xFF\xE0");
    CHECK_TOY_FAILS("--input x=it's.jpg", 1, "convert 'it'\\''s.jpg' image.ppm");
    SAVE("in", "\x89PNG\r\n");
    CHECK_TOY_FAILS("--input x=in", 1, "in is a PNG image");
    SAVE("in", "PK\3\4");
    CHECK_TOY_FAILS("--input x=in", 1, "in is not a .npy file");
    SAVE("in", "");
    CHECK_TOY_FAILS("--input x=in", 1, "in is empty");
    CHECK_TOY_FAILS("--input x=.", 1, "cannot read .");
    CHECK_TOY_FAILS("--input x=absent", 1, "cannot open absent for input 'x'");
}

TEST(images_follow_the_colour_space)
{
    SAVE("in", "P6 # a comment\n2 1\n255\n\1\2\3\12\13\14");
    CHECK_ECHO("--function colour", "(1, 3, 1, 2)", 3, 12, 2, 11, 1, 10);
    CHECK_STRING(toy_load("out/y.ppm").bytes, "P6\n2 1\n255\n\1\2\3\12\13\14");
    SAVE("in", "P5\n2 1\n510\n\1\xFE\0\2");
    CHECK_ECHO("--function colour", "(1, 3, 1, 2)", 255, 1, 255, 1, 255, 1);
    SAVE("in", "P6\n4 1\n255\n\144\0\0\0\144\0\0\0\144\144\144\144");
    CHECK_ECHO("--function grey", "(1, 1, 1, 4)", 29.9F, 58.7F, 11.4F, 100);
    CHECK_STRING(toy_load("out/y.pgm").bytes, "P5\n4 1\n255\n\36\73\13\144");
}

TEST(images_are_resized_only_on_request)
{
    SAVE("in", "P5\n2 2\n255\n\0\50\0\170");
    CHECK_TOY_FAILS("--function grey --input x=in", 1, "add --fit to resize it to 4x1");
    CHECK_ECHO("--function grey --fit", "(1, 1, 1, 4)", 0, 20, 60, 80);
    CHECK_TOY_FAILS("--input x=in --fit", 1, "input 'x' is an array");
    SAVE("in", "P5\n65535 65535\n255\n\0");
    CHECK_TOY_FAILS("--function grey --input x=in --fit", 1, "in is truncated");
    SAVE("in", "P5\n4 0\n255\n");
    CHECK_TOY_FAILS("--function grey --input x=in", 1, "damaged header");
}

static void save_wave(uint16_t format, uint16_t channels, uint16_t bits, const void *samples,
                      uint32_t bytes, uint32_t stated)
{
    Text file = {0};
    text_add_bytes(&file, "RIFF\0\0\0\0WAVEodd \1\0\0\0x\0fmt \50\0\0\0", 30);
    const uint16_t fields[20] = {bits == 24 ? 0xFFFE : format, channels,
                                 16000, [7] = bits, [12] = format};
    text_add_bytes(&file, fields, sizeof fields);
    text_add(&file, "data");
    text_add_bytes(&file, &stated, sizeof stated);
    text_add_bytes(&file, samples, bytes);
    toy_save("in", file.bytes, file.length);
}

TEST(waves_become_floats_from_minus_one_to_one)
{
    save_wave(1, 1, 8, "\0\xC0", 2, 2);
    CHECK_ECHO("--function sound", "(1, 2)", -1, 0.5F);
    save_wave(1, 1, 24, "\0\0\x80\0\0\x20", 6, UINT32_MAX);
    CHECK_ECHO("--function sound", "(1, 2)", -1, 0.25F);
    save_wave(3, 2, 32, (float[]){1, 0, -1, 0.5F}, 16, 16);
    CHECK_ECHO("--function sound", "(1, 2)", 0.5F, -0.25F);
    save_wave(1, 2, 16, (int16_t[]){16384, -16384, 8192, -8192, 0, -32768}, 12, 12);
    CHECK_ECHO("", "(2, 3)", 0.5F, 0.25F, 0, -0.5F, -0.25F, -1);
}

TEST(waves_are_padded_or_cut_only_on_request)
{
    save_wave(1, 1, 8, "\0\0\0", 3, 3);
    CHECK_TOY_FAILS("--function sound --input x=in", 1, "add --fit to pad it to 4 samples");
    CHECK_ECHO("--function sound --fit", "(1, 4)", -1, -1, -1, 0);
    CHECK_TOY_FAILS("--input x=in", 1, "which is no such waveform");
    save_wave(1, 1, 8, "\0\0\0\x80\0", 5, 5);
    CHECK_ECHO("--function sound --fit", "(1, 4)", -1, -1, -1, 0);
    CHECK_CONTAINS(toy_run("--function sound --fit --input x=in").errors, "first 4 of the 5");
    save_wave(1, 1, 8, "\0", 1, 2);
    CHECK_TOY_FAILS("--function sound --input x=in", 1, "in is truncated");
    save_wave(6, 1, 8, "\0\0", 2, 2);
    CHECK_TOY_FAILS("--function sound --input x=in", 1, "does not hold PCM samples");
}

TEST(labels_are_written_as_numpy_strings)
{
    CHECK_INTEGER(toy_run("--function see --output .").status, 0);
    const uint32_t *label = toy_load_npy("label.npy", "<U2", "()", 8);
    CHECK(label[0] == 0xE9 && label[1] == 0x1F415);
    toy_load_npy("boxes.npy", "<f4", "(2, 4)", 32);
}

static void save_label(const char *label, bool is_integer)
{
    FILE *stream = fopen("label.npy", "wb");
    CHECK(stream);
    milrt_write_npy_label(stream, label, is_integer);
    CHECK(fclose(stream) == 0);
}

TEST(labels_may_be_integers_empty_or_badly_encoded)
{
    save_label("-5000000000", true);
    CHECK_INTEGER(*(const int64_t *)toy_load_npy("label.npy", "<i8", "()", 8), -5000000000);
    save_label("", false);
    CHECK_INTEGER(*(const uint32_t *)toy_load_npy("label.npy", "<U1", "()", 4), 0);
    save_label("\x80z\xE2\x82", false);
    const uint32_t *label = toy_load_npy("label.npy", "<U3", "()", 12);
    CHECK(label[0] == 0xFFFD && label[1] == 'z' && label[2] == 0xFFFD);
}
