// RUN: tosa-opt %s --tosa-simplify=only=depthwise-before-concat --explain-rules=depthwise-before-concat \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An op on each channel of a concat runs on its pieces, and so is the copy that the concat would be.

// CHECK-LABEL: @channel_multiplier(
func.func @channel_multiplier(%arg0: tensor<1x2x2x2xi8>, %arg1: tensor<1x2x2x2xi8>, %arg2: tensor<1x2x2x2xi8>) -> tensor<1x1x2x12xi8> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>) -> tensor<1x2x2x4xi8>
  %1 = tosa.concat %0, %arg2 {axis = 3 : i32} : (tensor<1x2x2x4xi8>, tensor<1x2x2x2xi8>) -> tensor<1x2x2x6xi8>
  %2 = "tosa.const"() <{values = dense<[[[[82, 114], [-65, -49], [94, -20], [-59, 83], [-63, -24], [36, 12]]], [[[-107, -121], [93, 64], [86, 9], [81, -44], [-13, 73], [-97, -51]]]]> : tensor<2x1x6x2xi8>}> : () -> tensor<2x1x6x2xi8>
  %3 = "tosa.const"() <{values = dense<[-751, -93, 952, -732, -234, -194, 806, -593, 4, -475, -960, 500]> : tensor<12xi32>}> : () -> tensor<12xi32>
  %4 = "tosa.const"() <{values = dense<115> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = "tosa.const"() <{values = dense<-120> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.depthwise_conv2d %1, %2, %3, %4, %5 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x6xi8>, tensor<2x1x6x2xi8>, tensor<12xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x12xi32>
  %7 = "tosa.const"() <{values = dense<[1140336081, 1374828435, 1608728349, 1594711665, 1199303059, 2126800373, 1878084928, 2106313373, 1172637943, 1851979097, 1388505154, 1654879735]> : tensor<12xi32>}> : () -> tensor<12xi32>
  %8 = "tosa.const"() <{values = dense<39> : tensor<12xi8>}> : () -> tensor<12xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %10 = "tosa.const"() <{values = dense<-92> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{Vela misplaces the result of a channel multiplier in a concat}}
  %11 = tosa.rescale %6, %7, %8, %9, %10 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x12xi32>, tensor<12xi32>, tensor<12xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x12xi8>
  return %11 : tensor<1x1x2x12xi8>
}

// CHECK-LABEL: @dense_block_int16(
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x2x2x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x2xi16>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x2x2x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x2xi16>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x2x2x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x2x2xi16>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x2x6xi16>
// CHECK-NEXT: return
func.func @dense_block_int16(%arg0: tensor<1x3x2x2xi16>, %arg1: tensor<1x3x2x2xi16>, %arg2: tensor<1x3x2x2xi16>) -> tensor<1x2x2x6xi16> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x3x2x2xi16>, tensor<1x3x2x2xi16>) -> tensor<1x3x2x4xi16>
  %1 = tosa.concat %0, %arg2 {axis = 3 : i32} : (tensor<1x3x2x4xi16>, tensor<1x3x2x2xi16>) -> tensor<1x3x2x6xi16>
  %2 = "tosa.const"() <{values = dense<[[[[-43], [25], [80], [58], [126], [-80]]], [[[97], [-114], [14], [-58], [-77], [40]]]]> : tensor<2x1x6x1xi8>}> : () -> tensor<2x1x6x1xi8>
  %3 = "tosa.const"() <{values = dense<[-389, 124, -480, -700, 497, -135]> : tensor<6xi48>}> : () -> tensor<6xi48>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %5 = "tosa.const"() <{values = dense<-105> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.depthwise_conv2d %1, %2, %3, %4, %5 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x2x6xi16>, tensor<2x1x6x1xi8>, tensor<6xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x2x6xi48>
  %7 = "tosa.const"() <{values = dense<[27504, 27349, 31870, 23310, 19984, 26758]> : tensor<6xi16>}> : () -> tensor<6xi16>
  %8 = "tosa.const"() <{values = dense<23> : tensor<6xi8>}> : () -> tensor<6xi8>
  %9 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %10 = tosa.rescale %6, %7, %8, %9, %4 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x2x2x6xi48>, tensor<6xi16>, tensor<6xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x2x6xi16>
  return %10 : tensor<1x2x2x6xi16>
}

