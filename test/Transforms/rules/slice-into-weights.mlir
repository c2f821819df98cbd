// RUN: tosa-opt %s --tosa-simplify=only=slice-into-weights --explain-rules=slice-into-weights \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A slice of a convolution's channels becomes a convolution that computes only those.

// CHECK-LABEL: @split_int8(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x2xi8>
// CHECK-NEXT: return
func.func @split_int8(%arg0: tensor<1x2x2x3xi8>) -> (tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>) {
  %0 = "tosa.const"() <{values = dense<[[[[-120, -92, 82]], [[114, -65, -49]]], [[[94, -20, -59]], [[83, -63, -24]]], [[[36, 12, -107]], [[-121, 93, 64]]], [[[86, 9, 81]], [[-44, -13, 73]]]]> : tensor<4x2x1x3xi8>}> : () -> tensor<4x2x1x3xi8>
  %1 = "tosa.const"() <{values = dense<[-752, -394, -751, -93]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %2 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<65> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x3xi8>, tensor<4x2x1x3xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x4xi32>
  %5 = "tosa.const"() <{values = dense<[2122686594, 1217668000, 1485319511, 1506581097]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %6 = "tosa.const"() <{values = dense<40> : tensor<4xi8>}> : () -> tensor<4xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %8 = "tosa.const"() <{values = dense<115> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x2x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x2x4xi8>
  %10 = tosa.const_shape  {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %11 = tosa.reshape %9, %10 : (tensor<1x1x2x4xi8>, !tosa.shape<2>) -> tensor<2x4xi8>
  %12 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %13 = tosa.const_shape  {values = dense<[1, 1, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %14 = tosa.slice %9, %12, %13 : (tensor<1x1x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x2x2xi8>
  %15 = tosa.const_shape  {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %16 = tosa.slice %9, %15, %13 : (tensor<1x1x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x2x2xi8>
  return %14, %16 : tensor<1x1x2x2xi8>, tensor<1x1x2x2xi8>
}

// CHECK-LABEL: @split_int16(
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x3x4x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x3x4x2xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<12x2xi16>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x3x4x2xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x3x4x2xi16>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<12x2xi16>
// CHECK-NEXT: return
func.func @split_int16(%arg0: tensor<1x4x4x3xi16>) -> (tensor<12x2xi16>, tensor<12x2xi16>) {
  %0 = "tosa.const"() <{values = dense<[[[[3, 33, -55]], [[122, -115, -57]]], [[[-30, 18, -24]], [[-95, -117, -128]]], [[[-116, -90, 127]], [[-80, 39, 64]]], [[[-68, -56, -17]], [[-61, 121, -83]]]]> : tensor<4x2x1x3xi8>}> : () -> tensor<4x2x1x3xi8>
  %1 = "tosa.const"() <{values = dense<[794, 594, 687, -768]> : tensor<4xi48>}> : () -> tensor<4xi48>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<-8> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x3xi16>, tensor<4x2x1x3xi8>, tensor<4xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x3x4x4xi48>
  %5 = "tosa.const"() <{values = dense<[22813, 26673, 24461, 27293]> : tensor<4xi16>}> : () -> tensor<4xi16>
  %6 = "tosa.const"() <{values = dense<24> : tensor<4xi8>}> : () -> tensor<4xi8>
  %7 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %8 = tosa.rescale %4, %5, %6, %7, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x3x4x4xi48>, tensor<4xi16>, tensor<4xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x3x4x4xi16>
  %9 = tosa.const_shape  {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %10 = tosa.reshape %8, %9 : (tensor<1x3x4x4xi16>, !tosa.shape<2>) -> tensor<12x4xi16>
  %11 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %12 = tosa.const_shape  {values = dense<[12, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %13 = tosa.slice %10, %11, %12 : (tensor<12x4xi16>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<12x2xi16>
  %14 = tosa.const_shape  {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %15 = tosa.slice %10, %14, %12 : (tensor<12x4xi16>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<12x2xi16>
  return %13, %15 : tensor<12x2xi16>, tensor<12x2xi16>
}

// CHECK-LABEL: @whole_is_used(
func.func @whole_is_used(%arg0: tensor<1x2x2x2xi8>) -> (tensor<1x2x2x2xi8>, tensor<1x2x2x4xi8>) {
  %0 = "tosa.const"() <{values = dense<1> : tensor<4x1x1x2xi8>}> : () -> tensor<4x1x1x2xi8>
  %1 = "tosa.const"() <{values = dense<0> : tensor<4xi32>}> : () -> tensor<4xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<4x1x1x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x4xi32>
  %4 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %5 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x4xi8>
  %8 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %9 = tosa.const_shape  {values = dense<[1, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  // expected-remark @below {{all the channels are needed too}}
  %10 = tosa.slice %7, %8, %9 : (tensor<1x2x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x2x2x2xi8>
  return %10, %7 : tensor<1x2x2x2xi8>, tensor<1x2x2x4xi8>
}

// CHECK-LABEL: @pixels_are_cut(
func.func @pixels_are_cut(%arg0: tensor<1x2x2x1xi8>) -> tensor<1x1x2x2xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-7]]], [[[3]]], [[[65]]], [[[115]]]]> : tensor<4x1x1x1xi8>}> : () -> tensor<4x1x1x1xi8>
  %1 = "tosa.const"() <{values = dense<[-930, -711, 645, 896]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xi8>, tensor<4x1x1x1xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x4xi32>
  %4 = "tosa.const"() <{values = dense<[1341349034, 1408568296, 2006850578, 1528285137]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %5 = "tosa.const"() <{values = dense<39> : tensor<4xi8>}> : () -> tensor<4xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x4xi8>
  %8 = tosa.const_shape  {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %9 = tosa.const_shape  {values = dense<[1, 1, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  // expected-remark @below {{it cuts pixels off}}
  %10 = tosa.slice %7, %8, %9 : (tensor<1x2x2x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x2x2xi8>
  return %10 : tensor<1x1x2x2xi8>
}

// CHECK-LABEL: @channels_are_reshaped(
func.func @channels_are_reshaped(%arg0: tensor<1x2x2x1xi8>) -> tensor<8x1xi8> {
  %0 = "tosa.const"() <{values = dense<[[[[-7]]], [[[3]]], [[[65]]], [[[115]]]]> : tensor<4x1x1x1xi8>}> : () -> tensor<4x1x1x1xi8>
  %1 = "tosa.const"() <{values = dense<[-930, -711, 645, 896]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = tosa.conv2d %arg0, %0, %1, %2, %2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xi8>, tensor<4x1x1x1xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x4xi32>
  %4 = "tosa.const"() <{values = dense<[1341349034, 1408568296, 2006850578, 1528285137]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %5 = "tosa.const"() <{values = dense<39> : tensor<4xi8>}> : () -> tensor<4xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %3, %4, %5, %6, %2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x4xi8>
  %8 = tosa.const_shape  {values = dense<[8, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %9 = tosa.reshape %7, %8 : (tensor<1x2x2x4xi8>, !tosa.shape<2>) -> tensor<8x2xi8>
  %10 = tosa.const_shape  {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %11 = tosa.const_shape  {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{a reshape mixes the channels with the pixels}}
  %12 = tosa.slice %9, %10, %11 : (tensor<8x2xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<8x1xi8>
  return %12 : tensor<8x1xi8>
}
