// RUN: tosa-opt %s --tosa-optimize --check-numerics | FileCheck %s

// CHECK-LABEL: @cancel
// CHECK-NEXT: %[[Y:.*]] = tosa.tanh %arg0
// CHECK-NEXT: return %[[Y]]
func.func @cancel(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.tanh %0 : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}
