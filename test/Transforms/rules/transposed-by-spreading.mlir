// RUN: tosa-opt %s --tosa-simplify=only=transposed-by-spreading --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A transposed convolution becomes a plain one by the reversed kernel, on pixels with gaps between.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x1x2x1xi8>
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<2x2x2x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x4x4x1xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x3x3x1xi8>
// CHECK-NEXT: tosa.reverse {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.reverse {{.*}} -> tensor<1x2x2x1xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x4x4x1xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x2x2x1xi8>, %arg1: tensor<1x2x2x1xi8>) -> tensor<1x4x4x1xi32> {
  %0 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.transpose_conv2d %arg0, %arg1, %0, %1, %1 {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x1xi32>
  return %2 : tensor<1x4x4x1xi32>
}
