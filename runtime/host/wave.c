/* Reading WAV files into a waveform: floats from -1 to 1 along the tensor's longest axis. */
#include "formats.h"

#include <math.h>
#include <string.h>

enum {
    FORMAT_PCM = 1,
    FORMAT_FLOAT = 3,
    FORMAT_EXTENSIBLE = 0xFFFE,
    FORMAT_BYTES = 26,
    /* Programs that write to a pipe cannot know the length, and state one at least this large. */
    UNKNOWN_LENGTH = 0x7FFFF000,
};

typedef struct {
    uint64_t format;
    int32_t channels;
    size_t sample_bytes;
    unsigned long rate;
    int32_t frames;
} Wave;

/* Where samples go. A channel stride of 0 mixes the channels. */
typedef struct {
    int32_t frames;
    size_t frame_stride;
    size_t channel_stride;
} Placement;

static bool skip(FILE *stream, uint64_t bytes)
{
    while (bytes > 0 && getc(stream) != EOF) {
        bytes--;
    }
    return bytes == 0;
}

static bool read_format(FILE *stream, uint64_t bytes, Wave *wave)
{
    unsigned char fields[FORMAT_BYTES] = {0};
    const size_t known = bytes < sizeof fields ? (size_t)bytes : sizeof fields;
    if (fread(fields, 1, known, stream) != known) {
        return false;
    }
    wave->format = milrt_decode_word(fields, 2, false);
    wave->channels = (int32_t)milrt_decode_word(fields + 2, 2, false);
    wave->rate = (unsigned long)milrt_decode_word(fields + 4, 4, false);
    wave->sample_bytes = (size_t)(milrt_decode_word(fields + 14, 2, false) + 7) / 8;
    if (wave->format == FORMAT_EXTENSIBLE) {
        wave->format = milrt_decode_word(fields + 24, 2, false);
    }
    return skip(stream, bytes - known);
}

static uint64_t actual_length(FILE *stream, uint64_t stated)
{
    const long here = stated >= UNKNOWN_LENGTH ? ftell(stream) : -1;
    if (here < 0 || fseek(stream, 0, SEEK_END) != 0) {
        return stated;
    }
    const uint64_t rest = (uint64_t)(ftell(stream) - here);
    (void)fseek(stream, here, SEEK_SET);
    return rest < stated ? rest : stated;
}

static bool count_frames(const milrt_source *source, uint64_t bytes, Wave *wave)
{
    const size_t size = wave->sample_bytes;
    const bool integers = wave->format == FORMAT_PCM && size >= 1 && size <= 4;
    const bool floats = wave->format == FORMAT_FLOAT && (size == 4 || size == 8);
    if (!(integers || floats) || wave->channels == 0) {
        milrt_error("%s is a WAV file, but does not hold PCM samples", source->path);
        return milrt_help("convert it: ffmpeg -i FILE -c:a pcm_s16le audio.wav");
    }
    const uint64_t frames = actual_length(source->stream, bytes) / size / (uint64_t)wave->channels;
    wave->frames = frames < INT32_MAX ? (int32_t)frames : INT32_MAX;
    return true;
}

/* Leaves the stream at the first sample. */
static bool read_header(const milrt_source *source, Wave *wave)
{
    unsigned char head[12];
    if (fread(head, sizeof head, 1, source->stream) != 1 || memcmp(head, "RIFF", 4) != 0 ||
        memcmp(head + 8, "WAVE", 4) != 0) {
        return milrt_refuse_format(source);
    }
    while (fread(head, 8, 1, source->stream) == 1) {
        const uint64_t bytes = milrt_decode_word(head + 4, 4, false);
        if (memcmp(head, "data", 4) == 0) {
            return count_frames(source, bytes, wave);
        }
        const uint64_t padded = bytes + bytes % 2;
        if (memcmp(head, "fmt ", 4) == 0 ? !read_format(source->stream, padded, wave)
                                         : !skip(source->stream, padded)) {
            break;
        }
    }
    return milrt_refuse_truncated(source);
}

