// RUN: tosa-opt %s --tosa-simplify=only=extreme-before-widening --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The maximum or minimum of widened numbers is taken before they are widened.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reduce_max {{.*}} -> tensor<3x1xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<3x1xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<3x5xi8>) -> tensor<3x1xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x5xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3x5xi32>
  %5 = tosa.reduce_max %4 {axis = 1 : i32} : (tensor<3x5xi32>) -> tensor<3x1xi32>
  return %5 : tensor<3x1xi32>
}
