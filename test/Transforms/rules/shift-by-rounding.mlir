// RUN: tosa-opt %s --tosa-simplify=only=shift-by-rounding --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A shift becomes left shifts of i32, and right shifts of i32 that round to the nearest.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.arithmetic_right_shift {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<9xi16>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<9xi16>) -> tensor<9xi16> {
  %0 = "tosa.const"() <{values = dense<3> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = tosa.arithmetic_right_shift %arg0, %0 {round = false} : (tensor<9xi16>, tensor<1xi16>) -> tensor<9xi16>
  return %1 : tensor<9xi16>
}
