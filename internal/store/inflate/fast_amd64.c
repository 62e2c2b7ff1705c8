// A decoder of zlib streams (RFC 1950 and 1951), made for shuffled floats.
//
// Huffman decoding is a chain: where a code starts is known only once the code
// before it has been looked up, so a symbol costs some 7 cycles however wide
// the processor is. Three things shorten that chain here.
//
// Runs of literals. The low bytes of floats are noise, so in their blocks about
// 90% of symbols are literals with 8-bit codes, and most others are literals
// with 9-bit codes. Guess that all codes ahead have 8 bits, and load one into
// each lane of a vector. Codes of one length are consecutive numbers, literals
// first, so one comparison finds the first lane where the guess fails. If that
// lane starts a 9-bit literal, the later codes are in the right lanes but one
// bit late, so slide the input by a bit and go on from there:
//
//	input    aaaaaaaa bbbbbbbb bccccccc cddddddd d...
//	slid 0   aaaaaaaa bbbbbbbb                          a is good; b has 9 bits
//	slid 1            bbbbbbbb cccccccc dddddddd        c and d are good
//
// Lane i thus ends up with the last 8 bits of the code of output byte i, and
// byte shuffles translate all lanes at once. The run ends at any other symbol.
//
// Looking ahead. Whether a symbol is a literal or a match cannot be predicted.
// The look-ups that either would need are started before the branch, and so
// finish while the processor recovers from a wrong prediction.
//
// Matches. Most are one vector, stored whole whatever their length. One that
// overlaps itself, as over land, is a pattern that one shuffle repeats.
//
// Anything irregular is declined, not diagnosed: that is left to libdeflate.

#include "fast.h"

#include <immintrin.h>
#include <libdeflate.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define AVX512 __attribute__((target("avx2,bmi,bmi2,avx512f,avx512bw,avx512vbmi,avx512vbmi2,gfni")))
#define INLINE static inline __attribute__((always_inline))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
// compute_now stops the compiler from moving the work for x past a branch.
#define compute_now(x) __asm__ volatile("" : "+r"(x))

enum {
	LITLENS = 288, DISTS = 32, MAX_BITS = 15,         // symbols, and the longest code
	LITLEN_BITS = 11, DIST_BITS = 9, HEADER_BITS = 7, // the longest codes in tables
	MIN_EIGHTS = 200, // 8-bit literals, of 256, that make runs worth seeking
	MAX_NINES = 64,   // 9-bit literals that runs may hold; any others end them
};

// An entry describes a symbol:
//
//	bits 0-5    the length of its code and extra bits together
//	bits 8-13   the length of its code
//	bits 16-31  the literal, or the base to which the extra bits are added
//
// RARE marks the END of a block and forbidden symbols. Alone, it stands for a
// code that is too long for the table or does not exist.
typedef uint32_t entry;
enum { END = 1 << 7, RARE = 1 << 14, LITERAL = 1 << 15 };

// A code is a canonical Huffman code. The count[n] codes of n bits are the
// numbers from first[n] on, and their entries are those from sorted[start[n]].
typedef struct {
	entry table[1 << LITLEN_BITS]; // by the next bits of input
	entry sorted[LITLENS];
	unsigned first[MAX_BITS + 1], count[MAX_BITS + 1], start[MAX_BITS + 1];
} code;

// A range is the bytes from first to first+count-1, repeated in every lane.
typedef struct {
	_Alignas(64) uint8_t first[64], count[64];
} range;

typedef struct {
	const uint8_t *in;
	size_t pos, end_pos; // in the input [bits]
	uint8_t *begin, *out, *end;
	code litlen, dist;

	// For runs:
	range eights;                      // the codes of 8-bit literals
	range nine_heads, nine_tails;      // the first and last 8 bits of 9-bit ones
	uint8_t literals[256 + MAX_NINES]; // by place in eights, then in nine_tails
	uint8_t deltas[256 + MAX_NINES];   // the same, as translate_avx2 needs them
} stream;

// These are constant after inflate_init.
static entry litlen_entries[LITLENS], dist_entries[DISTS]; // less their codes
static uint8_t reversed[256];                              // bit by bit
static _Alignas(64) uint8_t modulo[65][64];                // [d][i] is i % d
static uint8_t ramp[33 + 32];                              // 33 of 0, then 255

