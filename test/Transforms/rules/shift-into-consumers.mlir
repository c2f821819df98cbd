// RUN: tosa-opt %s --tosa-simplify=only=shift-into-consumers --explain-rules=shift-into-consumers --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// (x + t) @ w + b -> x @ w + (t @ w + b), and so for a convolution without padding, or a later add.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.conv2d %arg0{{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x1x1x3xf32>
// CHECK-NEXT: tosa.depthwise_conv2d %arg0{{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x1x2x4xf32>
// CHECK-NEXT: tosa.reshape %arg0{{.*}}-> tensor<1x4x2xf32>
// CHECK-NEXT: tosa.matmul {{.*}}-> tensor<1x4x2xf32>
// CHECK-NEXT: tosa.reshape {{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.sub {{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.mul %arg0{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.sub {{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<1x2x2x2xf32>) -> (tensor<1x1x1x3xf32>, tensor<1x1x2x4xf32>, tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) {
  %0 = "tosa.const"() {values = dense<[[[[0.5, 1.5]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %1 = tosa.add %arg0, %0 : (tensor<1x2x2x2xf32>, tensor<1x1x1x2xf32>) -> tensor<1x2x2x2xf32>
  %2 = "tosa.const"() {values = dense<[[[[-1.0, -1.0], [-2.0, -2.0]], [[-2.0, -1.5], [1.5, 0.5]]], [[[2.0, 1.5], [0.5, 2.0]], [[1.0, 0.5], [1.5, 0.5]]], [[[2.0, -1.0], [1.5, 1.0]], [[-2.0, -0.5], [1.5, 1.5]]]]> : tensor<3x2x2x2xf32>} : () -> tensor<3x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %4 = tosa.conv2d %1, %2, %3, %3, %3 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<3x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x3xf32>
  %5 = "tosa.const"() {values = dense<[[[[-2.0, 1.0], [1.0, 1.5]]], [[[-1.5, -2.0], [1.5, -2.0]]]]> : tensor<2x1x2x2xf32>} : () -> tensor<2x1x2x2xf32>
  %6 = tosa.depthwise_conv2d %1, %5, %3, %3, %3 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x2x4xf32>
  %7 = tosa.const_shape {values = dense<[1, 4, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %8 = tosa.reshape %1, %7 : (tensor<1x2x2x2xf32>, !tosa.shape<3>) -> tensor<1x4x2xf32>
  %9 = "tosa.const"() {values = dense<[[[1.5, -2.0], [-1.0, 1.5]]]> : tensor<1x2x2xf32>} : () -> tensor<1x2x2xf32>
  %10 = tosa.matmul %8, %9, %3, %3 : (tensor<1x4x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x2xf32>
  %11 = tosa.const_shape {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.reshape %10, %11 : (tensor<1x4x2xf32>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  %13 = "tosa.const"() {values = dense<1.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  // expected-remark @below {{a user has no weights that can take it}}
  %14 = tosa.sub %12, %13 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x2x2x2xf32>
  %15 = "tosa.const"() {values = dense<-0.5> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %16 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %17 = tosa.mul %1, %15, %16 : (tensor<1x2x2x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  %18 = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %19 = tosa.sub %18, %17 : (tensor<1x1x1x1xf32>, tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %4, %6, %14, %19 : tensor<1x1x1x3xf32>, tensor<1x1x2x4xf32>, tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @padded(
func.func @padded(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x3x3x2xf32> {
  %0 = "tosa.const"() {values = dense<1.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  // expected-remark @below {{the padding would be shifted too}}
  %1 = tosa.add %arg0, %0 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x2x2x2xf32>
  %2 = "tosa.const"() {values = dense<[[[[1.5, 0.5], [1.5, -1.0]], [[-1.0, -2.0], [-2.0, -2.0]]], [[[-1.5, 1.5], [0.5, 2.0]], [[1.5, 0.5], [2.0, 1.0]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %4 = tosa.conv2d %1, %2, %3, %3, %3 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  return %4 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @no_bias(
func.func @no_bias(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<1.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  // expected-remark @below {{a user has no weights that can take it}}
  %1 = tosa.add %arg0, %0 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x2x2x2xf32>
  %2 = tosa.const_shape {values = dense<[1, 4, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %3 = tosa.reshape %1, %2 : (tensor<1x2x2x2xf32>, !tosa.shape<3>) -> tensor<1x4x2xf32>
  %4 = "tosa.const"() {values = dense<[[[1.5, 0.5], [1.5, -1.0]]]> : tensor<1x2x2xf32>} : () -> tensor<1x2x2xf32>
  %5 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %6 = tosa.matmul %3, %4, %5, %5 : (tensor<1x4x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x2xf32>
  %7 = tosa.const_shape {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %8 = tosa.reshape %6, %7 : (tensor<1x4x2xf32>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  return %8 : tensor<1x2x2x2xf32>
}
