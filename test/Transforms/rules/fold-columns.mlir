// RUN: tosa-opt %s --tosa-simplify=only=fold-columns --explain-rules=fold-columns \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A convolution of few channels reads two or four columns as one, with zeros in a wider kernel.

// CHECK-LABEL: @few_channels_int8(
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<1x6x8x3xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x6x1x24xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x6x1x12xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x6x1x12xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x6x2x6xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x6x4x3xi8>
// CHECK-NEXT: return
func.func @few_channels_int8(%arg0: tensor<1x6x7x3xi8>) -> tensor<1x6x4x3xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[71, -46, 9], [88, -49, -20]], [[106, -78, 109], [45, -17, 73]]], [[[-24, -37, 28], [108, 54, 43]], [[30, 86, -18], [61, -15, 26]]], [[[37, -34, 106], [-66, -116, 62]], [[-106, 11, 66], [-85, -11, 19]]]]> : tensor<3x2x2x3xi8>}> : () -> tensor<3x2x2x3xi8>
  %1 = "tosa.const"() <{values = dense<[553, 1, 78]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %2 = "tosa.const"() <{values = dense<-121> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<55> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 1, 2>} : (tensor<1x6x7x3xi8>, tensor<3x2x2x3xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x4x3xi32>
  %5 = "tosa.const"() <{values = dense<[1668557429, 1569662386, 1106172247]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %6 = "tosa.const"() <{values = dense<40> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<126> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x4x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x4x3xi8>
  return %9 : tensor<1x6x4x3xi8>
}

// CHECK-LABEL: @few_channels_int16(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x5x1x8xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x5x1x12xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x5x1x12xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x5x2x6xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x5x4x3xi16>
// CHECK-NEXT: return
func.func @few_channels_int16(%arg0: tensor<1x5x8x1xi16>) -> tensor<1x5x4x3xi16> {
  %0 = "tosa.const"() <{values = dense<[[[[90], [-17], [-77]], [[-77], [-73], [-101]]], [[[55], [67], [-8]], [[47], [-22], [59]]], [[[-39], [-6], [-112]], [[-80], [-12], [-89]]]]> : tensor<3x2x3x1xi8>}> : () -> tensor<3x2x3x1xi8>
  %1 = "tosa.const"() <{values = dense<[-397, -966, -222]> : tensor<3xi48>}> : () -> tensor<3xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<40> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 1, 2>} : (tensor<1x5x8x1xi16>, tensor<3x2x3x1xi8>, tensor<3xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x5x4x3xi48>
  %5 = "tosa.const"() <{values = dense<[18627, 25236, 21838]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %6 = "tosa.const"() <{values = dense<24> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = tosa.rescale %4, %5, %6, %7, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x5x4x3xi48>, tensor<3xi16>, tensor<3xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x5x4x3xi16>
  return %8 : tensor<1x5x4x3xi16>
}

// CHECK-LABEL: @dilated(
func.func @dilated(%arg0: tensor<1x4x4x1xi8>) -> tensor<1x2x2x1xi8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<1x2x2x1xi8>}> : () -> tensor<1x2x2x1xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x1xi8>, tensor<1x2x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %4 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{its columns are dilated}}
  %6 = tosa.rescale %3, %4, %5, %1, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %6 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @cut_and_padded(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x7x3xi8>
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<1x1x8x3xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x1x24xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x1x8xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x1x8xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x2x4xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x4x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x8x1xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x7x1xi8>
// CHECK-NEXT: return
func.func @cut_and_padded(%arg0: tensor<1x1x8x3xi8>) -> tensor<1x1x7x1xi8> {
  %0 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 7, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x1x8x3xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x7x3xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3, 65], [115, -120, -92], [82, 114, -65]]]]> : tensor<1x1x3x3xi8>}> : () -> tensor<1x1x3x3xi8>
  %4 = "tosa.const"() <{values = dense<-376> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x1x7x3xi8>, tensor<1x1x3x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x7x1xi32>
  %7 = "tosa.const"() <{values = dense<2006850578> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<40> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x7x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x7x1xi8>
  return %10 : tensor<1x1x7x1xi8>
}

// CHECK-LABEL: @cut_from_the_second_row(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x2x3xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x1x6xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x1x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x1x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x2x1xi8>
// CHECK-NEXT: return
func.func @cut_from_the_second_row(%arg0: tensor<1x2x2x3xi8>) -> tensor<1x1x2x1xi8> {
  %0 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<[1, 1, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<1x2x2x3xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x2x3xi8>
  %3 = "tosa.const"() <{values = dense<[[[[-7, 3, 65]]]]> : tensor<1x1x1x3xi8>}> : () -> tensor<1x1x1x3xi8>
  %4 = "tosa.const"() <{values = dense<900> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.conv2d %2, %3, %4, %5, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x2x3xi8>, tensor<1x1x1x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  %7 = "tosa.const"() <{values = dense<1111164467> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = tosa.rescale %6, %7, %8, %9, %5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x1xi8>
  return %10 : tensor<1x1x2x1xi8>
}