void inflate_init(void) {
	for (unsigned i = 0; i < 256; i++) {
		litlen_entries[i] = i << 16 | LITERAL;
		reversed[i] = reversed[i / 2] >> 1 | (i & 1) << 7;
	}
	litlen_entries[256] = RARE | END;
	for (unsigned i = 0, base = 3; i < 28; i++) {
		unsigned extra = i < 8 ? 0 : i / 4 - 1;
		litlen_entries[257 + i] = base << 16 | extra;
		base += 1 << extra;
	}
	litlen_entries[285] = 258 << 16;
	for (unsigned i = 0, base = 1; i < 30; i++) {
		unsigned extra = i < 4 ? 0 : i / 2 - 1;
		dist_entries[i] = base << 16 | extra;
		base += 1 << extra;
	}
	litlen_entries[286] = litlen_entries[287] = dist_entries[30] = dist_entries[31] = RARE;
	for (unsigned d = 1; d <= 64; d++)
		for (unsigned i = 0; i < 64; i++) modulo[d][i] = i % d;
	memset(ramp + 33, 255, 32);
}

// Bits and codes

// peek returns at least 57 bits of input, the next in the lowest place.
INLINE uint64_t peek(const uint8_t *in, size_t pos) {
	uint64_t word;
	memcpy(&word, in + pos / 8, 8);
	return word >> pos % 8;
}

INLINE unsigned take(stream *s, unsigned n) {
	s->pos += n;
	return peek(s->in, s->pos - n) & ((1u << n) - 1);
}

// reverse reverses the low n bits of v, since codes come highest bit first.
INLINE unsigned reverse(unsigned v, unsigned n) { return (reversed[v & 255] << 8 | reversed[v >> 8 & 255]) >> (16 - n); }

INLINE unsigned width(entry e) { return e & 63; }
INLINE entry next_litlen(const stream *s, uint64_t bits) { return s->litlen.table[bits % (1 << LITLEN_BITS)]; }
INLINE entry next_dist(const stream *s, uint64_t bits) { return s->dist.table[bits % (1 << DIST_BITS)]; }

// value returns the length or distance whose code starts bits.
AVX2 INLINE size_t value(entry e, uint64_t bits) { return (e >> 16) + (_bzhi_u64(bits, e & 255) >> (e >> 8 & 63)); }

// search finds a code that is too long for the table.
INLINE entry search(const code *c, unsigned table_bits, uint64_t bits) {
	unsigned word = reverse(bits, 16);
	for (unsigned n = table_bits + 1; n <= MAX_BITS; n++) {
		unsigned rank = (word >> (16 - n)) - c->first[n];
		if (rank < c->count[n]) return c->sorted[c->start[n] + rank];
	}
	return RARE;
}

AVX2 INLINE __m256i load32(const uint8_t *p) { return _mm256_loadu_si256((const __m256i *)p); }
AVX2 INLINE void store32(uint8_t *p, __m256i v) { _mm256_storeu_si256((__m256i *)p, v); }

// build makes a code from its lengths, and may read 31 bytes beyond them.
AVX2 static bool build(code *c, unsigned table_bits, const uint8_t *lengths, const entry *entries, unsigned symbols) {
	unsigned word = 0, used = 0;
	for (unsigned n = 1; n <= MAX_BITS; n++) {
		c->start[n] = used;
		for (unsigned i = 0; i < symbols; i += 32) {
			uint32_t found = _mm256_movemask_epi8(_mm256_cmpeq_epi8(load32(lengths + i), _mm256_set1_epi8(n)));
			for (found = _bzhi_u32(found, symbols - i < 32 ? symbols - i : 32); found; found &= found - 1)
				c->sorted[used++] = entries[i + _tzcnt_u32(found)] + (n << 8 | n);
		}
		c->first[n] = 2 * word;
		c->count[n] = used - c->start[n];
		word = c->first[n] + c->count[n];
	}
	// A code must be complete, or empty, or a single symbol of one bit.
	if (word != 1 << MAX_BITS && !(used <= 1 && used == c->count[1])) return false;

	// The table for n bits is that for n-1 twice over, plus the codes of n bits.
	c->table[0] = RARE;
	for (unsigned n = 1; n <= table_bits; n++) {
		memcpy(c->table + (1 << (n - 1)), c->table, sizeof(entry) << (n - 1));
		const entry *e = c->sorted + c->start[n];
		for (unsigned w = c->first[n], end = w + c->count[n]; w < end; w++) c->table[reverse(w, n)] = *e++;
	}
	return true;
}

