/* Seeded damage to each kind of file gives a sound model or a report, and nothing else.
 * tests/fuzz searches the same way for longer. */
#include "fixtures.h"

#include "../fuzz/reading.h"

#include <stdlib.h>
#include <string.h>

enum {
    MUTANTS = 3000,
};

/* Exactly as long as its contents, so that AddressSanitizer sees any read past the end. */
static FileContents mutate(Text original)
{
    size_t length = original.length;
    if (random_below(8) == 0) {
        length = 1 + random_below((uint32_t)length);
    }
    char *bytes = malloc(length);
    CHECK(bytes);
    memory_adopt(bytes, free);
    memcpy(bytes, original.bytes, length);
    for (uint32_t edits = 1 + random_below(2); edits > 0; edits--) {
        const size_t at = random_below((uint32_t)length);
        const size_t from = random_below((uint32_t)length);
        const size_t room = length - (at > from ? at : from);
        const size_t span = 1 + random_below(room < 12 ? (uint32_t)room : 12);
        if (random_below(2) == 0) {
            memmove(bytes + at, bytes + from, span);
        } else {
            bytes[at] = (char)(bytes[at] ^ (1 << random_below(8)));
        }
    }
    return (FileContents){bytes, length};
}

static void check_mutants(Text original, StageReader *reader)
{
    CHECK(!fuzz_read(reader, (FileContents){original.bytes, original.length}));
    int refused = 0;
    for (int i = 0; i < MUTANTS; i++) {
        const char *report = fuzz_read(reader, mutate(original));
        if (report) {
            CHECK_CONTAINS(report, "error: ");
            refused++;
        }
    }
    CHECK(refused > 0 && refused < MUTANTS);
}

static Text text_of(const char *string)
{
    return (Text){(char *)string, strlen(string), 0};
}

TEST(damaged_text_is_read_or_refused)
{
    check_mutants(text_of(fixture_program), fuzz_mil_text);
    check_mutants(text_of(fixture_metadata), fuzz_metadata);
}

TEST(damaged_protobuf_is_read_or_refused)
{
    check_mutants(fixture_protobuf(fixture_flexible_model), fuzz_mlmodel);
    check_mutants(fixture_protobuf(fixture_classifier_model), fuzz_mlmodel);
    check_mutants(fixture_protobuf(fixture_detector_model), fuzz_mlmodel);
    check_mutants(fixture_coremldata(502, fixture_detector_description), fuzz_coremldata);
}
