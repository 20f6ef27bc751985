/* The integer layer for AArch64. dots.h says what each function does. */
#ifndef MILRT_ISA_NEON_DOTS_H
#define MILRT_ISA_NEON_DOTS_H

#define MILRT_WORDS_GAIN 0
#ifdef __ARM_FEATURE_DOTPROD
#define MILRT_BYTES_GAIN 1
#else
#define MILRT_BYTES_GAIN 0
#endif
#define MILRT_TRADED_VECTORS 0
#define MILRT_BYTE_STEPS 1
#define MILRT_BYTE_FLIP 0x80

MILRT_INLINE vi vb_repeat(const uint8_t *from, int bytes)
{
    (void)bytes;
    const uint8x8_t eight = vld1_u8(from);
    return (vi)vcombine_u8(eight, eight);
}

typedef struct {
    uint8x16_t small;
    uint8x16x4_t pieces[4];
} vb_table;

MILRT_INLINE void vb_load_table(vb_table *table, const uint8_t *from, int entries)
{
    table->small = vld1q_u8(from);
    MILRT_UNROLL
    for (int i = 0; i < entries / 64; i++) {
        table->pieces[i] = vld1q_u8_x4(from + 64 * i);
    }
}

/* An index beyond a piece leaves what was found before. */
MILRT_INLINE vi vb_look_up(const vb_table *table, int entries, vi indices)
{
    uint8x16_t rest = (uint8x16_t)indices;
    if (entries == 16) {
        return (vi)vqtbl1q_u8(table->small, rest);
    }
    uint8x16_t found = vqtbl4q_u8(table->pieces[0], rest);
    MILRT_UNROLL
    for (int i = 1; i < entries / 64; i++) {
        rest = vsubq_u8(rest, vdupq_n_u8(64));
        found = vqtbx4q_u8(found, table->pieces[i], rest);
    }
    return (vi)found;
}

MILRT_INLINE vi vb_zip_low(vi a, vi b)
{
    return (vi)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
}

MILRT_INLINE vi vb_zip_high(vi a, vi b)
{
    return (vi)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
}

MILRT_INLINE vi vb_narrow(vi a, vi b)
{
    return (vi)vuzp1q_u8((uint8x16_t)a, (uint8x16_t)b);
}

MILRT_INLINE vi vw_add(vi a, vi b)
{
    return (vi)vaddq_u16((uint16x8_t)a, (uint16x8_t)b);
}

MILRT_INLINE vi vw_sub(vi a, vi b)
{
    return (vi)vsubq_u16((uint16x8_t)a, (uint16x8_t)b);
}

MILRT_INLINE vi vw_scale(vi a, vi b)
{
    return (vi)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
}

MILRT_INLINE vi vw_clipped_magnitude(vi a, vi limit)
{
    return (vi)vminq_s16(vabsq_s16((int16x8_t)a), (int16x8_t)limit);
}

MILRT_INLINE vi vw_round(vf a, vf b)
{
    return (vi)vuzp1q_s16((int16x8_t)vcvtnq_s32_f32(a), (int16x8_t)vcvtnq_s32_f32(b));
}

MILRT_INLINE vi vw_widen(vi a, int half)
{
    return (vi)(half == 0 ? vmovl_u16(vget_low_u16((uint16x8_t)a)) : vmovl_high_u16((uint16x8_t)a));
}

MILRT_INLINE vf vw_to_floats(vi a, int half)
{
    const float16x8_t numbers = vreinterpretq_f16_u32((uint32x4_t)a);
    return half == 0 ? vcvt_f32_f16(vget_low_f16(numbers)) : vcvt_high_f32_f16(numbers);
}

MILRT_INLINE vi vw_dot(vi sum, vi a, vi b)
{
    const int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return sum + (vi)vpaddq_s32(low, vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}

MILRT_INLINE vi vb_dot(vi sum, const vi weights[1], const vi tokens[1])
{
    const int8x16_t a = (int8x16_t)weights[0];
    const int8x16_t b = (int8x16_t)tokens[0];
#ifdef __ARM_FEATURE_DOTPROD
    return (vi)vdotq_s32((int32x4_t)sum, b, a);
#else
    const int16x8_t low = vmull_s8(vget_low_s8(a), vget_low_s8(b));
    return (vi)vpadalq_s16((int32x4_t)sum, vpaddq_s16(low, vmull_high_s8(a, b)));
#endif
}

MILRT_INLINE float words_reach(const int16_t *words, int32_t count, float largest)
{
    (void)words;
    (void)count;
    return largest;
}

MILRT_INLINE int32_t vi_sum(vi a)
{
    return (int32_t)vaddvq_u32((uint32x4_t)a);
}

#endif