// read_lengths reads n code lengths, and may write 137 bytes beyond them. It
// borrows s->dist for the code in which they are written.
AVX2 static bool read_lengths(stream *s, uint8_t *lengths, unsigned n) {
	static const uint8_t order[19] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
	uint8_t header[32] = {0};
	for (unsigned i = 0, given = 4 + take(s, 4); i < given; i++) header[order[i]] = take(s, 3);
	if (!build(&s->dist, HEADER_BITS, header, litlen_entries, 19)) return false;
	unsigned i = 0;
	while (i < n && s->pos <= s->end_pos) {
		entry e = s->dist.table[peek(s->in, s->pos) % (1 << HEADER_BITS)];
		unsigned symbol = e >> 16;
		if (e & RARE || (symbol == 16 && i == 0)) return false;
		s->pos += width(e);
		if (symbol < 16) {
			lengths[i++] = symbol;
			continue;
		}
		unsigned repeats = symbol == 18 ? 11 + take(s, 7) : 3 + take(s, symbol - 14);
		memset(lengths + i, symbol == 16 ? lengths[i - 1] : 0, repeats);
		i += repeats;
	}
	return i == n;
}

// read_codes sets up the two codes of a block.
AVX2 static bool read_codes(stream *s, bool fixed) {
	uint8_t lengths[LITLENS + DISTS + 137] = {0};
	unsigned litlens = LITLENS, dists = DISTS;
	if (fixed) {
		memset(lengths, 8, LITLENS);
		memset(lengths + 144, 9, 112);
		memset(lengths + 256, 7, 24);
		memset(lengths + LITLENS, 5, DISTS);
	} else {
		litlens = 257 + take(s, 5);
		dists = 1 + take(s, 5);
		if (litlens > 286 || dists > 30 || !read_lengths(s, lengths, litlens + dists)) return false;
	}
	return build(&s->litlen, LITLEN_BITS, lengths, litlen_entries, litlens) &&
	       build(&s->dist, DIST_BITS, lengths + litlens, dist_entries, dists);
}

// Runs of literals

// list_literals lists the first literals with n-bit codes, and counts them.
static unsigned list_literals(uint8_t *list, unsigned most, const code *c, unsigned n) {
	const entry *e = c->sorted + c->start[n];
	unsigned i = 0;
	for (; i < most && i < c->count[n] && e[i] & LITERAL; i++) list[i] = e[i] >> 16;
	return i;
}

static void set_range(range *r, uint8_t first, uint8_t count) {
	memset(r->first, first, sizeof r->first);
	memset(r->count, count, sizeof r->count);
}

// prepare_runs reports whether a block is noise, and if so fills its tables.
static bool prepare_runs(stream *s) {
	const code *c = &s->litlen;
	if (c->count[8] < MIN_EIGHTS) return false;
	memset(s->literals, 0, sizeof s->literals);
	unsigned eights = list_literals(s->literals, 255, c, 8), nines = list_literals(s->literals + 256, MAX_NINES, c, 9);
	set_range(&s->eights, c->first[8], eights);
	set_range(&s->nine_heads, c->first[9] / 2, nines / 2); // an odd one shares its head
	set_range(&s->nine_tails, c->first[9], nines);
	for (unsigned i = 0; i < sizeof s->deltas; i++) s->deltas[i] = s->literals[i] ^ (i % 128 < 16 ? 0 : s->literals[i - 16]);
	return true;
}

// A run tells how far some literals went, and what follows them.
typedef struct {
	size_t count, pos;
	uint64_t bits;      // at pos
	entry litlen, dist; // of the next symbol, and of its distance if it has one
} run;

// run_of describes count literals from pos, of which nines have 9 bits.
AVX2 INLINE run run_of(const stream *s, size_t pos, size_t count, size_t nines) {
	run r = {.count = count, .pos = pos + nines + 8 * count, .bits = peek(s->in + count, pos + nines)};
	r.litlen = next_litlen(s, r.bits);
	r.dist = next_dist(s, r.bits >> width(r.litlen));
	compute_now(r.dist);
	return r;
}

