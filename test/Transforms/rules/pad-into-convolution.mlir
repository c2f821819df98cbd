// RUN: tosa-opt %s --tosa-simplify=only=pad-into-convolution --explain-rules=pad-into-convolution --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// conv(pad(x)) -> conv(x), if the pad writes the input's zero point.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.conv2d %arg0{{.*}}pad = array<i64: 1, 0, 2, 1>{{.*}}-> tensor<1x1x3x2xi32>
// CHECK-NEXT: tosa.depthwise_conv2d %arg1{{.*}}pad = array<i64: 2, 1, 3, 2>{{.*}}-> tensor<1x4x6x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<1x2x2x2xi8>, %arg1: tensor<1x2x2x2xf32>) -> (tensor<1x1x3x2xi32>, tensor<1x4x6x2xf32>) {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 0, 2, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.pad %arg1, %0, %1 : (tensor<1x2x2x2xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x3x5x2xf32>
  %3 = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %4 = tosa.pad %arg0, %0, %3 : (tensor<1x2x2x2xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x3x5x2xi8>
  %5 = "tosa.const"() {values = dense<[[[[6, 2], [0, -5], [-4, -9]], [[-8, -9], [-6, 5], [2, 7]], [[0, 1], [8, 4], [2, 0]]], [[[1, 7], [-5, 5], [3, -9]], [[-2, 6], [0, -9], [4, 4]], [[6, -6], [-8, 6], [-9, 0]]]]> : tensor<2x3x3x2xi8>} : () -> tensor<2x3x3x2xi8>
  %6 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %7 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %8 = tosa.conv2d %4, %5, %6, %3, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x5x2xi8>, tensor<2x3x3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %9 = "tosa.const"() {values = dense<[[[[-2.0], [-1.0]], [[1.5], [-0.5]]], [[[-0.5], [-2.0]], [[-2.0], [-1.5]]]]> : tensor<2x2x2x1xf32>} : () -> tensor<2x2x2x1xf32>
  %10 = tosa.depthwise_conv2d %2, %9, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x3x5x2xf32>, tensor<2x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x6x2xf32>
  return %8, %10 : tensor<1x1x3x2xi32>, tensor<1x4x6x2xf32>
}

// CHECK-LABEL: @ones(
func.func @ones(%arg0: tensor<1x2x2x1xf32>) -> tensor<1x3x3x1xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 1, 1, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() {values = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x2x2x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %3 = "tosa.const"() {values = dense<[[[[1.5], [0.5]], [[1.5], [-1.0]]]]> : tensor<1x2x2x1xf32>} : () -> tensor<1x2x2x1xf32>
  %4 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-remark @below {{the fill is not the zero point}}
  %5 = tosa.conv2d %2, %3, %4, %4, %4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x1xf32>
  return %5 : tensor<1x3x3x1xf32>
}

// CHECK-LABEL: @channels(
func.func @channels(%arg0: tensor<1x2x2x1xf32>) -> tensor<1x1x1x1xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 0, 0, 0, 0, 0, 1]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x2x2x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x2x2x2xf32>
  %3 = "tosa.const"() {values = dense<[[[[1.5, 0.5], [1.5, -1.0]], [[-1.0, -2.0], [-2.0, -2.0]]]]> : tensor<1x2x2x2xf32>} : () -> tensor<1x2x2x2xf32>
  // expected-remark @below {{it pads the batch or the channels}}
  %4 = tosa.conv2d %2, %3, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xf32>, tensor<1x2x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return %4 : tensor<1x1x1x1xf32>
}

// CHECK-LABEL: @average_pool(
// CHECK-NEXT: tosa.pad %arg0{{.*}}-> tensor<1x4x4x1xf32>
// CHECK-NEXT: tosa.avg_pool2d {{.*}}pad = array<i64: 0, 0, 0, 0>{{.*}}-> tensor<1x2x2x1xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @average_pool(%arg0: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  %0 = tosa.const_shape {values = dense<[0, 0, 1, 1, 1, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %1 = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x2x2x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %3 = tosa.avg_pool2d %2, %1, %1 {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return %3 : tensor<1x2x2x1xf32>
}

