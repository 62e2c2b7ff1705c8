#ifndef HSB_REPORT_H
#define HSB_REPORT_H

#include <stdlib.h>
#include <string.h>

#include "hsb.h"

// A report is where the Go code leaves a text for the calling thread.
typedef struct {
    char *text;
    size_t size;
} report;

#endif
