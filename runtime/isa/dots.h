/* The optional integer layer: table look-ups and dot products. Functions named vb_ see a `vi` as
 * bytes, and those named vw_ as int16 words. A layer defines:
 *
 * MILRT_WORDS_GAIN, MILRT_BYTES_GAIN   whether such products beat those of floats
 * MILRT_TRADED_VECTORS                 how many of a tile's vectors use Winograd's identity
 * MILRT_BYTE_STEPS                     the pairs of vectors that vb_dot takes
 * MILRT_BYTE_FLIP                      0x80 if vb_dot's weights are signed, else 0
 *
 * vb_repeat(from, bytes)               8, 16 or 32 bytes, over and over
 * vb_table, vb_load_table, vb_look_up  a table of 16, 64 or 256 bytes
 * vb_zip_low(a, b), vb_zip_high(a, b)  words from the first or last 8 of each 16 bytes; `a` is low
 * vb_narrow(a, b)                      in each 16 bytes, the 8 words of `a` and then those of `b`
 * vb_dot(sum, weights, tokens)         adds the products of the four bytes in each lane
 * words_reach(words, count, largest)   what must shrink to MILRT_BYTE_LIMIT for vb_dot's tokens
 * vw_add, vw_sub                       these wrap
 * vw_scale(a, b)                       a * b / 32768, rounded
 * vw_clipped_magnitude(a, limit)
 * vw_round(a, b)                       the floats of `a` and then of `b`, which must fit
 * vw_widen(a, half)                    half 0 or 1 of the words, unsigned, as lanes
 * vw_to_floats(a, half)                the same for fp16 numbers
 * vw_dot(sum, a, b)                    adds the products of the two words in each lane
 * vi_sum(a)                            of all the lanes */
#ifndef MILRT_ISA_DOTS_H
#define MILRT_ISA_DOTS_H

#if defined(MILRT_ISA_AVX2_H)
#include "avx2_dots.h"
#elif defined(MILRT_ISA_AVX512_H)
#include "avx512_dots.h"
#elif defined(MILRT_ISA_NEON_H) && defined(__aarch64__)
#include "neon_dots.h"
#endif

#ifdef MILRT_WORDS_GAIN
#define MILRT_HAS_DOTS 1
#else
#define MILRT_HAS_DOTS 0
#define MILRT_WORDS_GAIN 0
#define MILRT_BYTES_GAIN 0
#endif

#endif
