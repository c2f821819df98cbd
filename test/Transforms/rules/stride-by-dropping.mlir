// RUN: tosa-opt %s --tosa-simplify=only=stride-by-dropping --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A convolution with a stride above 3 takes a shorter one, and the pixels in between are dropped.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x3x1x1xi32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x1x1xi32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x1x1xi32>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x1x1xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x6x2x1xi8>) -> tensor<1x2x1x1xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[70]], [[28]]], [[[2]], [[-46]]]]> : tensor<2x2x1x1xi8>}> : () -> tensor<2x2x1x1xi8>
  %1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.depthwise_conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 4, 1>} : (tensor<1x6x2x1xi8>, tensor<2x2x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1x1xi32>
  return %3 : tensor<1x2x1x1xi32>
}
