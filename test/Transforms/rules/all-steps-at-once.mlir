// RUN: tosa-opt %s --tosa-simplify=only=all-steps-at-once --explain-rules=all-steps-at-once \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A linear layer on several slices of a tensor, as in an unrolled GRU, runs once on the whole of it.

// CHECK-LABEL: @one_scale(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x6x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x6x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x6x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x3x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x3x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: return
func.func @one_scale(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = tosa.conv2d %12, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %14 = tosa.rescale %13, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  return %10, %14 : tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>
}

// CHECK-LABEL: @a_scale_for_each_step(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x6x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x6x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x6x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x3x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x6x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x3x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: return
func.func @a_scale_for_each_step(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = tosa.conv2d %12, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %14 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %15 = tosa.rescale %13, %7, %14, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  return %10, %15 : tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>
}

// CHECK-LABEL: @one_scale_int16(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x6x2xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x6x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x6x2xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x3x2xi16>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x2x3x2xi16>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi16>
// CHECK-NEXT: return
func.func @one_scale_int16(%arg0: tensor<1x2x3x2xi16> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi16>, tensor<1x1x3x2xi16>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi16>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = tosa.conv2d %2, %3, %4, %5, %6 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi16>, tensor<2x1x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x3x2xi48>
  %8 = "tosa.const"() <{values = dense<16384> : tensor<1xi16>}> : () -> tensor<1xi16>
  %9 = "tosa.const"() <{values = dense<22> : tensor<1xi8>}> : () -> tensor<1xi8>
  %10 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %11 = tosa.rescale %7, %8, %9, %10, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x1x3x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x1x3x2xi16>
  %12 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %13 = tosa.slice %arg0, %12, %1 : (tensor<1x2x3x2xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi16>
  %14 = tosa.conv2d %13, %3, %4, %5, %6 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi16>, tensor<2x1x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x3x2xi48>
  %15 = tosa.rescale %14, %8, %9, %10, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x1x3x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x1x3x2xi16>
  return %11, %15 : tensor<1x1x3x2xi16>, tensor<1x1x3x2xi16>
}

// CHECK-LABEL: @scales_int16(
func.func @scales_int16(%arg0: tensor<1x2x3x2xi16> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi16>, tensor<1x1x3x2xi16>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi16>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi48>}> : () -> tensor<2xi48>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = tosa.conv2d %2, %3, %4, %5, %6 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi16>, tensor<2x1x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x3x2xi48>
  %8 = "tosa.const"() <{values = dense<16384> : tensor<1xi16>}> : () -> tensor<1xi16>
  %9 = "tosa.const"() <{values = dense<22> : tensor<1xi8>}> : () -> tensor<1xi8>
  %10 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  // expected-remark @below {{the steps are scaled differently, and an NPU cannot store 48-bit sums}}
  %11 = tosa.rescale %7, %8, %9, %10, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x1x3x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x1x3x2xi16>
  %12 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %13 = tosa.slice %arg0, %12, %1 : (tensor<1x2x3x2xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi16>
  %14 = tosa.conv2d %13, %3, %4, %5, %6 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi16>, tensor<2x1x1x2xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x3x2xi48>
  %15 = "tosa.const"() <{values = dense<23> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{the steps are scaled differently, and an NPU cannot store 48-bit sums}}
  %16 = tosa.rescale %14, %8, %15, %10, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x1x3x2xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x1x3x2xi16>
  return %11, %16 : tensor<1x1x3x2xi16>, tensor<1x1x3x2xi16>
}

// CHECK-LABEL: @small_shift(
func.func @small_shift(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{its RESCALE may be undefined for the sums of other steps}}
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = tosa.conv2d %12, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  // expected-remark @below {{its RESCALE may be undefined for the sums of other steps}}
  %14 = tosa.rescale %13, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  return %10, %14 : tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>
}

