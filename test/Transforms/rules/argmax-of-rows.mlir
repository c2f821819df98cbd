// RUN: tosa-opt %s --tosa-simplify=only=argmax-of-rows --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An argmax over the last axis of a batch of images becomes one over the rows of a single image.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<6x4x5xi8>
// CHECK-NEXT: tosa.argmax {{.*}} -> tensor<6x4xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x3x4xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x3x4x5xi8>) -> tensor<2x3x4xi32> {
  %0 = tosa.argmax %arg0 {axis = 3 : i32} : (tensor<2x3x4x5xi8>) -> tensor<2x3x4xi32>
  return %0 : tensor<2x3x4xi32>
}
