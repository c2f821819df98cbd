// RUN: tosa-opt %s --tosa-simplify=only=halve-channels --explain-rules=halve-channels \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A convolution reads each pixel as two columns of half the channels, with a stride of 2.

// CHECK-LABEL: @many_channels_int8(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x6x6x15xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x8x3x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x8x3x3xi8>
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<1x8x3x3xi8>
// CHECK-NEXT: return
func.func @many_channels_int8(%arg0: tensor<1x6x3x30xi8>) -> tensor<1x8x3x3xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-49, -121, 55, 126, 71, -46, 9, 88, -49, -20, 106, -78, 109, 45, -17, 73, -24, -37, 28, 108, 54, 43, 30, 86, -18, 61, -15, 26, 37, -34]]], [[[106, -66, -116, 62, -106, 11, 66, -85, -11, 19, 70, 0, 10, 13, -10, -121, 116, 85, -34, -35, 37, 100, 11, -58, -100, 1, -86, 24, 81, 73]]], [[[5, -93, 45, -83, -12, -77, 89, -114, 90, -62, -18, -22, -95, 69, 84, 71, -1, 108, 14, 23, 2, 6, -119, 91, 3, -96, -104, 108, -112, 70]]]]> : tensor<3x1x1x30xi8>}> : () -> tensor<3x1x1x30xi8>
  %1 = "tosa.const"() <{values = dense<[654, 144, -715]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %2 = "tosa.const"() <{values = dense<96> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<-113> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x3x30xi8>, tensor<3x1x1x30xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x8x3x3xi32>
  %5 = "tosa.const"() <{values = dense<[1575486206, 1848460933, 1110281359]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %6 = "tosa.const"() <{values = dense<41> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<-15> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x8x3x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x8x3x3xi8>
  %10 = tosa.clamp %9 {max_val = 120 : i8, min_val = -100 : i8} : (tensor<1x8x3x3xi8>) -> tensor<1x8x3x3xi8>
  return %10 : tensor<1x8x3x3xi8>
}

// CHECK-LABEL: @many_channels_int16(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x4x8x12xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<2x6x4x3xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x6x4x3xi16>
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<2x6x4x3xi16>
// CHECK-NEXT: return
func.func @many_channels_int16(%arg0: tensor<2x4x4x24xi16>) -> tensor<2x6x4x3xi16> {
  %0 = "tosa.const"() <{values = dense<[[[[-121, -4, -91, -26, 109, 12, -110, 10, -95, 65, 114, 122, 31, 94, -34, -91, 2, -15, 41, 126, -58, 91, -93, -39]]], [[[73, -65, 43, -11, 3, 112, 81, 86, 12, 123, 123, -94, -76, -50, 13, 82, -5, 123, -38, 109, 23, 56, -68, 23]]], [[[77, 98, 94, 119, -96, 71, -9, 47, -58, -125, -107, 121, 101, -51, -18, -67, -91, 91, 44, -109, -77, 16, 102, 126]]]]> : tensor<3x1x1x24xi8>}> : () -> tensor<3x1x1x24xi8>
  %1 = "tosa.const"() <{values = dense<[-566, 222, -933]> : tensor<3xi48>}> : () -> tensor<3xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<54> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x4x4x24xi16>, tensor<3x1x1x24xi8>, tensor<3xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<2x6x4x3xi48>
  %5 = "tosa.const"() <{values = dense<[19243, 19673, 23625]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %6 = "tosa.const"() <{values = dense<25> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = tosa.rescale %4, %5, %6, %7, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<2x6x4x3xi48>, tensor<3xi16>, tensor<3xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<2x6x4x3xi16>
  %9 = tosa.clamp %8 {max_val = 120 : i16, min_val = -100 : i16} : (tensor<2x6x4x3xi16>) -> tensor<2x6x4x3xi16>
  return %9 : tensor<2x6x4x3xi16>
}

// CHECK-LABEL: @strided(
func.func @strided(%arg0: tensor<1x3x3x16xi8>) -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1x1x1x16xi8>}> : () -> tensor<1x1x1x16xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x3x3x16xi8>, tensor<1x1x1x16xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %4 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{its columns are strided or dilated}}
  %6 = tosa.rescale %3, %4, %5, %1, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %6 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @dilated_columns(
func.func @dilated_columns(%arg0: tensor<1x1x4x16xi8>) -> tensor<1x1x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-7, 3, 65, 115, -120, -92, 82, 114, -65, -49, 94, -20, -59, 83, -63, -24], [36, 12, -107, -121, 93, 64, 86, 9, 81, -44, -13, 73, -97, -51, -97, -12]]]]> : tensor<1x1x2x16xi8>}> : () -> tensor<1x1x2x16xi8>
  %1 = "tosa.const"() <{values = dense<952> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x16xi8>, tensor<1x1x2x16xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  %4 = "tosa.const"() <{values = dense<1217668000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<41> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{its columns are strided or dilated}}
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x1xi8>
  return %7 : tensor<1x1x2x1xi8>
}
