/* Binary PGM and PPM images, to and from tensors of [1, channels, height, width]. */
#include "formats.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_SIDE = 65535,
    MAX_SAMPLE = 65535,
    WHITE = 255,
    COLOURS = 3,
};

typedef struct {
    int32_t width;
    int32_t height;
    int32_t white;
    size_t channels;
    size_t sample_bytes;
    unsigned char *samples;
} Image;

/* The number and the one space after it; 0 if there is none, or it exceeds `limit`. */
static int32_t read_number(FILE *stream, int32_t limit)
{
    int next = getc(stream);
    for (bool in_comment = false; next != EOF && (in_comment || isspace(next) || next == '#');
         next = getc(stream)) {
        in_comment = next == '#' || (in_comment && next != '\n' && next != '\r');
    }
    int32_t number = 0;
    for (; isdigit(next) && number <= limit; next = getc(stream)) {
        number = number * 10 + (next - '0');
    }
    return isspace(next) && number <= limit ? number : 0;
}

static bool read_header(const milrt_source *source, Image *image)
{
    const int format = getc(source->stream) == 'P' ? getc(source->stream) : EOF;
    if (format != '5' && format != '6') {
        return milrt_refuse_format(source);
    }
    image->channels = format == '5' ? 1 : COLOURS;
    image->width = read_number(source->stream, MAX_SIDE);
    image->height = read_number(source->stream, MAX_SIDE);
    image->white = read_number(source->stream, MAX_SAMPLE);
    image->sample_bytes = image->white > WHITE ? 2 : 1;
    if (image->width == 0 || image->height == 0 || image->white == 0) {
        return milrt_error("%s has a damaged header: an image's width, height and white must each "
                           "be from 1 to %d",
                           source->path, MAX_SIDE);
    }
    return true;
}

/* Memory grows as rows arrive, so a header alone cannot claim much of it. */
static bool read_samples(const milrt_source *source, Image *image)
{
    const size_t row_bytes = (size_t)image->width * image->channels * image->sample_bytes;
    const size_t height = (size_t)image->height;
    for (size_t rows = 0; rows < height;) {
        const size_t more = height - rows < rows + 1 ? height - rows : rows + 1;
        const bool fits = rows + more <= SIZE_MAX / row_bytes;
        unsigned char *larger = fits ? realloc(image->samples, (rows + more) * row_bytes) : NULL;
        if (!larger) {
            return milrt_error("out of memory for %s", source->path);
        }
        image->samples = larger;
        if (fread(larger + rows * row_bytes, row_bytes, more, source->stream) != more) {
            return milrt_refuse_truncated(source);
        }
        rows += more;
    }
    return true;
}

/* The source pixels under a triangle, which is bilinear when enlarging and widens when shrinking
 * so that every pixel counts. */
typedef struct {
    double centre;
    double radius;
    int32_t first;
    int32_t last;
} Filter;

static Filter filter_at(int32_t position, int32_t extent, int32_t source_extent)
{
    const double step = (double)source_extent / extent;
    Filter filter = {(position + 0.5) * step - 0.5, fmax(step, 1), 0, 0};
    filter.first = (int32_t)fmax(floor(filter.centre - filter.radius) + 1, 0);
    filter.last = (int32_t)fmin(ceil(filter.centre + filter.radius) - 1, source_extent - 1);
    return filter;
}

static double filter_weight(const Filter *filter, int32_t position)
{
    return filter->radius - fabs(position - filter->centre);
}

/* Gives as many values as the image has channels, from 0 to 255. */
static void filter_pixel(const Image *image, const Filter *down, const Filter *across,
                         double pixel[COLOURS])
{
    double total = 0;
    for (int32_t y = down->first; y <= down->last; y++) {
        for (int32_t x = across->first; x <= across->last; x++) {
            const double weight = filter_weight(down, y) * filter_weight(across, x);
            const size_t first = ((size_t)y * (size_t)image->width + (size_t)x) * image->channels;
            for (size_t c = 0; c < image->channels; c++) {
                const unsigned char *sample = image->samples + (first + c) * image->sample_bytes;
                const int value = image->sample_bytes == 1 ? *sample : sample[0] << 8 | sample[1];
                pixel[c] += weight * value;
            }
            total += weight;
        }
    }
    for (size_t c = 0; c < image->channels; c++) {
        pixel[c] = pixel[c] * WHITE / (total * image->white);
    }
}

