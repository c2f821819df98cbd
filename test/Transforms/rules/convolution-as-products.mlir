// RUN: tosa-opt %s --tosa-simplify=only=convolution-as-products --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An int8 convolution by computed weights becomes a matmul, or multiplies. A computed bias is added.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x2xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x2x4xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x4x4xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x4xi8>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<1x4x2xi8>
// CHECK-NEXT: tosa.matmul {{.*}} -> tensor<1x4x2xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x2x2xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x1x2xi32>
// CHECK-NEXT: tosa.add {{.*}} -> tensor<1x2x2x2xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x3x2x2xi8>, %arg1: tensor<2x2x1x2xi8>) -> tensor<1x2x2x2xi32> {
  %0 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.conv2d %arg0, %arg1, %0, %1, %1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x2x2xi8>, tensor<2x2x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x2xi32>
  return %2 : tensor<1x2x2x2xi32>
}
