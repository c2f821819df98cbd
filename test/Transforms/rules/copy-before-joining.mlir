// RUN: tosa-opt %s --tosa-simplify=only=copy-before-joining --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A copy stands between a concat or pad and a wide RESCALE, a reduction or a depthwise multiplier.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<2x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.table {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<2x6xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x3xi8>, %arg1: tensor<2x3xi8>) -> tensor<2x6xi8> {
  %0 = tosa.cast %arg1 : (tensor<2x3xi8>) -> tensor<2x3xi32>
  %1 = "tosa.const"() <{values = dense<1234567890> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = tosa.rescale %0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %6 = tosa.concat %arg0, %5 {axis = 1 : i32} : (tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x6xi8>
  return %6 : tensor<2x6xi8>
}