static size_t channels_of(const milrt_array *array)
{
    return array->tensor->meaning == MILRT_GREY_IMAGE ? 1 : COLOURS;
}

/* `colour` counts red, green, blue. */
static size_t position_of(const milrt_array *array, size_t colour, size_t pixel)
{
    const size_t channel = array->tensor->meaning == MILRT_BGR_IMAGE ? 2 - colour : colour;
    return channel * (size_t)array->shape[2] * (size_t)array->shape[3] + pixel;
}

static void fill_tensor(const Image *image, const milrt_array *array)
{
    size_t position = 0;
    for (int32_t y = 0; y < array->shape[2]; y++) {
        const Filter down = filter_at(y, array->shape[2], image->height);
        for (int32_t x = 0; x < array->shape[3]; x++, position++) {
            const Filter across = filter_at(x, array->shape[3], image->width);
            double pixel[COLOURS] = {0};
            filter_pixel(image, &down, &across, pixel);
            if (image->channels > channels_of(array)) {
                pixel[0] = 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
            }
            for (size_t c = 0; c < channels_of(array); c++) {
                (void)milrt_array_set(array, position_of(array, c, position),
                                      pixel[image->channels == 1 ? 0 : c]);
            }
        }
    }
}

static bool find_shape(const milrt_source *source, const Image *image, const milrt_array *array,
                       int32_t *shape)
{
    const milrt_tensor *tensor = array->tensor;
    const int32_t own[] = {1, (int32_t)channels_of(array), image->height, image->width};
    const bool is_image = milrt_is_image(tensor);
    if (is_image && milrt_nearest_shape(tensor, own, shape)) {
        return true;
    }
    if (!is_image || shape[0] != own[0] || shape[1] != own[1]) {
        milrt_error("%s is an image, but %s '%s' is an array, %s, and the model does not say how "
                    "pixels become its values",
                    source->path, milrt_role_name(tensor), tensor->name,
                    milrt_tensor_phrase(tensor).text);
        return milrt_help("prepare the array as the model's author does, and give it as .npy");
    }
    if (!source->fit) {
        milrt_error("%s is %ldx%ld pixels (width x height), but input '%s' is %s", source->path,
                    (long)image->width, (long)image->height, tensor->name,
                    milrt_tensor_phrase(tensor).text);
        return milrt_help("add --fit to resize it to %ldx%ld", (long)shape[3], (long)shape[2]);
    }
    return true;
}

bool milrt_read_image(const milrt_source *source, milrt_array *array)
{
    Image image = {0};
    int32_t shape[MILRT_MAX_RANK] = {0};
    const bool done = read_header(source, &image) && find_shape(source, &image, array, shape) &&
                      read_samples(source, &image) && milrt_array_allocate(array, shape, false);
    if (done) {
        fill_tensor(&image, array);
    }
    free(image.samples);
    return done;
}

void milrt_write_image(FILE *stream, const milrt_array *array)
{
    const size_t channels = channels_of(array);
    const size_t pixels = (size_t)array->shape[2] * (size_t)array->shape[3];
    (void)fprintf(stream, "P%d\n%ld %ld\n%d\n", channels == 1 ? 5 : 6, (long)array->shape[3],
                  (long)array->shape[2], WHITE);
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        for (size_t c = 0; c < channels; c++) {
            const double value = milrt_array_get(array, position_of(array, c, pixel));
            (void)putc(value > 0 ? (int)(fmin(value, WHITE) + 0.5) : 0, stream);
        }
    }
}
