// A rule replaces an op of an unknown dialect by a custom op, and tosa-run runs that by its meaning.

// RUN: tosa-opt %s --allow-unregistered-dialect --tosa-legalize=rules=%S/../Inputs/own_back_end.py -o %t.tosa
// RUN: tosa-run %t.tosa --meanings=%S/../Inputs/own_back_end.py | FileCheck %s
// CHECK: output0: int8[3] [1, 3, 7]

// RUN: not tosa-run %t.tosa 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: no meaning is given for 'cumsum' of the domain 'acme'

// RUN: not tosa-run %t.tosa --meanings=%S/../Inputs/own_rules.py 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: own_rules.py: error: the file has no function under @tosa_ir.meaning

!quantised = tensor<3x!quant.uniform<i8:f32, 0.5>>

func.func @main() -> tensor<3xi8> {
  %absent = "tfl.no_value"() <{value}> : () -> none
  %x = "tosa.const"() {values = dense<[1, 2, 4]> : tensor<3xi8>} : () -> !quantised
  %stored = builtin.unrealized_conversion_cast %x : !quantised to tensor<3xi8>
  %y = "tfl.cumsum"(%stored, %absent) : (tensor<3xi8>, none) -> tensor<3xi8>
  return %y : tensor<3xi8>
}