// CHECK-LABEL: @many_pieces(
func.func @many_pieces(%arg0: tensor<1x2x2x1xi8>) -> tensor<1x2x2x65xi8> {
  %0 = tosa.concat %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0 {axis = 3 : i32} : (tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>, tensor<1x2x2x1xi8>) -> tensor<1x2x2x65xi8>
  %1 = "tosa.const"() <{values = dense<1> : tensor<1x1x65x1xi8>}> : () -> tensor<1x1x65x1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<65xi32>}> : () -> tensor<65xi32>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.depthwise_conv2d %0, %1, %2, %3, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x65xi8>, tensor<1x1x65x1xi8>, tensor<65xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x65xi32>
  %5 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %6 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{there are too many pieces}}
  %8 = tosa.rescale %4, %5, %6, %7, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x65xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x65xi8>
  return %8 : tensor<1x2x2x65xi8>
}

// CHECK-LABEL: @add_for_each_channel(
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x2x3x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x3x1xi8>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x2x3x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x3x2xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x3x3xi8>
// CHECK-NEXT: return
func.func @add_for_each_channel(%arg0: tensor<1x2x3x1xi8>, %arg1: tensor<1x2x3x2xi8>) -> tensor<1x2x3x3xi8> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x2x3x1xi8>, tensor<1x2x3x2xi8>) -> tensor<1x2x3x3xi8>
  %1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x3x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x2x3x3xi32>
  %6 = "tosa.const"() <{values = dense<[[[[1, 20, 40]]]]> : tensor<1x1x1x3xi32>}> : () -> tensor<1x1x1x3xi32>
  %7 = tosa.add %5, %6 : (tensor<1x2x3x3xi32>, tensor<1x1x1x3xi32>) -> tensor<1x2x3x3xi32>
  %8 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %7, %1, %8, %4, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x3x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x3x3xi8>
  return %9 : tensor<1x2x3x3xi8>
}

// CHECK-LABEL: @reshape_between(
func.func @reshape_between(%arg0: tensor<1x2x3x1xi8>, %arg1: tensor<1x2x3x2xi8>) -> tensor<1x3x2x3xi8> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x2x3x1xi8>, tensor<1x2x3x2xi8>) -> tensor<1x2x3x3xi8>
  %1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x3x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x2x3x3xi32>
  %6 = tosa.const_shape  {values = dense<[1, 3, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %7 = tosa.reshape %5, %6 : (tensor<1x2x3x3xi32>, !tosa.shape<4>) -> tensor<1x3x2x3xi32>
  %8 = "tosa.const"() <{values = dense<[[[[1, 20, 40]]]]> : tensor<1x1x1x3xi32>}> : () -> tensor<1x1x1x3xi32>
  %9 = tosa.add %7, %8 : (tensor<1x3x2x3xi32>, tensor<1x1x1x3xi32>) -> tensor<1x3x2x3xi32>
  %10 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{a reshape lies between the concat and the op}}
  %11 = tosa.rescale %9, %1, %10, %4, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2x3xi8>
  return %11 : tensor<1x3x2x3xi8>
}

// CHECK-LABEL: @dense_convolution(
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x3x3xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x3x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x3x3xi8>
// CHECK-NEXT: return
func.func @dense_convolution(%arg0: tensor<1x2x3x1xi8>, %arg1: tensor<1x2x3x2xi8>) -> tensor<1x2x3x3xi8> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x2x3x1xi8>, tensor<1x2x3x2xi8>) -> tensor<1x2x3x3xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-7, 3, 65]]], [[[115, -120, -92]]], [[[82, 114, -65]]]]> : tensor<3x1x1x3xi8>}> : () -> tensor<3x1x1x3xi8>
  %2 = "tosa.const"() <{values = dense<[-376, 737, -154]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %0, %1, %2, %3, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x3x3xi8>, tensor<3x1x1x3xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3x3xi32>
  %5 = "tosa.const"() <{values = dense<[1367055177, 1962480716, 1349684914]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %6 = "tosa.const"() <{values = dense<39> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = tosa.rescale %4, %5, %6, %7, %3 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x3x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x3x3xi8>
  return %8 : tensor<1x2x3x3xi8>
}
