// RUN: tosa-opt %s --tosa-simplify=only=read-channels-in-place --explain-rules=read-channels-in-place \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A convolution reads shuffled channels where they lie. Depthwise ones before it pass the order on.

// CHECK-LABEL: @shuffled_int8(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x3x2x1xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x3x2x3xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x3x1x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x3x1x3xi8>
// CHECK-NEXT: return
func.func @shuffled_int8(%arg0: tensor<1x3x2x2xi8>, %arg1: tensor<1x3x2x2xi8>) -> tensor<1x3x1x3xi8> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x3x2x2xi8>, tensor<1x3x2x2xi8>) -> tensor<1x3x2x4xi8>
  %1 = tosa.const_shape  {values = dense<[3, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.reshape %0, %1 : (tensor<1x3x2x4xi8>, !tosa.shape<4>) -> tensor<3x2x2x2xi8>
  %3 = tosa.transpose %2 {perms = array<i32: 3, 2, 0, 1>} : (tensor<3x2x2x2xi8>) -> tensor<2x2x3x2xi8>
  %4 = tosa.const_shape  {values = dense<[1, -1, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %5 = tosa.reshape %3, %4 : (tensor<2x2x3x2xi8>, !tosa.shape<4>) -> tensor<1x4x3x2xi8>
  %6 = tosa.transpose %5 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x3x2xi8>) -> tensor<1x3x2x4xi8>
  %7 = tosa.const_shape  {values = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %8 = tosa.const_shape  {values = dense<[1, 3, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %9 = tosa.slice %6, %7, %8 : (tensor<1x3x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x3x2x3xi8>
  %10 = "tosa.const"() <{values = dense<[[[[25, 80, 58], [126, -80, 97]]], [[[-114, 14, -58], [-77, 40, -50]]], [[[15, -62, -90], [63, -18, 45]]]]> : tensor<3x1x2x3xi8>}> : () -> tensor<3x1x2x3xi8>
  %11 = "tosa.const"() <{values = dense<[338, 889, -155]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %12 = "tosa.const"() <{values = dense<-13> : tensor<1xi8>}> : () -> tensor<1xi8>
  %13 = "tosa.const"() <{values = dense<-105> : tensor<1xi8>}> : () -> tensor<1xi8>
  %14 = tosa.conv2d %9, %10, %11, %12, %13 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x2x3xi8>, tensor<3x1x2x3xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x1x3xi32>
  %15 = "tosa.const"() <{values = dense<[1309682143, 1753618395, 2077637894]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %16 = "tosa.const"() <{values = dense<40> : tensor<3xi8>}> : () -> tensor<3xi8>
  %17 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %18 = "tosa.const"() <{values = dense<-43> : tensor<1xi8>}> : () -> tensor<1xi8>
  %19 = tosa.rescale %14, %15, %16, %17, %18 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x1x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x1x3xi8>
  return %19 : tensor<1x3x1x3xi8>
}

// CHECK-LABEL: @shuffled_int16(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x2x1xi16>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x2x3xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x2x1x3xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x2x1x3xi16>
// CHECK-NEXT: return
func.func @shuffled_int16(%arg0: tensor<1x2x2x2xi16>, %arg1: tensor<1x2x2x2xi16>) -> tensor<1x2x1x3xi16> {
  %0 = tosa.concat %arg0, %arg1 {axis = 3 : i32} : (tensor<1x2x2x2xi16>, tensor<1x2x2x2xi16>) -> tensor<1x2x2x4xi16>
  %1 = tosa.const_shape  {values = dense<2> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.reshape %0, %1 : (tensor<1x2x2x4xi16>, !tosa.shape<4>) -> tensor<2x2x2x2xi16>
  %3 = tosa.transpose %2 {perms = array<i32: 3, 2, 0, 1>} : (tensor<2x2x2x2xi16>) -> tensor<2x2x2x2xi16>
  %4 = tosa.const_shape  {values = dense<[1, -1, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %5 = tosa.reshape %3, %4 : (tensor<2x2x2x2xi16>, !tosa.shape<4>) -> tensor<1x4x2x2xi16>
  %6 = tosa.transpose %5 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x2x2xi16>) -> tensor<1x2x2x4xi16>
  %7 = tosa.const_shape  {values = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %8 = tosa.const_shape  {values = dense<[1, 2, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %9 = tosa.slice %6, %7, %8 : (tensor<1x2x2x4xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x3xi16>
  %10 = "tosa.const"() <{values = dense<[[[[-50, -118, -109], [-124, -84, 80]]], [[[38, 105, 0], [27, 120, 58]]], [[[33, 11, 15], [111, -57, 80]]]]> : tensor<3x1x2x3xi8>}> : () -> tensor<3x1x2x3xi8>
  %11 = "tosa.const"() <{values = dense<[341, -994, -212]> : tensor<3xi48>}> : () -> tensor<3xi48>
  %12 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %13 = "tosa.const"() <{values = dense<-59> : tensor<1xi8>}> : () -> tensor<1xi8>
  %14 = tosa.conv2d %9, %10, %11, %12, %13 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x3xi16>, tensor<3x1x2x3xi8>, tensor<3xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x1x3xi48>
  %15 = "tosa.const"() <{values = dense<[30431, 25465, 16934]> : tensor<3xi16>}> : () -> tensor<3xi16>
  %16 = "tosa.const"() <{values = dense<24> : tensor<3xi8>}> : () -> tensor<3xi8>
  %17 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %18 = tosa.rescale %14, %15, %16, %17, %12 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x2x1x3xi48>, tensor<3xi16>, tensor<3xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x1x3xi16>
  return %18 : tensor<1x2x1x3xi16>
}

// CHECK-LABEL: @scattered(
func.func @scattered(%arg0: tensor<1x2x2x2xi8>) -> tensor<1x2x2x1xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 1, 2, 3>} : (tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
  %1 = tosa.concat %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0, %0 {axis = 3 : i32} : (tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>) -> tensor<1x2x2x130xi8>
  %2 = "tosa.const"() <{values = dense<1> : tensor<1x1x1x130xi8>}> : () -> tensor<1x1x1x130xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = tosa.conv2d %1, %2, %3, %4, %4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x130xi8>, tensor<1x1x1x130xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %6 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{the channels lie in too many pieces}}
  %8 = tosa.rescale %5, %6, %7, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %8 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @channel_multiplier(
func.func @channel_multiplier(%arg0: tensor<1x2x2x4xi8>) -> tensor<1x2x2x1xi8> {
  %0 = tosa.const_shape  {values = dense<[1, 2, 2, 2, -1]> : tensor<5xindex>} : () -> !tosa.shape<5>
  %1 = tosa.reshape %arg0, %0 : (tensor<1x2x2x4xi8>, !tosa.shape<5>) -> tensor<1x2x2x2x2xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 0, 1, 2, 4, 3>} : (tensor<1x2x2x2x2xi8>) -> tensor<1x2x2x2x2xi8>
  %3 = tosa.const_shape  {values = dense<[1, 2, 2, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %4 = tosa.reshape %2, %3 : (tensor<1x2x2x2x2xi8>, !tosa.shape<4>) -> tensor<1x2x2x4xi8>
  %5 = "tosa.const"() <{values = dense<[[[[-7, 3], [65, 115], [-120, -92], [82, 114]]]]> : tensor<1x1x4x2xi8>}> : () -> tensor<1x1x4x2xi8>
  %6 = "tosa.const"() <{values = dense<[-502, -376, 737, -154, -454, 654, -486, -182]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %8 = tosa.depthwise_conv2d %4, %5, %6, %7, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x4xi8>, tensor<1x1x4x2xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x8xi32>
  %9 = "tosa.const"() <{values = dense<[1765047946, 1663863552, 1165803672, 1103333196, 2003160205, 1882820363, 1973413673, 1651568806]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %10 = "tosa.const"() <{values = dense<39> : tensor<8xi8>}> : () -> tensor<8xi8>
  %11 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %12 = tosa.rescale %8, %9, %10, %11, %7 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x8xi32>, tensor<8xi32>, tensor<8xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x8xi8>
  %13 = "tosa.const"() <{values = dense<[[[[81, -44, -13, 73, -97, -51, -97, -12]]]]> : tensor<1x1x1x8xi8>}> : () -> tensor<1x1x1x8xi8>
  %14 = "tosa.const"() <{values = dense<952> : tensor<1xi32>}> : () -> tensor<1xi32>
  %15 = tosa.conv2d %12, %13, %14, %7, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x8xi8>, tensor<1x1x1x8xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x1xi32>
  %16 = "tosa.const"() <{values = dense<1217668000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %17 = "tosa.const"() <{values = dense<40> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{a depthwise convolution on the way multiplies the channels}}
  %18 = tosa.rescale %15, %16, %17, %11, %7 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x1xi8>
  return %18 : tensor<1x2x2x1xi8>
}

// CHECK-LABEL: @pixels_are_moved(
func.func @pixels_are_moved(%arg0: tensor<1x2x3x2xi8>) -> tensor<1x3x2x1xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 1, 3>} : (tensor<1x2x3x2xi8>) -> tensor<1x3x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-7, 3]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %2 = "tosa.const"() <{values = dense<509> : tensor<1xi32>}> : () -> tensor<1xi32>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %0, %1, %2, %3, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x2x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x1xi32>
  %5 = "tosa.const"() <{values = dense<2094294446> : tensor<1xi32>}> : () -> tensor<1xi32>
  %6 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{the pixels are moved too}}
  %8 = tosa.rescale %4, %5, %6, %7, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2x1xi8>
  return %8 : tensor<1x3x2x1xi8>
}

// CHECK-LABEL: @dense_layer_between(
func.func @dense_layer_between(%arg0: tensor<1x2x3x2xi8>) -> tensor<1x3x2x1xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 1, 3>} : (tensor<1x2x3x2xi8>) -> tensor<1x3x2x2xi8>
  %1 = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[65, 115]]], [[[-120, -92]]]]> : tensor<3x1x1x2xi8>}> : () -> tensor<3x1x1x2xi8>
  %2 = "tosa.const"() <{values = dense<[645, 896, -502]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %0, %1, %2, %3, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x2x2xi8>, tensor<3x1x1x2xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x3xi32>
  %5 = "tosa.const"() <{values = dense<[1408568296, 2006850578, 1528285137]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %6 = "tosa.const"() <{values = dense<39> : tensor<3xi8>}> : () -> tensor<3xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-remark @below {{the pixels are moved too}}
  %8 = tosa.rescale %4, %5, %6, %7, %3 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2x3xi8>
  %9 = "tosa.const"() <{values = dense<[[[[-59, 83, -63]]]]> : tensor<1x1x1x3xi8>}> : () -> tensor<1x1x1x3xi8>
  %10 = "tosa.const"() <{values = dense<-182> : tensor<1xi32>}> : () -> tensor<1xi32>
  %11 = tosa.conv2d %8, %9, %10, %3, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x2x3xi8>, tensor<1x1x1x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2x1xi32>
  %12 = "tosa.const"() <{values = dense<1765047946> : tensor<1xi32>}> : () -> tensor<1xi32>
  %13 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %14 = tosa.rescale %11, %12, %13, %7, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2x1xi8>
  return %14 : tensor<1x3x2x1xi8>
}
