// RUN: tosa-opt %s --tosa-simplify=only=out-pad-into-kernel --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The border that a transposed convolution adds, which Vela writes apart, becomes zeros in the kernel.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.transpose_conv2d {{.*}} -> tensor<1x5x5x1xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x2x2x1xi8>) -> tensor<1x5x5x1xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[70], [28]], [[2], [-46]]]]> : tensor<1x2x2x1xi8>}> : () -> tensor<1x2x2x1xi8>
  %1 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.transpose_conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, out_pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x1xi32>
  return %3 : tensor<1x5x5x1xi32>
}