AVX2 INLINE __m256i load16_twice(const uint8_t *p) { return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)p)); }

// codes_avx2 returns the 8-bit numbers that start shift bits after p.
AVX2 INLINE __m256i codes_avx2(const uint8_t *p, size_t shift) {
	__m256i k = _mm256_set1_epi64x(shift), nibble = _mm256_set1_epi8(15), table = load16_twice(reversed);
	__m256i v = _mm256_srlv_epi64(load32(p), k) | _mm256_sllv_epi64(load32(p + 8), _mm256_set1_epi64x(64) - k);
	return _mm256_shuffle_epi8(table, v & nibble) | _mm256_shuffle_epi8(_mm256_srli_epi16(table, 4), _mm256_srli_epi16(v, 4) & nibble);
}

AVX2 INLINE __m256i rank_avx2(__m256i v, const range *r) { return _mm256_sub_epi8(v, load32(r->first)); }

AVX2 INLINE uint32_t outside_avx2(__m256i v, const range *r) {
	v = rank_avx2(v, r);
	return _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_max_epu8(v, load32(r->count)), v));
}

// translate_avx2 looks up bytes in a table of up to 8 rows of 16. A shuffle
// reads one row, and gives 0 for a negative index. So each row is stored as its
// xor with the one before, and those up to the wanted one cancel all but it.
AVX2 INLINE __m256i translate_avx2(const uint8_t *deltas, int rows, __m256i index) {
	__m256i v = _mm256_setzero_si256();
#pragma GCC unroll 8
	for (int row = 0; row < rows; row++) {
		v ^= _mm256_shuffle_epi8(load16_twice(deltas + 16 * row), index);
		index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
		__asm__("" : "+x"(v), "+x"(index)); // row by row, or registers run out
	}
	return v;
}

// run_avx2 is run_avx512 with 32 lanes, and with vectors for masks.
AVX2 INLINE run run_avx2(const stream *s, size_t pos, uint8_t *out) {
	__m256i slid = codes_avx2(s->in + pos / 8, pos % 8), coming = codes_avx2(s->in + pos / 8 + 1, pos % 8);
	__m256i zero = _mm256_setzero_si256(), codes = slid, is_nine = zero;
	uint32_t done = 0;
	run r;
	for (size_t nines = 0;; nines++) {
		uint32_t stops = outside_avx2(slid, &s->eights) & ~done;
		done = _blsmsk_u32(stops);
		r = run_of(s, pos, _tzcnt_u32(stops), nines);
		if (!(stops & done & ~outside_avx2(slid, &s->nine_heads)) || nines == 8) break;
		slid = _mm256_sub_epi8(_mm256_add_epi8(slid, slid), _mm256_cmpgt_epi8(zero, coming));
		coming = _mm256_add_epi8(coming, coming);
		__m256i from_stop = load32(ramp + 33 - r.count), after_stop = load32(ramp + 32 - r.count);
		codes = _mm256_blendv_epi8(codes, slid, from_stop);
		is_nine |= from_stop ^ after_stop;
	}
	__m256i rank = rank_avx2(codes, &s->eights), low = rank & _mm256_set1_epi8(127);
	__m256i v = _mm256_blendv_epi8(translate_avx2(s->deltas, 8, low), translate_avx2(s->deltas + 128, 8, low), rank);
	store32(out, _mm256_blendv_epi8(v, translate_avx2(s->deltas + 256, MAX_NINES / 16, rank_avx2(codes, &s->nine_tails)), is_nine));
	return r;
}

AVX512 INLINE __m512i load64(const uint8_t *p) { return _mm512_loadu_si512(p); }

// codes_avx512 returns the 8-bit numbers that start shift bits into low, which
// high follows by 8 bytes. The affine map reverses the bits of each.
AVX512 INLINE __m512i codes_avx512(__m512i low, __m512i high, __m512i shift) {
	return _mm512_gf2p8affine_epi64_epi8(_mm512_shrdv_epi64(low, high, shift), _mm512_set1_epi64(0x8040201008040201), 0);
}

