// RUN: tosa-opt %s --tosa-simplify=only=copy-before-activation --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An idle maximum keeps a clamp or a table out of a transpose, a reverse or a depthwise multiplier.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<3x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1xi32>
// CHECK-NEXT: tosa.maximum {{.*}} -> tensor<3x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x3xi8>) -> tensor<3x2xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %1 = tosa.clamp %0 {max_val = 127 : i8, min_val = 0 : i8} : (tensor<3x2xi8>) -> tensor<3x2xi8>
  return %1 : tensor<3x2xi8>
}
