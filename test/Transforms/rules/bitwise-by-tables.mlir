// RUN: tosa-opt %s --tosa-simplify=only=bitwise-by-tables --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A bitwise op looks up four bits of each operand at a time. A bitwise not is `-1 - x`.

// CHECK-LABEL: @fires(
// CHECK-COUNT-3: tosa.cast {{.*}} -> tensor<9xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<9xi8>, %arg1: tensor<9xi8>) -> tensor<9xi8> {
  %0 = tosa.bitwise_xor %arg0, %arg1 : (tensor<9xi8>, tensor<9xi8>) -> tensor<9xi8>
  return %0 : tensor<9xi8>
}
