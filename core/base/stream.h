// A stream that gathers its text in memory.
#ifndef SP_CORE_BASE_STREAM_H
#define SP_CORE_BASE_STREAM_H

#include <stdio.h>
#include <stdlib.h>

// It must stay where it is until it is closed.
typedef struct sp_text_stream {
    FILE *out;
    char *text;
    size_t size;
} sp_text_stream;

// Never NULL: as with an arena, exhaustion aborts.
static inline FILE *sp_text_open(sp_text_stream *stream) {
    stream->out = open_memstream(&stream->text, &stream->size);
    if (!stream->out)
        abort();
    return stream->out;
}

// The caller frees the text.
static inline char *sp_text_close(sp_text_stream *stream) {
    if (fclose(stream->out))
        abort();
    return stream->text;
}

#endif