// CHECK-LABEL: @channels_are_cut(
func.func @channels_are_cut(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 2, 3, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x3x1xi8>
  %3 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.reshape %2, %3 : (tensor<1x2x3x1xi8>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %5 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %6 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %8 = tosa.conv2d %4, %5, %6, %7, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %9 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %11 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{the steps are not made of whole pixels}}
  %12 = tosa.rescale %8, %9, %10, %11, %7 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  %13 = tosa.const_shape  {values = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %14 = tosa.slice %arg0, %13, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x3x1xi8>
  %15 = tosa.reshape %14, %3 : (tensor<1x2x3x1xi8>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %16 = tosa.conv2d %15, %5, %6, %7, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  // expected-remark @below {{the steps are not made of whole pixels}}
  %17 = tosa.rescale %16, %9, %10, %11, %7 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  return %12, %17 : tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>
}

// CHECK-LABEL: @other_weights(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x3x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x3x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: return
func.func @other_weights(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = "tosa.const"() <{values = dense<[[[[-119, -91]]], [[[82, 113]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %14 = tosa.conv2d %12, %13, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x2xi32>
  %15 = tosa.rescale %14, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x2xi8>
  return %10, %15 : tensor<1x1x3x2xi8>, tensor<1x1x3x2xi8>
}

// CHECK-LABEL: @wider_kernel(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: return
func.func @wider_kernel(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3], [64, 114]]], [[[-119, -91], [82, 113]]]]> : tensor<2x1x2x2xi8>}> : () -> tensor<2x1x2x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = tosa.conv2d %12, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x2xi32>
  %14 = tosa.rescale %13, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x2xi8>
  return %10, %14 : tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>
}

// CHECK-LABEL: @strided(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: return
func.func @strided(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = tosa.conv2d %12, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x2xi32>
  %14 = tosa.rescale %13, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x2xi8>
  return %10, %14 : tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>
}

// CHECK-LABEL: @padded(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x4x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4x2xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x3x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x4x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4x2xi8>
// CHECK-NEXT: return
func.func @padded(%arg0: tensor<1x2x3x2xi8> {tosa_opt.scale = 1.000000e+00 : f64, tosa_opt.zero_point = 0 : i64}) -> (tensor<1x1x4x2xi8>, tensor<1x1x4x2xi8>) {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[64, 114]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<[5, -70]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x2xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x4x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x4x2xi8>
  %11 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %12 = tosa.slice %arg0, %11, %1 : (tensor<1x2x3x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x3x2xi8>
  %13 = tosa.conv2d %12, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x2xi32>
  %14 = tosa.rescale %13, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x4x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x4x2xi8>
  return %10, %14 : tensor<1x1x4x2xi8>, tensor<1x1x4x2xi8>
}

// The product of the whole tensor is in another block than the step.
// CHECK-LABEL: @step_in_a_branch(
// CHECK: tosa.slice
// CHECK-NEXT: tosa.matmul
func.func @step_in_a_branch(%x: tensor<1x2x2xi8>, %c: tensor<i1>) -> (tensor<1x2x1xi32>, tensor<1x1x1xi8>) {
  %start = tosa.const_shape {values = dense<0> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<[1, 1, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %w = "tosa.const"() <{values = dense<[[[90], [-70]]]> : tensor<1x2x1xi8>}> : () -> tensor<1x2x1xi8>
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %other = "tosa.const"() <{values = dense<7> : tensor<1x1x1xi8>}> : () -> tensor<1x1x1xi8>
  %whole = tosa.matmul %x, %w, %z8, %z8 : (tensor<1x2x2xi8>, tensor<1x2x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1xi32>
  %chosen = "tosa.cond_if"(%c) ({
    %row = tosa.slice %x, %start, %size : (tensor<1x2x2xi8>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x1x2xi8>
    %sums = tosa.matmul %row, %w, %z8, %z8 : (tensor<1x1x2xi8>, tensor<1x2x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
    %step = tosa.rescale %sums, %m, %s, %z32, %z8 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x1xi8>
    tosa.yield %step : tensor<1x1x1xi8>
  }, {
    tosa.yield %other : tensor<1x1x1xi8>
  }) : (tensor<i1>) -> tensor<1x1x1xi8>
  return %whole, %chosen : tensor<1x2x1xi32>, tensor<1x1x1xi8>
}
