// RUN: tosa-opt %s --tosa-simplify=only=shift-into-producer --explain-rules=shift-into-producer --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// conv(x, w, b) + t -> conv(x, w, b + t), and so for an earlier add.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice %arg0{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.conv2d {{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.slice %arg0{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.conv2d {{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.concat {{.*}}axis = 3 : i32{{.*}}-> tensor<1x2x2x4xf32>
// CHECK-NEXT: tosa.sub %arg0{{.*}}-> tensor<1x2x2x4xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<1x2x2x4xf32>) -> (tensor<1x2x2x4xf32>, tensor<1x2x2x4xf32>) {
  %0 = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x2x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[0.5, 1.5]]], [[[-1.0, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %4 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %5 = tosa.conv2d %2, %3, %4, %4, %4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %6 = tosa.const_shape {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %7 = tosa.slice %arg0, %6, %1 : (tensor<1x2x2x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  %8 = "tosa.const"() {values = dense<[[[[-2.0, -2.0]]], [[[-2.0, -1.5]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %9 = tosa.conv2d %7, %8, %4, %4, %4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %10 = tosa.concat %5, %9 {axis = 3 : i32} : (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) -> tensor<1x2x2x4xf32>
  %11 = "tosa.const"() {values = dense<[[[[1.5, 0.5, 2.0, 1.5]]]]> : tensor<1x1x1x4xf32>} : () -> tensor<1x1x1x4xf32>
  %12 = tosa.sub %10, %11 : (tensor<1x2x2x4xf32>, tensor<1x1x1x4xf32>) -> tensor<1x2x2x4xf32>
  %13 = "tosa.const"() {values = dense<1.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  // expected-remark @below {{no weights before it can take it}}
  %14 = tosa.sub %arg0, %13 : (tensor<1x2x2x4xf32>, tensor<1x1x1x1xf32>) -> tensor<1x2x2x4xf32>
  %15 = "tosa.const"() {values = dense<[[[[0.5, 2.0, 1.0, 0.5]]]]> : tensor<1x1x1x4xf32>} : () -> tensor<1x1x1x4xf32>
  %16 = tosa.add %14, %15 : (tensor<1x2x2x4xf32>, tensor<1x1x1x4xf32>) -> tensor<1x2x2x4xf32>
  return %12, %16 : tensor<1x2x2x4xf32>, tensor<1x2x2x4xf32>
}

// CHECK-LABEL: @rounding(
func.func @rounding(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() {values = dense<0x4B400000> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-remark @below {{no weights before it can take it}}
  %1 = tosa.add %arg0, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  // expected-remark @below {{the shift may cancel a large value}}
  %2 = tosa.sub %1, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @by_width(
func.func @by_width(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[2.0], [3.0]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  // expected-remark @below {{the constant varies along more than the channels}}
  %4 = tosa.add %2, %3 : (tensor<1x2x2x2xf32>, tensor<1x1x2x1xf32>) -> tensor<1x2x2x2xf32>
  return %4 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @after_a_multiply(
func.func @after_a_multiply(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %2 = tosa.mul %arg0, %0, %1 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<1.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  // expected-remark @below {{no weights before it can take it}}
  %4 = tosa.add %2, %3 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x2x2x2xf32>
  return %4 : tensor<1x2x2x2xf32>
}
