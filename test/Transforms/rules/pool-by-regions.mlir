// RUN: tosa-opt %s --tosa-simplify=only=pool-by-regions --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A padded pool becomes unpadded ones: one for the middle, and smaller ones along the edges.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x8x2x1xi8>
// CHECK-NEXT: tosa.avg_pool2d {{.*}} -> tensor<1x1x2x1xi8>
// CHECK-NEXT: tosa.avg_pool2d {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x3x2x1xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x10x2x1xi8>) -> tensor<1x3x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.avg_pool2d %arg0, %0, %0 {acc_type = i32, kernel = array<i64: 9, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x10x2x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x1xi8>
  return %1 : tensor<1x3x2x1xi8>
}
