// RUN: tosa-opt %s --tosa-simplify=only=per-channel-as-depthwise --explain-rules=per-channel-as-depthwise \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An int8 add, subtract or multiply by a constant for each channel becomes a depthwise convolution.

// CHECK-LABEL: @per_channel_int8(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x150x3xi8>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x1x150x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x150x3xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<5x5x6x3xi8>
// CHECK-NEXT: return
func.func @per_channel_int8(%arg0: tensor<5x5x6x3xi8>) -> tensor<5x5x6x3xi8> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<18> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<5x5x6x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<5x5x6x3xi32>
  %5 = "tosa.const"() <{values = dense<[[[[-31, -60, -91]]]]> : tensor<1x1x1x3xi8>}> : () -> tensor<1x1x1x3xi8>
  %6 = "tosa.const"() <{values = dense<119> : tensor<1xi8>}> : () -> tensor<1xi8>
  %7 = tosa.rescale %5, %0, %1, %6, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1x1x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x1x1x3xi32>
  %8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.mul %4, %7, %8 : (tensor<5x5x6x3xi32>, tensor<1x1x1x3xi32>, tensor<1xi8>) -> tensor<5x5x6x3xi32>
  %10 = "tosa.const"() <{values = dense<1230771655> : tensor<1xi32>}> : () -> tensor<1xi32>
  %11 = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %12 = tosa.rescale %9, %10, %11, %3, %1 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<5x5x6x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<5x5x6x3xi8>
  return %12 : tensor<5x5x6x3xi8>
}

// CHECK-LABEL: @square(
func.func @square(%arg0: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x2xi32>
  %5 = "tosa.const"() <{values = dense<[[3, -7]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %6 = tosa.add %4, %5 : (tensor<2x2xi32>, tensor<1x2xi32>) -> tensor<2x2xi32>
  %7 = tosa.mul %6, %4, %2 : (tensor<2x2xi32>, tensor<2x2xi32>, tensor<1xi8>) -> tensor<2x2xi32>
  %8 = "tosa.const"() <{values = dense<37> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{no weights give the same values}}
  %9 = tosa.rescale %7, %0, %8, %3, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x2xi8>
  return %9 : tensor<2x2xi8>
}

// CHECK-LABEL: @channels_are_reshaped(
func.func @channels_are_reshaped(%arg0: tensor<3x2xi8>) -> tensor<2x3xi8> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3x2xi32>
  %5 = "tosa.const"() <{values = dense<[[5, -9]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %6 = tosa.add %4, %5 : (tensor<3x2xi32>, tensor<1x2xi32>) -> tensor<3x2xi32>
  %7 = tosa.const_shape  {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %8 = tosa.reshape %6, %7 : (tensor<3x2xi32>, !tosa.shape<2>) -> tensor<2x3xi32>
  %9 = "tosa.const"() <{values = dense<[[1, 20, 40]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %10 = tosa.add %8, %9 : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  %11 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-remark @below {{a reshape mixes the channels with the pixels}}
  %12 = tosa.rescale %10, %0, %11, %3, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  return %12 : tensor<2x3xi8>
}