AVX512 INLINE __m512i rank_avx512(__m512i v, const range *r) { return _mm512_sub_epi8(v, load64(r->first)); }

AVX512 INLINE uint64_t outside_avx512(__m512i v, const range *r) {
	uint64_t lanes = _mm512_cmpge_epu8_mask(rank_avx512(v, r), load64(r->count));
	compute_now(lanes); // in a general register, where logic is quicker
	return lanes;
}

// run_avx512 decodes up to 64 literals, and stores 64 bytes however few.
AVX512 INLINE run run_avx512(const stream *s, size_t pos, uint8_t *out) {
	__m512i low = load64(s->in + pos / 8), high = load64(s->in + pos / 8 + 8), shift = _mm512_set1_epi64(pos % 8);
	__m512i slid = codes_avx512(low, high, shift), codes = slid;
	uint64_t done = 0, is_nine = 0; // a bit for each lane
	run r;
	for (size_t nines = 0;; nines++) {
		uint64_t stops = outside_avx512(slid, &s->eights) & ~done, heads = ~outside_avx512(slid, &s->nine_heads);
		done = _blsmsk_u64(stops); // up to and with the first stop
		r = run_of(s, pos, _tzcnt_u64(stops), nines);
		if (!(stops & done & heads) || nines == 56) break; // shift must stay below 64
		is_nine |= stops & done;
		shift += _mm512_set1_epi64(1);
		slid = codes_avx512(low, high, shift);
		codes = _mm512_mask_mov_epi8(codes, stops | -stops, slid);
	}
	const uint8_t *t = s->literals;
	__m512i rank = rank_avx512(codes, &s->eights);
	__m512i v = _mm512_mask_blend_epi8(_mm512_movepi8_mask(rank), _mm512_permutex2var_epi8(load64(t), rank, load64(t + 64)),
	                                   _mm512_permutex2var_epi8(load64(t + 128), rank, load64(t + 192)));
	_mm512_storeu_si512(out, _mm512_mask_permutexvar_epi8(v, is_nine, rank_avx512(codes, &s->nine_tails), load64(t + 256)));
	return r;
}

// Matches. Both functions do the following, and spoil up to 64 bytes more:
//
//	for (i = 0; i < length; i++) out[i] = out[i - dist];

AVX2 INLINE void copy_avx2(uint8_t *out, size_t dist, size_t length) {
	const uint8_t *from = out - dist;
	__m256i v = load32(from);
	if (likely(length <= (dist < 32 ? dist : 32))) {
		store32(out, v);
	} else if (dist >= 32) {
		store32(out, v);
		for (size_t i = 32; i < length; i += 64) {
			store32(out + i, load32(from + i));
			store32(out + i + 32, load32(from + i + 32));
		}
	} else {
		__m256i index = load32(modulo[dist]);
		v = _mm256_blendv_epi8(_mm256_shuffle_epi8(_mm256_permute4x64_epi64(v, 0x44), index),
		                       _mm256_shuffle_epi8(_mm256_permute4x64_epi64(v, 0xee), index), _mm256_slli_epi16(index, 3));
		for (size_t i = 0, stride = 32 - modulo[dist][32]; i < length; i += 2 * stride) {
			store32(out + i, v);
			store32(out + i + stride, v);
		}
	}
}

AVX512 INLINE void copy_avx512(uint8_t *out, size_t dist, size_t length) {
	const uint8_t *from = out - dist;
	__m512i v = _mm512_permutexvar_epi8(load64(modulo[dist < 64 ? dist : 64]), load64(from));
	_mm512_storeu_si512(out, v);
	if (likely(length <= 64)) return;
	if (dist >= 64) {
		for (size_t i = 64; i < length; i += 64) _mm512_storeu_si512(out + i, load64(from + i));
	} else {
		for (size_t stride = 63 - modulo[dist][63], i = stride; i < length; i += stride) _mm512_storeu_si512(out + i, v);
	}
}

// Blocks

typedef run run_func(const stream *, size_t, uint8_t *);
typedef void copy_func(uint8_t *, size_t, size_t);