static int longest_axis(const milrt_tensor *tensor)
{
    int longest = 0;
    for (int axis = 1; axis < tensor->rank; axis++) {
        longest = tensor->upper[axis] >= tensor->upper[longest] ? axis : longest;
    }
    return longest;
}

/* Beside the time axis, a waveform has at most one axis above 1: the file's channels. */
static bool place_samples(const milrt_tensor *tensor, const Wave *wave, int32_t *shape,
                          Placement *placement)
{
    const int time = longest_axis(tensor);
    int32_t own[MILRT_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    own[time] = wave->frames;
    (void)milrt_nearest_shape(tensor, own, shape);
    size_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (axis == time) {
            placement->frames = shape[axis];
            placement->frame_stride = stride;
        } else if (shape[axis] != 1) {
            if (shape[axis] != wave->channels || placement->channel_stride != 0) {
                return false;
            }
            placement->channel_stride = stride;
        }
        stride *= (size_t)shape[axis];
    }
    return tensor->rank > 0 && tensor->meaning == MILRT_ARRAY && milrt_type_of(tensor)->kind == 'f';
}

static bool read_sample(FILE *stream, const Wave *wave, double *sample)
{
    unsigned char bytes[sizeof(double)];
    const size_t size = wave->sample_bytes;
    if (fread(bytes, size, 1, stream) != 1) {
        return false;
    }
    const uint64_t word = milrt_decode_word(bytes, size, false);
    if (wave->format == FORMAT_FLOAT) {
        *sample = milrt_decode_number(word, 'f', size);
    } else {
        /* Samples of one byte alone are unsigned. */
        const double number = milrt_decode_number(size == 1 ? word ^ 0x80 : word, 'i', size);
        *sample = ldexp(number, 1 - 8 * (int)size);
    }
    return true;
}

static bool read_frames(const milrt_source *source, const Wave *wave, const Placement *placement,
                        const milrt_array *array)
{
    for (int32_t frame = 0; frame < wave->frames && frame < placement->frames; frame++) {
        const size_t first = (size_t)frame * placement->frame_stride;
        double sum = 0;
        for (int32_t channel = 0; channel < wave->channels; channel++) {
            double sample = 0;
            if (!read_sample(source->stream, wave, &sample)) {
                return milrt_refuse_truncated(source);
            }
            sum += sample;
            (void)milrt_array_set(array, first + (size_t)channel * placement->channel_stride,
                                  placement->channel_stride ? sample : sum / wave->channels);
        }
    }
    return true;
}

bool milrt_read_wave(const milrt_source *source, milrt_array *array)
{
    const milrt_tensor *tensor = array->tensor;
    Wave wave = {0};
    if (!read_header(source, &wave)) {
        return false;
    }
    int32_t shape[MILRT_MAX_RANK] = {0};
    Placement placement = {0};
    if (!place_samples(tensor, &wave, shape, &placement)) {
        milrt_error("%s is audio with %ld channel(s), but %s '%s' is %s, which is no such waveform",
                    source->path, (long)wave.channels, milrt_role_name(tensor), tensor->name,
                    milrt_tensor_phrase(tensor).text);
        return milrt_help("compute the features that the model expects, and give them as .npy");
    }
    const bool too_long = wave.frames > placement.frames;
    if (wave.frames != placement.frames && !source->fit) {
        milrt_error("%s has %ld samples at %lu Hz, but input '%s' is %s", source->path,
                    (long)wave.frames, wave.rate, tensor->name, milrt_tensor_phrase(tensor).text);
        return milrt_help("add --fit to %s it to %ld samples", too_long ? "cut" : "pad",
                          (long)placement.frames);
    }
    if (too_long) {
        milrt_note("using the first %ld of the %ld samples in %s", (long)placement.frames,
                   (long)wave.frames, source->path);
    }
    return milrt_array_allocate(array, shape, true) &&
           read_frames(source, &wave, &placement, array);
}
