// RUN: tosa-opt %s --tosa-fold-batch-norm --check-numerics 2> %t | FileCheck %s
// RUN: %AllChecked < %t
// RUN: tosa-opt %s --tosa-optimize=exact=true | FileCheck %s --check-prefix=EXACT

!x = tensor<1x2x2x2xf32>
!w = tensor<2x1x1x2xf32>
!c = tensor<1x1x1x2xf32>
!b = tensor<2xf32>
!z = tensor<1xf32>
!shift = tensor<1xi8>

// CHECK-LABEL: @conv2d
// CHECK-DAG: dense<{{\[\[\[\[}}2.000000e+00, 4.000000e+00]]], {{\[\[\[}}9.000000e+00, 1.200000e+01]]]]>
// CHECK-DAG: dense<[-2.000000e+00, -3.000000e+00]>
// CHECK: tosa.conv2d
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: return
// EXACT-LABEL: @conv2d
// EXACT: tosa.sub
// EXACT: tosa.mul
// EXACT-LABEL: @depthwise
func.func @conv2d(%x: !x) -> !x {
  %w = "tosa.const"() {values = dense<[[[[1., 2.]]], [[[3., 4.]]]]> : !w} : () -> !w
  %b = "tosa.const"() {values = dense<[1., 2.]> : !b} : () -> !b
  %z = "tosa.const"() {values = dense<0.0> : !z} : () -> !z
  %s = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %k = "tosa.const"() {values = dense<[[[[2.]], [[3.]]]]> : tensor<1x2x1x1xf32>} : () -> tensor<1x2x1x1xf32>
  %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !w, !b, !z, !z) -> !x
  %1 = tosa.transpose %0 {perms = array<i32: 0, 3, 1, 2>} : (!x) -> !x
  %2 = tosa.sub %1, %k : (!x, tensor<1x2x1x1xf32>) -> !x
  %3 = tosa.mul %2, %k, %s : (!x, tensor<1x2x1x1xf32>, !shift) -> !x
  return %3 : !x
}

// CHECK-LABEL: @depthwise
// CHECK: tosa.depthwise_conv2d
// CHECK-NEXT: return
func.func @depthwise(%x: !x) -> !x {
  %w = "tosa.const"() {values = dense<[[[[1.], [2.]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %z = "tosa.const"() {values = dense<0.0> : !z} : () -> !z
  %k = "tosa.const"() {values = dense<[[[[2., 3.]]]]> : !c} : () -> !c
  %0 = tosa.depthwise_conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, tensor<1x1x2x1xf32>, !z, !z, !z) -> !x
  %1 = tosa.sub %k, %0 : (!c, !x) -> !x
  return %1 : !x
}

// CHECK-LABEL: @transposed_and_3d
// CHECK-NOT: tosa.mul
// CHECK: return
func.func @transposed_and_3d(%x: !x, %v: tensor<1x1x2x2x2xf32>) -> (!x, tensor<1x1x2x2x2xf32>) {
  %w = "tosa.const"() {values = dense<[[[[1., 2.]]], [[[3., 4.]]]]> : !w} : () -> !w
  %w3 = "tosa.const"() {values = dense<0.5> : tensor<2x1x1x1x2xf32>} : () -> tensor<2x1x1x1x2xf32>
  %b = "tosa.const"() {values = dense<[1., 2.]> : !b} : () -> !b
  %z = "tosa.const"() {values = dense<0.0> : !z} : () -> !z
  %s = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %k = "tosa.const"() {values = dense<[[[[2., 3.]]]]> : !c} : () -> !c
  %k3 = "tosa.const"() {values = dense<[[[[[2., 3.]]]]]> : tensor<1x1x1x1x2xf32>} : () -> tensor<1x1x1x1x2xf32>
  %0 = tosa.transpose_conv2d %x, %w, %b, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !w, !b, !z, !z) -> !x
  %1 = tosa.mul %0, %k, %s : (!x, !c, !shift) -> !x
  %2 = tosa.conv3d %v, %w3, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x1x2x2x2xf32>, tensor<2x1x1x1x2xf32>, !b, !z, !z) -> tensor<1x1x2x2x2xf32>
  %3 = tosa.mul %k3, %2, %s : (tensor<1x1x1x1x2xf32>, tensor<1x1x2x2x2xf32>, !shift) -> tensor<1x1x2x2x2xf32>
  return %1, %3 : !x, tensor<1x1x2x2x2xf32>
}

// CHECK-LABEL: @grouped
// CHECK: tosa.concat
// CHECK-NEXT: return
func.func @grouped(%x: !x) -> !x {
  %w = "tosa.const"() {values = dense<[[[[1., 2.]]]]> : !c} : () -> !c
  %z = "tosa.const"() {values = dense<0.0> : !z} : () -> !z
  %s = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %0 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !c, !z, !z, !z) -> tensor<1x2x2x1xf32>
  %1 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !c, !z, !z, !z) -> tensor<1x2x2x1xf32>
  %2 = tosa.concat %0, %1 {axis = 3 : i32} : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>) -> !x
  %3 = tosa.mul %2, %w, %s : (!x, !c, !shift) -> !x
  return %3 : !x
}

// The first constant varies along the width, and the second convolution has another user.
// CHECK-LABEL: @left_alone
// CHECK: tosa.add
// CHECK: tosa.sub
func.func @left_alone(%x: !x) -> (!x, !x, !x) {
  %w = "tosa.const"() {values = dense<[[[[1., 2.]]], [[[3., 4.]]]]> : !w} : () -> !w
  %z = "tosa.const"() {values = dense<0.0> : !z} : () -> !z
  %k = "tosa.const"() {values = dense<[[[[2., 3.]]]]> : !c} : () -> !c
  %wide = "tosa.const"() {values = dense<[[[[2.], [3.]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %0 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !w, !z, !z, !z) -> !x
  %1 = tosa.add %0, %wide : (!x, tensor<1x1x2x1xf32>) -> !x
  %2 = tosa.conv2d %x, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !w, !z, !z, !z) -> !x
  %3 = tosa.sub %2, %k : (!x, !c) -> !x
  return %1, %2, %3 : !x, !x, !x
}
