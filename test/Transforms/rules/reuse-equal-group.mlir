// RUN: tosa-opt %s --tosa-simplify=only=reuse-equal-group --explain-rules=reuse-equal-group \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A narrow result that is computed twice, as a layer norm's `x - mean` is, is computed once.

// CHECK-LABEL: @layer_norm_int8(
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x1xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<2x2xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x2xi8>
// CHECK-NEXT: return
func.func @layer_norm_int8(%arg0: tensor<2x2xi8>, %arg1: tensor<2x1xi8>) -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x2xi32>
  %5 = "tosa.const"() <{values = dense<13> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.rescale %arg1, %0, %5, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x1xi32>
  %7 = tosa.sub %4, %6 : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
  %8 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %9 = tosa.rescale %7, %0, %8, %3, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x2xi8>
  %10 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x2xi32>
  %11 = tosa.rescale %arg1, %0, %5, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x1xi32>
  %12 = tosa.sub %10, %11 : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
  %13 = tosa.rescale %12, %0, %8, %3, %2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x2xi8>
  return %9, %13 : tensor<2x2xi8>, tensor<2x2xi8>
}

// CHECK-LABEL: @other_bounds(
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: return
func.func @other_bounds(%arg0: tensor<2x3xi8>) -> (tensor<2x3xi8>, tensor<2x3xi8>) {
  %0 = tosa.clamp %arg0 {max_val = 5 : i8, min_val = -5 : i8} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.rescale %0, %1, %2, %3, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3xi8>
  %5 = tosa.clamp %arg0 {max_val = 90 : i8, min_val = -90 : i8} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %6 = tosa.rescale %5, %1, %2, %3, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3xi8>
  return %4, %6 : tensor<2x3xi8>, tensor<2x3xi8>
}
