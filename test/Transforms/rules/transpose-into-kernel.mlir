// RUN: tosa-opt %s --tosa-simplify=only=transpose-into-kernel --explain-rules=transpose-into-kernel \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A 1x1 convolution after a transpose that joins planes, such as attention heads, reads them as rows.

// CHECK-LABEL: @joined_heads_int8(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x3x4x1xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x4x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x4x3xi8>
// CHECK-NEXT: return
func.func @joined_heads_int8(%arg0: tensor<3x4x1xi8>) -> tensor<1x1x4x3xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0, 2>} : (tensor<3x4x1xi8>) -> tensor<4x3x1xi8>
  %1 = tosa.const_shape  {values = dense<[1, 1, -1, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.reshape %0, %1 : (tensor<4x3x1xi8>, !tosa.shape<4>) -> tensor<1x1x4x3xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-118, -104, -43]]], [[[-18, 31, -6]]], [[[-61, -88, 49]]]]> : tensor<3x1x1x3xi8>}> : () -> tensor<3x1x1x3xi8>
  %4 = "tosa.const"() <{values = dense<[468, -934, -772]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %5 = "tosa.const"() <{values = dense<77> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<94> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = tosa.conv2d %2, %3, %4, %5, %6 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x3xi8>, tensor<3x1x1x3xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x3xi32>
  %8 = "tosa.const"() <{values = dense<[1559209127, 1493819894, 2027036667]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %9 = "tosa.const"() <{values = dense<39> : tensor<3xi8>}> : () -> tensor<3xi8>
  %10 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %11 = "tosa.const"() <{values = dense<21> : tensor<1xi8>}> : () -> tensor<1xi8>
  %12 = tosa.rescale %7, %8, %9, %10, %11 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x4x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x4x3xi8>
  return %12 : tensor<1x1x4x3xi8>
}

// CHECK-LABEL: @joined_heads_int16(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x4x8x3xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x8x3xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x8x3xi16>
// CHECK-NEXT: return
func.func @joined_heads_int16(%arg0: tensor<4x8x3xi16>) -> tensor<1x1x8x3xi16> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0, 2>} : (tensor<4x8x3xi16>) -> tensor<8x4x3xi16>
  %1 = tosa.const_shape  {values = dense<[1, 1, -1, 12]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.reshape %0, %1 : (tensor<8x4x3xi16>, !tosa.shape<4>) -> tensor<1x1x8x12xi16>
  %3 = "tosa.const"() <{values = dense<[[[[96, -113, -15, -49, -121, 55, 126, 71, -46, 9, 88, -49]]], [[[-20, 106, -78, 109, 45, -17, 73, -24, -37, 28, 108, 54]]], [[[43, 30, 86, -18, 61, -15, 26, 37, -34, 106, -66, -116]]]]> : tensor<3x1x1x12xi8>}> : () -> tensor<3x1x1x12xi8>
  %4 = "tosa.const"() <{values = dense<[486, -820, 89]> : tensor<3xi48>}> : () -> tensor<3xi48>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %6 = "tosa.const"() <{values = dense<-58> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = tosa.conv2d %2, %3, %4, %5, %6 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x8x12xi16>, tensor<3x1x1x12xi8>, tensor<3xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x8x3xi48>
  %8 = "tosa.const"() <{values = dense<[28861, 19140, 23915]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %9 = "tosa.const"() <{values = dense<24> : tensor<3xi8>}> : () -> tensor<3xi8>
  %10 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %11 = tosa.rescale %7, %8, %9, %10, %5 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x1x8x3xi48>, tensor<3xi16>, tensor<3xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x1x8x3xi16>
  return %11 : tensor<1x1x8x3xi16>
}

// CHECK-LABEL: @tall(
func.func @tall(%arg0: tensor<65x3x2xi8>) -> tensor<1x1x3x1xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0, 2>} : (tensor<65x3x2xi8>) -> tensor<3x65x2xi8>
  %1 = tosa.const_shape  {values = dense<[1, 1, 3, 130]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.reshape %0, %1 : (tensor<3x65x2xi8>, !tosa.shape<4>) -> tensor<1x1x3x130xi8>
  %3 = "tosa.const"() <{values = dense<1> : tensor<1x1x1x130xi8>}> : () -> tensor<1x1x1x130xi8>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x130xi8>, tensor<1x1x1x130xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x1xi32>
  %7 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{the kernel would be too tall}}
  %9 = tosa.rescale %6, %7, %8, %4, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x1xi8>
  return %9 : tensor<1x1x3x1xi8>
}

// CHECK-LABEL: @other_pixels(
func.func @other_pixels(%arg0: tensor<2x3x2xi8>) -> tensor<1x1x6x1xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0, 2>} : (tensor<2x3x2xi8>) -> tensor<3x2x2xi8>
  %1 = tosa.const_shape  {values = dense<[1, 1, 6, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.reshape %0, %1 : (tensor<3x2x2xi8>, !tosa.shape<4>) -> tensor<1x1x6x2xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %4 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x6x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x6x1xi32>
  %7 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{its pixels are not those of the planes}}
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x6x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x6x1xi8>
  return %10 : tensor<1x1x6x1xi8>
}
