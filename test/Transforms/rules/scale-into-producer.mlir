// RUN: tosa-opt %s --tosa-simplify=only=scale-into-producer --explain-rules=scale-into-producer --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// conv(x, w) * s -> conv(x, w * s), and so for a matmul or an earlier multiply.

// CHECK-LABEL: @batch_norm(
// CHECK-NEXT: tosa.transpose %arg0{{.*}}perms = array<i32: 0, 2, 3, 1>{{.*}}-> tensor<1x2x2x2xbf16>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x1x1x4xbf16>
// CHECK-NEXT: tosa.transpose {{.*}}perms = array<i32: 0, 3, 1, 2>{{.*}}-> tensor<1x4x1x1xbf16>
// CHECK-NEXT: tosa.reshape %arg0{{.*}}-> tensor<2x4xbf16>
// CHECK-NEXT: tosa.reshape {{.*}}-> tensor<1x2x4xbf16>
// CHECK-NEXT: tosa.matmul {{.*}}-> tensor<1x2x2xbf16>
// CHECK-NEXT: tosa.reshape {{.*}}-> tensor<2x2xbf16>
// CHECK-NEXT: tosa.add {{.*}}-> tensor<2x2xbf16>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @batch_norm(%arg0: tensor<1x2x2x2xbf16>) -> (tensor<1x4x1x1xbf16>, tensor<2x2xbf16>) {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x2x2xbf16>) -> tensor<1x2x2x2xbf16>
  %1 = "tosa.const"() {values = dense<[[[[0.5, 1.5], [-1.0, -1.0]], [[-2.0, -2.0], [-2.0, -1.5]]], [[[1.5, 0.5], [2.0, 1.5]], [[0.5, 2.0], [1.0, 0.5]]]]> : tensor<2x2x2x2xbf16>} : () -> tensor<2x2x2x2xbf16>
  %2 = "tosa.const"() {values = dense<0.0> : tensor<1xbf16>} : () -> tensor<1xbf16>
  %3 = tosa.conv2d %0, %1, %2, %2, %2 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xbf16>, tensor<2x2x2x2xbf16>, tensor<1xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x1x1x2xbf16>
  %4 = tosa.transpose %3 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x1x1x2xbf16>) -> tensor<1x2x1x1xbf16>
  %5 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x2x2xbf16>) -> tensor<1x2x2x2xbf16>
  %6 = tosa.transpose_conv2d %5, %1, %2, %2, %2 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xbf16>, tensor<2x2x2x2xbf16>, tensor<1xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x3x3x2xbf16>
  %7 = tosa.transpose %6 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x3x3x2xbf16>) -> tensor<1x2x3x3xbf16>
  %8 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x2x2xbf16>) -> tensor<1x2x2x2xbf16>
  %9 = "tosa.const"() {values = dense<[[[[1.5, 0.5], [2.0, -1.0]], [[1.5, 1.0], [-2.0, -0.5]]], [[[1.5, 1.5], [-2.0, 1.0]], [[1.0, 1.5], [-1.5, -2.0]]]]> : tensor<2x2x2x2xbf16>} : () -> tensor<2x2x2x2xbf16>
  %10 = tosa.depthwise_conv2d %8, %9, %2, %2, %2 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xbf16>, tensor<2x2x2x2xbf16>, tensor<1xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x1x1x4xbf16>
  %11 = tosa.transpose %10 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x1x1x4xbf16>) -> tensor<1x4x1x1xbf16>
  %12 = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %13 = tosa.reshape %arg0, %12 : (tensor<1x2x2x2xbf16>, !tosa.shape<2>) -> tensor<2x4xbf16>
  %14 = tosa.const_shape {values = dense<[1, 2, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %15 = tosa.reshape %13, %14 : (tensor<2x4xbf16>, !tosa.shape<3>) -> tensor<1x2x4xbf16>
  %16 = "tosa.const"() {values = dense<[[[-2.0, 1.5], [-2.0, -1.0], [1.5, -0.5], [-0.5, -2.0]]]> : tensor<1x4x2xbf16>} : () -> tensor<1x4x2xbf16>
  %17 = tosa.matmul %15, %16, %2, %2 : (tensor<1x2x4xbf16>, tensor<1x4x2xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x2x2xbf16>
  %18 = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %19 = tosa.reshape %17, %18 : (tensor<1x2x2xbf16>, !tosa.shape<2>) -> tensor<2x2xbf16>
  %20 = "tosa.const"() {values = dense<[[-2.0, -1.5]]> : tensor<1x2xbf16>} : () -> tensor<1x2xbf16>
  %21 = tosa.add %19, %20 : (tensor<2x2xbf16>, tensor<1x2xbf16>) -> tensor<2x2xbf16>
  %22 = "tosa.const"() {values = dense<[[[[-2.0]], [[1.0]], [[1.5]], [[0.5]]]]> : tensor<1x4x1x1xbf16>} : () -> tensor<1x4x1x1xbf16>
  %23 = tosa.sub %22, %11 : (tensor<1x4x1x1xbf16>, tensor<1x4x1x1xbf16>) -> tensor<1x4x1x1xbf16>
  %24 = "tosa.const"() {values = dense<[[[[-1.0]], [[0.5]], [[1.0]], [[-0.5]]]]> : tensor<1x4x1x1xbf16>} : () -> tensor<1x4x1x1xbf16>
  %25 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %26 = tosa.mul %23, %24, %25 : (tensor<1x4x1x1xbf16>, tensor<1x4x1x1xbf16>, tensor<1xi8>) -> tensor<1x4x1x1xbf16>
  %27 = "tosa.const"() {values = dense<0.5> : tensor<1x1xbf16>} : () -> tensor<1x1xbf16>
  %28 = tosa.mul %21, %27, %25 : (tensor<2x2xbf16>, tensor<1x1xbf16>, tensor<1xi8>) -> tensor<2x2xbf16>
  %29 = "tosa.const"() {values = dense<[[1.5, 2.0]]> : tensor<1x2xbf16>} : () -> tensor<1x2xbf16>
  %30 = tosa.mul %28, %29, %25 : (tensor<2x2xbf16>, tensor<1x2xbf16>, tensor<1xi8>) -> tensor<2x2xbf16>
  return %26, %30 : tensor<1x4x1x1xbf16>, tensor<2x2xbf16>
}

// CHECK-LABEL: @attention_scores(
// CHECK-NEXT: tosa.matmul %arg0{{.*}}-> tensor<1x2x4xf32>
// CHECK-NEXT: tosa.add {{.*}}-> tensor<1x2x4xf32>
// CHECK-NEXT: tosa.reshape {{.*}}-> tensor<2x2x2xf32>
// CHECK-NEXT: tosa.transpose {{.*}}perms = array<i32: 1, 0, 2>{{.*}}-> tensor<2x2x2xf32>
// CHECK-NEXT: tosa.matmul {{%[0-9]+}}, %arg1{{.*}}-> tensor<2x2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @attention_scores(%arg0: tensor<1x2x3xf32>, %arg1: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[1.5, 0.5, 1.5, -1.0], [-1.0, -2.0, -2.0, -2.0], [-1.5, 1.5, 0.5, 2.0]]]> : tensor<1x3x4xf32>} : () -> tensor<1x3x4xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.matmul %arg0, %0, %1, %1 : (tensor<1x2x3xf32>, tensor<1x3x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4xf32>
  %3 = "tosa.const"() {values = dense<[[[1.5, 0.5, 2.0, 1.0]]]> : tensor<1x1x4xf32>} : () -> tensor<1x1x4xf32>
  %4 = tosa.add %2, %3 : (tensor<1x2x4xf32>, tensor<1x1x4xf32>) -> tensor<1x2x4xf32>
  %5 = tosa.const_shape {values = dense<2> : tensor<3xindex>} : () -> !tosa.shape<3>
  %6 = tosa.reshape %4, %5 : (tensor<1x2x4xf32>, !tosa.shape<3>) -> tensor<2x2x2xf32>
  %7 = tosa.transpose %6 {perms = array<i32: 1, 0, 2>} : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  %8 = tosa.matmul %7, %arg1, %1, %1 : (tensor<2x2x2xf32>, tensor<2x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x2x2xf32>
  %9 = "tosa.const"() {values = dense<0.3> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %10 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %11 = tosa.mul %8, %9, %10 : (tensor<2x2x2xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x2x2xf32>
  return %11 : tensor<2x2x2xf32>
}

// CHECK-LABEL: @through_a_slice(
// CHECK-NEXT: tosa.transpose_conv2d %arg0{{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x3x3x2xf32>
// CHECK-NEXT: tosa.slice {{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @through_a_slice(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5], [1.5, -1.0]], [[-1.0, -2.0], [-2.0, -2.0]]], [[[-1.5, 1.5], [0.5, 2.0]], [[1.5, 0.5], [2.0, 1.0]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.transpose_conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  %3 = tosa.const_shape {values = dense<[0, 1, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.const_shape {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %5 = tosa.slice %2, %3, %4 : (tensor<1x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  %6 = "tosa.const"() {values = dense<[[[[2.0, 3.0]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %7 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %8 = tosa.mul %5, %6, %7 : (tensor<1x2x2x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %8 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @no_weights(
func.func @no_weights(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = tosa.tanh %arg0 : (tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  %1 = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %2 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{no weights before it can take it}}
  %3 = tosa.mul %0, %1, %2 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %3 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @shared_result(
func.func @shared_result(%arg0: tensor<1x2x2x2xf32>) -> (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{a value on the way has another use}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %2, %5 : tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @by_width(
func.func @by_width(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[2.0], [3.0]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{the constant varies along more than the channels}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x2x2x2xf32>, tensor<1x1x2x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %5 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @concat_of_rows(
func.func @concat_of_rows(%arg0: tensor<1x2x2x2xf32>, %arg1: tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = tosa.concat %2, %arg1 {axis = 1 : i32} : (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32>
  %4 = "tosa.const"() {values = dense<[[[[2.0, 3.0]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %5 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{no weights before it can take it}}
  %6 = tosa.mul %3, %4, %5 : (tensor<1x4x2x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x4x2x2xf32>
  return %6 : tensor<1x4x2x2xf32>
}

// CHECK-LABEL: @rows_of_two_convolutions(
// CHECK-NEXT: tosa.conv2d %arg0{{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.conv2d %arg1{{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.concat {{.*}}axis = 1 : i32{{.*}}-> tensor<1x4x2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @rows_of_two_convolutions(%arg0: tensor<1x2x2x2xf32>, %arg1: tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[-1.0, -2.0]]], [[[-2.0, -2.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %4 = tosa.conv2d %arg1, %3, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %5 = tosa.concat %2, %4 {axis = 1 : i32} : (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32>
  %6 = "tosa.const"() {values = dense<[[[[2.0, 3.0]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %7 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %8 = tosa.mul %5, %6, %7 : (tensor<1x4x2x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x4x2x2xf32>
  return %8 : tensor<1x4x2x2xf32>
}

// CHECK-LABEL: @channels_split(
func.func @channels_split(%arg0: tensor<1x2x2x2xf32>) -> tensor<2x4xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = tosa.const_shape {values = dense<[2, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.reshape %2, %3 : (tensor<1x2x2x2xf32>, !tosa.shape<2>) -> tensor<2x4xf32>
  %5 = "tosa.const"() {values = dense<[[2.0, 3.0, 4.0, 5.0]]> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
  %6 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{the constant varies along more than the channels}}
  %7 = tosa.mul %4, %5, %6 : (tensor<2x4xf32>, tensor<1x4xf32>, tensor<1xi8>) -> tensor<2x4xf32>
  return %7 : tensor<2x4xf32>
}

// CHECK-LABEL: @infinite(
// CHECK-NEXT: tosa.conv2d %arg0{{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: tosa.mul {{.*}}-> tensor<1x2x2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @infinite(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[0x7F800000, 1.0]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{the constant has no data, or is not finite}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x2x2x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %5 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @overflow_f32(
func.func @overflow_f32(%arg0: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.000000e+30, 1.0]]], [[[2.0, 3.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<1.000000e+10> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{a new constant would overflow or underflow its type}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %5 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @overflow_f16(
func.func @overflow_f16(%arg0: tensor<1x2x2x2xf16>) -> tensor<1x2x2x2xf16> {
  %0 = "tosa.const"() {values = dense<[[[[900.0, 1.0]]], [[[2.0, 3.0]]]]> : tensor<2x1x1x2xf16>} : () -> tensor<2x1x1x2xf16>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf16>, tensor<2x1x1x2xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2x2xf16>
  %3 = "tosa.const"() {values = dense<100.0> : tensor<1x1x1x1xf16>} : () -> tensor<1x1x1x1xf16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{a new constant would overflow or underflow its type}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x2x2x2xf16>, tensor<1x1x1x1xf16>, tensor<1xi8>) -> tensor<1x2x2x2xf16>
  return %5 : tensor<1x2x2x2xf16>
}

// CHECK-LABEL: @overflow_of_the_bias(
func.func @overflow_of_the_bias(%arg0: tensor<1x2x2x2xf16>) -> tensor<1x2x2x2xf16> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf16>} : () -> tensor<2x1x1x2xf16>
  %1 = "tosa.const"() {values = dense<[900.0, 1.0]> : tensor<2xf16>} : () -> tensor<2xf16>
  %2 = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf16>, tensor<2x1x1x2xf16>, tensor<2xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2x2xf16>
  %4 = "tosa.const"() {values = dense<100.0> : tensor<1x1x1x1xf16>} : () -> tensor<1x1x1x1xf16>
  %5 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{the shift may cancel a large value}}
  %6 = tosa.mul %3, %4, %5 : (tensor<1x2x2x2xf16>, tensor<1x1x1x1xf16>, tensor<1xi8>) -> tensor<1x2x2x2xf16>
  return %6 : tensor<1x2x2x2xf16>
}

// CHECK-LABEL: @underflow_f16(
func.func @underflow_f16(%arg0: tensor<1x2x2x2xf16>) -> tensor<1x2x2x2xf16> {
  %0 = "tosa.const"() {values = dense<[[[[0.0010004, 0.00200081]]], [[[2.0, 3.0]]]]> : tensor<2x1x1x2xf16>} : () -> tensor<2x1x1x2xf16>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf16>, tensor<2x1x1x2xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2x2xf16>
  %3 = "tosa.const"() {values = dense<[[[[0.0100021, 1.0]]]]> : tensor<1x1x1x2xf16>} : () -> tensor<1x1x1x2xf16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{a new constant would overflow or underflow its type}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x2x2x2xf16>, tensor<1x1x1x2xf16>, tensor<1xi8>) -> tensor<1x2x2x2xf16>
  return %5 : tensor<1x2x2x2xf16>
}

// CHECK-LABEL: @large_splat(
func.func @large_splat(%arg0: tensor<1x1x1x100000xf32>) -> tensor<1x1x1x2xf32> {
  %0 = "tosa.const"() {values = dense<0.5> : tensor<2x1x1x100000xf32>} : () -> tensor<2x1x1x100000xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x100000xf32>, tensor<2x1x1x100000xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[2.0, 3.0]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{the constants would grow too much}}
  %5 = tosa.mul %2, %3, %4 : (tensor<1x1x1x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x1x1x2xf32>
  return %5 : tensor<1x1x1x2xf32>
}

// CHECK-LABEL: @row_and_column(
func.func @row_and_column(%arg0: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[2.0, 3.0]]> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %1 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{no weights before it can take it}}
  %2 = tosa.mul %arg0, %0, %1 : (tensor<2x2xf32>, tensor<1x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
  %3 = "tosa.const"() {values = dense<[[4.0], [5.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  // expected-remark @below {{one constant would be larger than the two}}
  %4 = tosa.mul %2, %3, %1 : (tensor<2x2xf32>, tensor<2x1xf32>, tensor<1xi8>) -> tensor<2x2xf32>
  return %4 : tensor<2x2xf32>
}

// CHECK-LABEL: @gate_in_f16(
func.func @gate_in_f16(%arg0: tensor<1x2x2x2xf16>, %arg1: tensor<1x2x2x2xf16>) -> tensor<1x2x2x2xf16> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf16>} : () -> tensor<2x1x1x2xf16>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %2 = tosa.conv2d %arg1, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf16>, tensor<2x1x1x2xf16>, tensor<1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2x2xf16>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %4 = tosa.mul %arg0, %2, %3 : (tensor<1x2x2x2xf16>, tensor<1x2x2x2xf16>, tensor<1xi8>) -> tensor<1x2x2x2xf16>
  %5 = "tosa.const"() {values = dense<8.0> : tensor<1x1x1x1xf16>} : () -> tensor<1x1x1x1xf16>
  // expected-remark @below {{a value on the way might leave its type's range}}
  %6 = tosa.mul %4, %5, %3 : (tensor<1x2x2x2xf16>, tensor<1x1x1x1xf16>, tensor<1xi8>) -> tensor<1x2x2x2xf16>
  return %6 : tensor<1x2x2x2xf16>
}

// CHECK-LABEL: @by_row_across_a_concat(
func.func @by_row_across_a_concat(%arg0: tensor<1x2x2x2xf32>, %arg1: tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[[[1.5, 0.5]]], [[[1.5, -1.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.conv2d %arg0, %0, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[-1.0, -2.0]]], [[[-2.0, -2.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %4 = tosa.conv2d %arg1, %3, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %5 = tosa.concat %2, %4 {axis = 1 : i32} : (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32>
  %6 = "tosa.const"() {values = dense<[[[[2.0]], [[3.0]], [[4.0]], [[5.0]]]]> : tensor<1x4x1x1xf32>} : () -> tensor<1x4x1x1xf32>
  %7 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{the constant varies along more than the channels}}
  %8 = tosa.mul %5, %6, %7 : (tensor<1x4x2x2xf32>, tensor<1x4x1x1xf32>, tensor<1xi8>) -> tensor<1x4x2x2xf32>
  return %8 : tensor<1x4x2x2xf32>
}

// CHECK-LABEL: @shared_weights(
func.func @shared_weights(%x: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %w = "tosa.const"() {values = dense_resource<w> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %z = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %s = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %j = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %k = "tosa.const"() {values = dense<3.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %0 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  // expected-remark @below {{the weights have another use, and would be copied}}
  %1 = tosa.mul %0, %j, %s : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  %2 = tosa.conv2d %1, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  // expected-remark @below {{the weights have another use, and would be copied}}
  %r = tosa.mul %2, %k, %s : (tensor<1x2x2x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x2x2x2xf32>
  return %r : tensor<1x2x2x2xf32>
}

{-# dialect_resources: {builtin: {w: "0x040000000000803F000000400000404000008040"}} #-}
