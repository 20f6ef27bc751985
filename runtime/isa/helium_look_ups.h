/* Unpacking codes and looking them up, for Helium. */
#ifndef MILRT_ISA_HELIUM_LOOK_UPS_H
#define MILRT_ISA_HELIUM_LOOK_UPS_H

/* The first four fields of `bits` each. */
MILRT_INLINE vi vi_fields(uint32_t packed, uint32_t bits)
{
    const int32x4_t shifts = vmulq_n_s32(vreinterpretq_s32_u32(vidupq_n_u32(0, 1)), -(int32_t)bits);
    return (vi)vshlq_u32(vdupq_n_u32(packed), shifts) & ((1U << bits) - 1U);
}

/* Entries of a table of fp16 numbers if `half`, else of floats. */
MILRT_INLINE vf vf_look_up(bool half, const void *table, vi indices)
{
    if (!half) {
        return vldrwq_gather_shifted_offset_f32(table, (uint32x4_t)indices);
    }
    const uint32x4_t halves = vldrhq_gather_shifted_offset_u32(table, (uint32x4_t)indices);
    return helium_widen((vi)halves);
}

#endif
