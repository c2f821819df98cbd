// RUN: tosa-opt %s --tosa-simplify=only=convolution-for-each-head --explain-rules=convolution-for-each-head \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// Channels that are sliced and transposed into planes, as attention's heads are, are computed there.

// CHECK-LABEL: @heads_int8(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x6xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x6xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x6xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x6xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x9x6xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x6xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x6xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x6xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x6xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x9x6xi8>
// CHECK-NEXT: return
func.func @heads_int8(%arg0: tensor<1x1x9x5xi8>) -> (tensor<1x2x9x6xi8>, tensor<1x2x9x6xi8>) {
  %0 = "tosa.const"() <{values = dense<"0x5CD624AE0C9243973742F74C125D3F68908025393C50E65601AABA49265C7847CC0EF6C2647A0DB3EBEF2B6E878FA7865FD3A88D875F6D9E404D7A71426A6CC0D81A410CAA9B52F33BCAB04DAF5EABA1519B2A45C7A1273F2F4F30DC7E1A5897EE378C34BADD935F48714B9AB6E2727ED25AF73F14697FF4"> : tensor<24x1x1x5xi8>}> : () -> tensor<24x1x1x5xi8>
  %1 = "tosa.const"() <{values = dense<[792, -968, -711, -911, 786, 617, -594, -25, 605, 202, 342, -621, -697, -256, -892, 665, 858, -292, -990, 828, -704, 952, 948, -863]> : tensor<24xi32>}> : () -> tensor<24xi32>
  %2 = "tosa.const"() <{values = dense<-106> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<51> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x9x5xi8>, tensor<24x1x1x5xi8>, tensor<24xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x9x24xi32>
  %5 = "tosa.const"() <{values = dense<[1822118644, 2041023013, 1679521812, 2054556376, 1560848887, 1476243100, 1688198371, 1293460935, 1570619860, 1535706419, 1144698987, 1577076380, 1321192060, 1846294982, 1410817195, 1329798897, 1606526743, 1256985975, 1496253373, 1340114409, 1848607502, 1319826174, 1936274504, 2111280486]> : tensor<24xi32>}> : () -> tensor<24xi32>
  %6 = "tosa.const"() <{values = dense<40> : tensor<24xi8>}> : () -> tensor<24xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<-39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x9x24xi32>, tensor<24xi32>, tensor<24xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x9x24xi8>
  %10 = tosa.const_shape  {values = dense<[9, 2, 2, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %11 = tosa.reshape %9, %10 : (tensor<1x1x9x24xi8>, !tosa.shape<4>) -> tensor<9x2x2x6xi8>
  %12 = tosa.transpose %11 {perms = array<i32: 1, 2, 0, 3>} : (tensor<9x2x2x6xi8>) -> tensor<2x2x9x6xi8>
  %13 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %14 = tosa.const_shape  {values = dense<[1, 2, 9, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %15 = tosa.slice %12, %13, %14 : (tensor<2x2x9x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x9x6xi8>
  %16 = tosa.const_shape  {values = dense<[1, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %17 = tosa.slice %12, %16, %14 : (tensor<2x2x9x6xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x9x6xi8>
  return %15, %17 : tensor<1x2x9x6xi8>, tensor<1x2x9x6xi8>
}

// CHECK-LABEL: @heads_int16(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x2xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x2xi16>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x9x2xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x2xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x9x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x9x2xi16>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x2x9x2xi16>
// CHECK-NEXT: return
func.func @heads_int16(%arg0: tensor<1x1x9x5xi16>) -> (tensor<1x2x9x2xi16>, tensor<1x2x9x2xi16>) {
  %0 = "tosa.const"() <{values = dense<[[[[-59, -50, -118, -109, -124]]], [[[-84, 80, 38, 105, 0]]], [[[27, 120, 58, 33, 11]]], [[[15, 111, -57, 80, 43]]], [[[-128, -28, 91, 13, -120]]], [[[67, 58, 88, -84, -106]]], [[[92, -123, 10, -108, -52]]], [[[-5, -20, -25, -121, -127]]]]> : tensor<8x1x1x5xi8>}> : () -> tensor<8x1x1x5xi8>
  %1 = "tosa.const"() <{values = dense<[-751, -983, 340, 51, 294, -485, 230, 527]> : tensor<8xi48>}> : () -> tensor<8xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x9x5xi16>, tensor<8x1x1x5xi8>, tensor<8xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x9x8xi48>
  %5 = "tosa.const"() <{values = dense<[22670, 23935, 32722, 29572, 32454, 22602, 27615, 31950]> : tensor<8xi16>}> : () -> tensor<8xi16>
  %6 = "tosa.const"() <{values = dense<24> : tensor<8xi8>}> : () -> tensor<8xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = tosa.rescale %4, %5, %6, %7, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x1x9x8xi48>, tensor<8xi16>, tensor<8xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x1x9x8xi16>
  %9 = tosa.const_shape  {values = dense<[9, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %10 = tosa.reshape %8, %9 : (tensor<1x1x9x8xi16>, !tosa.shape<4>) -> tensor<9x2x2x2xi16>
  %11 = tosa.transpose %10 {perms = array<i32: 1, 2, 0, 3>} : (tensor<9x2x2x2xi16>) -> tensor<2x2x9x2xi16>
  %12 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %13 = tosa.const_shape  {values = dense<[1, 2, 9, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %14 = tosa.slice %11, %12, %13 : (tensor<2x2x9x2xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x9x2xi16>
  %15 = tosa.const_shape  {values = dense<[1, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %16 = tosa.slice %11, %15, %13 : (tensor<2x2x9x2xi16>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x9x2xi16>
  return %14, %16 : tensor<1x2x9x2xi16>, tensor<1x2x9x2xi16>
}

// CHECK-LABEL: @many_heads(
func.func @many_heads(%arg0: tensor<1x1x3x2xi8>) -> tensor<65x3x2xi8> {
  %0 = "tosa.const"() <{values = dense<1> : tensor<130x1x1x2xi8>}> : () -> tensor<130x1x1x2xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<130xi32>}> : () -> tensor<130xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x2xi8>, tensor<130x1x1x2xi8>, tensor<130xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x130xi32>
  %4 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x3x130xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x3x130xi8>
  %8 = tosa.const_shape  {values = dense<[3, 65, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %9 = tosa.reshape %7, %8 : (tensor<1x1x3x130xi8>, !tosa.shape<3>) -> tensor<3x65x2xi8>
  // expected-remark @below {{there are too many planes}}
  %10 = tosa.transpose %9 {perms = array<i32: 1, 0, 2>} : (tensor<3x65x2xi8>) -> tensor<65x3x2xi8>
  return %10 : tensor<65x3x2xi8>
}

// CHECK-LABEL: @pixels_are_moved(
func.func @pixels_are_moved(%arg0: tensor<1x2x3x1xi8>) -> tensor<1x3x2x2xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-7]]], [[[3]]]]> : tensor<2x1x1x1xi8>}> : () -> tensor<2x1x1x1xi8>
  %1 = "tosa.const"() <{values = dense<[509, 900]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x3x1xi8>, tensor<2x1x1x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3x2xi32>
  %4 = "tosa.const"() <{values = dense<[1111164467, 1228532029]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %5 = "tosa.const"() <{values = dense<39> : tensor<2xi8>}> : () -> tensor<2xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x3x2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x3x2xi8>
  // expected-remark @below {{the planes do not hold the pixels in their order}}
  %8 = tosa.transpose %7 {perms = array<i32: 0, 2, 1, 3>} : (tensor<1x2x3x2xi8>) -> tensor<1x3x2x2xi8>
  return %8 : tensor<1x3x2x2xi8>
}
