// RUN: tosa-opt %s --tosa-simplify=only=copy-before-reading --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A copy stands between a slice and an op that Vela takes apart, or a concat and a RESCALE.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.table {{.*}} -> tensor<2x3xi8>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<2x3xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<4x4xi8>) -> tensor<2x3xi32> {
  %0 = tosa.const_shape  {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.const_shape  {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.slice %arg0, %0, %1 : (tensor<4x4xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi8>
  %3 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %4 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %6 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %7 = tosa.rescale %2, %3, %4, %5, %6 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  return %7 : tensor<2x3xi32>
}
