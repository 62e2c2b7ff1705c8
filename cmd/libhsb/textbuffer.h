#ifndef HSB_TEXTBUFFER_H
#define HSB_TEXTBUFFER_H

#include <stdlib.h>
#include <string.h>

#include "hsb.h"

// The Go code leaves a text for the calling thread in a text_buffer.
typedef struct {
    char *text;
    size_t size;
    int callers; // how many living threads have called the library
} text_buffer;

#endif
