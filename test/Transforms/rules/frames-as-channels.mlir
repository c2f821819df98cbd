// RUN: tosa-opt %s --tosa-simplify=only=frames-as-channels --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A 3-D convolution becomes a 2-D one, on the frames that it reads together, joined as channels.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x3x4x1xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x4x1xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x4x1xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x4x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x2x2x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<2x2x1x2xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x2x1x2xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x3x2x2x1xi8>) -> tensor<1x2x2x1x2xi32> {
  %0 = "tosa.const"() <{values = dense<[[[[[70], [28]]], [[[2], [-46]]]], [[[[-39], [-92]]], [[[-85], [-97]]]]]> : tensor<2x2x1x2x1xi8>}> : () -> tensor<2x2x1x2x1xi8>
  %1 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv3d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x3x2x2x1xi8>, tensor<2x2x1x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1x2xi32>
  return %3 : tensor<1x2x2x1x2xi32>
}
