// RUN: tosa-opt %s --tosa-simplify=only=copy-after-rescale --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A copy keeps a RESCALE of 48-bit sums from the next one, and a left shift from an add or subtract.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<4xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<4xi32>
// CHECK-NEXT: tosa.maximum {{.*}} -> tensor<4xi32>
// CHECK-NEXT: tosa.add {{.*}} -> tensor<4xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<4xi8>, %arg1: tensor<4xi8>) -> tensor<4xi32> {
  %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<20> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<4xi32>
  %5 = "tosa.const"() <{values = dense<21> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = tosa.rescale %arg1, %0, %5, %2, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<4xi32>
  %7 = tosa.add %4, %6 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %7 : tensor<4xi32>
}