// symbols decodes to the end of a block. It is compiled anew for each pair of
// functions; take_run is null unless the block is noise.
//
// The entry e of the next symbol is looked up in what is left of the last peek,
// so as not to wait for a new one. Enough is always left: at most 20 bits go on
// a length and 22 on a distance from the table, or 33 on three literals.
AVX2 INLINE bool symbols(stream *s, run_func *take_run, copy_func *copy) {
	const uint8_t *in = s->in;
	uint8_t *out = s->out;
	size_t pos = s->pos;
	entry e = next_litlen(s, peek(in, pos)), d;
step:
	if (unlikely(pos > s->end_pos || out > s->end)) return false;
	uint64_t bits;
	if (take_run) {
		run r = take_run(s, pos, out);
		out += r.count, pos = r.pos, bits = r.bits, e = r.litlen, d = r.dist;
		if (e & LITERAL) goto literal;
	} else {
		bits = peek(in, pos);
#pragma GCC unroll 3
		for (int i = 0; i < 3; i++) {
			uint64_t rest = bits >> width(e);
			entry next = next_litlen(s, rest);
			d = next_dist(s, rest);
			compute_now(next);
			compute_now(d);
			if (!(e & LITERAL)) {
				if (i > 0) bits = peek(in, pos);
				goto other;
			}
			*out++ = e >> 16;
			pos += width(e), bits = rest, e = next;
		}
		goto step;
	}
other:
	if (unlikely(e & RARE)) {
		if (e == RARE) e = search(&s->litlen, LITLEN_BITS, bits);
		if (e & LITERAL) goto literal;
		if (e & RARE) {
			s->pos = pos + width(e), s->out = out;
			return e & END;
		}
		d = next_dist(s, bits >> width(e));
	}
	size_t length = value(e, bits);
	pos += width(e), bits >>= width(e);
	if (unlikely(d & RARE)) {
		bits = peek(in, pos);
		d = search(&s->dist, DIST_BITS, bits);
		if (d & RARE) return false;
	}
	size_t dist = value(d, bits);
	pos += width(d), e = next_litlen(s, bits >> width(d));
	if (unlikely(dist > (size_t)(out - s->begin))) return false;
	copy(out, dist, length);
	out += length;
	goto step;
literal:
	*out++ = e >> 16;
	pos += width(e), e = next_litlen(s, bits >> width(e));
	goto step;
}

AVX2 static bool block_avx2(stream *s) { return prepare_runs(s) ? symbols(s, run_avx2, copy_avx2) : symbols(s, NULL, copy_avx2); }
AVX512 static bool block_avx512(stream *s) { return prepare_runs(s) ? symbols(s, run_avx512, copy_avx512) : symbols(s, NULL, copy_avx512); }

static bool stored_block(stream *s) {
	s->pos = (s->pos + 7) / 8 * 8;
	size_t n = take(s, 16), complement = take(s, 16);
	if (n + complement != 0xffff || s->pos + 8 * n > s->end_pos || n > (size_t)(s->end - s->out)) return false;
	memcpy(s->out, s->in + s->pos / 8, n);
	s->out += n, s->pos += 8 * n;
	return true;
}

bool inflate_fast(int set, uint8_t *dst, size_t dst_size, const uint8_t *src, size_t src_size) {
	if (src_size < 6) return false;
	// The header must say: deflate, a window of at most 32 KiB, no dictionary.
	if ((src[0] & 0x8f) != 8 || src[1] & 0x20 || (src[0] << 8 | src[1]) % 31) return false;
	stream s;
	s.in = src, s.pos = 16, s.end_pos = 8 * (src_size - 4);
	s.begin = s.out = dst, s.end = dst + dst_size;
	enum { STORED, FIXED, DYNAMIC };
	for (bool last = false; !last;) {
		last = take(&s, 1);
		unsigned type = take(&s, 2);
		bool ok = type == STORED ? stored_block(&s)
		                         : type <= DYNAMIC && read_codes(&s, type == FIXED) && (set == INFLATE_AVX512 ? block_avx512(&s) : block_avx2(&s));
		if (!ok || s.pos > s.end_pos || s.out > s.end) return false;
	}
	uint32_t checksum;
	memcpy(&checksum, src + src_size - 4, 4);
	return s.out == s.end && s.end_pos - s.pos < 8 && __builtin_bswap32(checksum) == libdeflate_adler32(1, dst, dst_size);
}
