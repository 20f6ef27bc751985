/* Telling file formats apart. One byte is enough, so a pipe works as well as a file. */
#include "formats.h"

#include <errno.h>
#include <string.h>

enum {
    NPY_START = 0x93,
    JPEG_START = 0xFF,
    PNG_START = 0x89,
};

bool milrt_refuse_format(const milrt_source *source)
{
    milrt_error("%s is not a .npy file, a binary PGM or PPM image, or a PCM WAV file",
                source->path);
    return milrt_help("save an array with numpy.save(), or convert the file with ffmpeg");
}

bool milrt_refuse_truncated(const milrt_source *source)
{
    if (ferror(source->stream)) {
        return milrt_error("cannot read %s: %s", source->path, strerror(errno));
    }
    return milrt_error("%s is truncated: it ends before its data does", source->path);
}

static bool refuse_picture(const milrt_source *source, const char *format, const char *signature)
{
    char start[3];
    if (fread(start, sizeof start, 1, source->stream) != 1 ||
        memcmp(start, signature, sizeof start) != 0) {
        return milrt_refuse_format(source);
    }
    /* The command is safe to paste, whatever the file is called. */
    milrt_phrase quoted = {""};
    for (const char *next = source->path; *next; next++) {
        milrt_phrase_add(&quoted, *next == '\'' ? "'\\'%c" : "%c", *next);
    }
    milrt_error("%s is a %s image, but only binary PGM and PPM images are read", source->path,
                format);
    milrt_help("convert it with ImageMagick: convert '%s' image.ppm", quoted.text);
    return milrt_help("or with ffmpeg: ffmpeg -i '%s' image.ppm", quoted.text);
}

bool milrt_read_any(const milrt_source *source, milrt_array *array)
{
    switch (ungetc(getc(source->stream), source->stream)) {
    case NPY_START:
        return milrt_read_npy(source, array);
    case 'P':
        return milrt_read_image(source, array);
    case 'R':
        return milrt_read_wave(source, array);
    case JPEG_START:
        return refuse_picture(source, "JPEG", "\xFF\xD8\xFF");
    case PNG_START:
        return refuse_picture(source, "PNG", "\x89PN");
    case EOF:
        return ferror(source->stream) ? milrt_refuse_truncated(source)
                                      : milrt_error("%s is empty", source->path);
    default:
        return milrt_refuse_format(source);
    }
}
