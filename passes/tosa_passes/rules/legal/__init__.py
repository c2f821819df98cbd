"""The rules of --tosa-legalize: what TOSA 1.0 lacks, in terms of what it has."""

from tosa_passes.rules.legal import integers, limits, spellings, types

INTO_TOSA = (spellings.arith_constant, spellings.tensor_cast, spellings.idle_conversion)
RULES = (
    *INTO_TOSA,
    spellings.sizes_spelt_out,
    spellings.power_as_products,
    limits.lower_rank,
    limits.concat_in_parts,
    integers.shift_in_i32,
    integers.rescale_in_steps,
    integers.sums_in_i48,
    types.cast_in_steps,
    types.bitwise_as_logical,
    types.clamp_as_bounds,
    types.argmax_of_marks,
    types.matmul_as_sums,
    types.through_wider_type,
)
