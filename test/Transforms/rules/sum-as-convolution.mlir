// RUN: tosa-opt %s --tosa-simplify=only=sum-as-convolution --explain-rules=sum-as-convolution \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A sum of 8-bit or 16-bit numbers, over one axis or several neighbours, becomes a convolution.

// CHECK-LABEL: @sum_int8(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x6x3xi8>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x1x6x1xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x6x1xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x3x1x1xi32>
// CHECK-NEXT: return
func.func @sum_int8(%arg0: tensor<2x3x1x3xi8>) -> tensor<2x3x1x1xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<80> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3x1x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3x1x3xi32>
  %5 = tosa.reduce_sum %4 {axis = 3 : i32} : (tensor<2x3x1x3xi32>) -> tensor<2x3x1x1xi32>
  return %5 : tensor<2x3x1x1xi32>
}

// CHECK-LABEL: @sum_int16(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x3x1x24xi16>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x1x1x24xi48>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x1x24xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x8x3xi32>
// CHECK-NEXT: return
func.func @sum_int16(%arg0: tensor<1x3x8x3xi16>) -> tensor<1x1x8x3xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x8x3xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi32>) -> tensor<1x3x8x3xi32>
  %5 = tosa.reduce_sum %4 {axis = 1 : i32} : (tensor<1x3x8x3xi32>) -> tensor<1x1x8x3xi32>
  return %5 : tensor<1x1x8x3xi32>
}

// CHECK-LABEL: @apart(
func.func @apart(%arg0: tensor<2x3x4xi8>) -> tensor<1x3x1xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3x4xi32>
  %5 = tosa.reduce_sum %4 {axis = 0 : i32} : (tensor<2x3x4xi32>) -> tensor<1x3x4xi32>
  // expected-remark @below {{the axes are not neighbours}}
  %6 = tosa.reduce_sum %5 {axis = 2 : i32} : (tensor<1x3x4xi32>) -> tensor<1x3x1xi32>
  return %6 : tensor<1x3x1xi32>
}

// CHECK-LABEL: @long(
func.func @long(%arg0: tensor<2x5000xi8>) -> tensor<2x1xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x5000xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x5000xi32>
  // expected-remark @below {{there are too many terms}}
  %5 = tosa.reduce_sum %4 {axis = 1 : i32} : (tensor<2x5000xi32>) -> tensor<2x1xi32>
  return %5 : tensor<2x1xi32>
}

// CHECK-LABEL: @scaled_terms(
func.func @scaled_terms(%arg0: tensor<1x3x2x2xi8>) -> tensor<1x1x2x2xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<28> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x2x2xi32>
  // expected-remark @below {{the terms are scaled}}
  %5 = tosa.reduce_sum %4 {axis = 1 : i32} : (tensor<1x3x2x2xi32>) -> tensor<1x1x2x2xi32>
  return %5 : tensor<1x1x2x2xi32>
}

// CHECK-LABEL: @bricks(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x3x2x16xi8>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} -> tensor<1x1x2x16xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x1x2x16xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x1x32xi32>
// CHECK-NEXT: return
func.func @bricks(%arg0: tensor<1x3x32xi8>) -> tensor<1x1x32xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x32xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x32xi32>
  %5 = tosa.reduce_sum %4 {axis = 1 : i32} : (tensor<1x3x32xi32>) -> tensor<1x1x32xi32>
  return %5 : tensor<1x1x32xi32>
}

// CHECK-LABEL: @first_sum_is_shared(
func.func @first_sum_is_shared(%arg0: tensor<1x3x2xi8>) -> (tensor<1x1x1xi32>, tensor<1x1x2xi32>) {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<28> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3x2xi32>
  // expected-remark @below {{the terms are scaled}}
  %5 = tosa.reduce_sum %4 {axis = 1 : i32} : (tensor<1x3x2xi32>) -> tensor<1x1x2xi32>
  %6 = tosa.reduce_sum %5 {axis = 2 : i32} : (tensor<1x1x2xi32>) -> tensor<1x1x1xi32>
  return %6, %5 : tensor<1x1x1xi32>, tensor<1x1x2xi32>
}