// CHECK-LABEL: @causal_through_a_reshape(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x5x2xi8>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x1x5x2xi32>
// CHECK-NEXT: return
func.func @causal_through_a_reshape(%arg0: tensor<1x5x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = -3 : i64}) -> (tensor<1x1x5x2xi32> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) {
  %0 = tosa.const_shape  {values = dense<[0, 0, 2, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %1 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x5x2xi8>, !tosa.shape<6>, tensor<1xi8>) -> tensor<1x7x2xi8>
  %3 = tosa.const_shape  {values = dense<[1, 1, 7, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.reshape %2, %3 : (tensor<1x7x2xi8>, !tosa.shape<4>) -> tensor<1x1x7x2xi8>
  %5 = "tosa.const"() <{values = dense<[[[[0], [1]], [[2], [3]], [[4], [5]]]]> : tensor<1x3x2x1xi8>}> : () -> tensor<1x3x2x1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %8 = tosa.depthwise_conv2d %4, %5, %6, %1, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x7x2xi8>, tensor<1x3x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x5x2xi32>
  return %8 : tensor<1x1x5x2xi32>
}

// CHECK-LABEL: @causal_through_a_transpose(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x5x1xf32>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<1x5x1x2xf32>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x7x1x1xf32>
// CHECK-NEXT: return
func.func @causal_through_a_transpose(%arg0: tensor<1x2x5xf32>) -> tensor<1x7x1x1xf32> {
  %0 = tosa.const_shape  {values = dense<[0, 0, 0, 0, 2, 1]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x2x5xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<1x2x8xf32>
  %3 = tosa.const_shape  {values = dense<[1, 2, 8, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.reshape %2, %3 : (tensor<1x2x8xf32>, !tosa.shape<4>) -> tensor<1x2x8x1xf32>
  %5 = tosa.transpose %4 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x2x8x1xf32>) -> tensor<1x8x1x2xf32>
  %6 = "tosa.const"() <{values = dense<[[[[0.000000e+00, 1.000000e+00]], [[2.000000e+00, 3.000000e+00]], [[4.000000e+00, 5.000000e+00]]]]> : tensor<1x3x1x2xf32>}> : () -> tensor<1x3x1x2xf32>
  %7 = tosa.conv2d %5, %6, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x1x2xf32>, tensor<1x3x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x7x1x1xf32>
  return %7 : tensor<1x7x1x1xf32>
}

// CHECK-LABEL: @padded_dimension_is_split(
func.func @padded_dimension_is_split(%arg0: tensor<1x4x2xf32>) -> tensor<1x2x3x1xf32> {
  %0 = tosa.const_shape  {values = dense<[0, 0, 2, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x4x2xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<1x6x2xf32>
  %3 = tosa.const_shape  {values = dense<[1, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.reshape %2, %3 : (tensor<1x6x2xf32>, !tosa.shape<4>) -> tensor<1x2x3x2xf32>
  %5 = "tosa.const"() <{values = dense<[[[[0.000000e+00, 1.000000e+00]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  // expected-remark @below {{a padded dimension does not become a spatial one}}
  %6 = tosa.conv2d %4, %5, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x3x2xf32>, tensor<1x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x3x1xf32>
  return %6 : tensor<1x2x3x1xf32>
}

// CHECK-LABEL: @shared_view(
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<1x6x2xf32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x6x2xf32>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x6x1xf32>
// CHECK-NEXT: return
func.func @shared_view(%arg0: tensor<1x4x2xf32>) -> (tensor<1x1x6x1xf32>, tensor<1x1x6x2xf32>) {
  %0 = tosa.const_shape  {values = dense<[0, 0, 2, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %2 = tosa.pad %arg0, %0, %1 : (tensor<1x4x2xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<1x6x2xf32>
  %3 = tosa.const_shape  {values = dense<[1, 1, 6, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.reshape %2, %3 : (tensor<1x6x2xf32>, !tosa.shape<4>) -> tensor<1x1x6x2xf32>
  %5 = "tosa.const"() <{values = dense<[[[[0.000000e+00, 1.000000e+00]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %6 = tosa.conv2d %4, %5, %1, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x6x2xf32>, tensor<1x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x6x1xf32>
  return %6, %4 : tensor<1x1x6x1xf32>, tensor<1x1x6x2xf32>
}
