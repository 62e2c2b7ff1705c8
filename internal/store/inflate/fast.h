#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The bytes after either buffer that the fast decoder may touch. It checks its
// place once a step, and a step is at most a run of 64 literals, a match of 258
// bytes, and the 64 by which a vector overshoots.
#define INFLATE_SLACK 512

// Instruction sets. Each implies those before it.
enum { INFLATE_NONE, INFLATE_AVX2, INFLATE_AVX512 };

// inflate_init must be called once, first.
//
// inflate_fast reports whether it found src to be one sound zlib stream that
// just fills dst. False is no verdict on the stream. The processor must have
// the instruction set, which must not be INFLATE_NONE.
#ifdef __x86_64__
void inflate_init(void);
bool inflate_fast(int set, uint8_t *dst, size_t dst_size, const uint8_t *src, size_t src_size);
#else
static inline void inflate_init(void) {}
static inline bool inflate_fast(int set, uint8_t *dst, size_t dst_size, const uint8_t *src, size_t src_size) { return false; }
#endif
