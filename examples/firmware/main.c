/* Listens to a stream of audio, one frame at a time, and reports each whistle. It has no heap, no
 * stdio and no operating system. */
#include "board.h"
#include "whistle.h"

enum {
    FRAME = WHISTLE_MAIN_SAMPLES_ELEMENTS,
    KINDS = WHISTLE_MAIN_PROBABILITIES_ELEMENTS,
    FRAME_MILLISECONDS = 16,
    CONVINCING_FRAMES = 5, /* of one kind in a row */
    QUIET = 0,
    DATA_MARK = 'd' | 'a' << 8 | 't' << 16 | 'a' << 24,
};

static const char *const kind_names[KINDS] = {"quiet", "steady", "rising", "falling"};

/* The arena keeps nothing between calls, so it is never cleared, and other code may borrow it. */
__attribute__((section(".scratch"))) static _Alignas(
    WHISTLE_ALIGNMENT) unsigned char arena[WHISTLE_ARENA_BYTES(1)];

/* The model's state. All zeros is how a stream starts. */
static milrt_f16 memory[WHISTLE_MAIN_MEMORY_ELEMENTS];

static uint32_t shift_in(uint32_t word)
{
    return word >> 8 | (uint32_t)board_read() << 24;
}

/* The audio comes as a WAV file: 8 bits, one channel, 8 kHz. Returns how many samples follow. */
static uint32_t read_header(void)
{
    uint32_t word = 0;
    while (word != DATA_MARK) {
        word = shift_in(word);
    }
    for (int i = 0; i < 4; i++) {
        word = shift_in(word);
    }
    return word;
}

static void print_number(uint32_t number)
{
    char digits[sizeof "4294967295"] = "";
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    board_print(first);
}

static void report(int kind, uint32_t milliseconds)
{
    if (kind != QUIET) {
        board_print(kind_names[kind]);
        board_print(" whistle at ");
        print_number(milliseconds);
        board_print(" ms\n");
    }
}

static int likeliest(const milrt_f16 probabilities[KINDS])
{
    int best = 0;
    for (int i = 1; i < KINDS; i++) {
        if (milrt_f16_to_float(probabilities[i]) > milrt_f16_to_float(probabilities[best])) {
            best = i;
        }
    }
    return best;
}

static milrt_status hear_frame(int *kind)
{
    static const milrt_context context = {
        .weights = whistle_weights, .arena = arena, .arena_bytes = sizeof arena};
    static milrt_f16 samples[FRAME];
    for (int i = 0; i < FRAME; i++) {
        samples[i] = milrt_f16_from_float((float)(board_read() - 128) / 128);
    }
    milrt_f16 probabilities[KINDS];
    const milrt_status status = whistle_main(&context, memory, samples, probabilities);
    *kind = status == MILRT_OK ? likeliest(probabilities) : QUIET;
    return status;
}

int main(void)
{
    const uint32_t frames = read_header() / FRAME;
    int kind = QUIET;
    int believed = QUIET;
    int streak = 0;
    for (uint32_t frame = 0; frame < frames; frame++) {
        const int before = kind;
        const milrt_status status = hear_frame(&kind);
        if (status != MILRT_OK) {
            board_print(milrt_status_string(status));
            return 1;
        }
        streak = kind == before ? streak + 1 : 1;
        if (streak == CONVINCING_FRAMES && kind != believed) {
            believed = kind;
            report(kind, (frame + 1) * FRAME_MILLISECONDS);
        }
    }
    return 0;
}
