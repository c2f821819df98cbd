// RUN: tosa-opt %s --tosa-simplify=only=scatter-as-gather --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A scatter becomes a gather from the old rows and the new ones, joined.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x5x3xi8>
// CHECK-NEXT: tosa.gather {{.*}} -> tensor<1x4x3xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x4x3xi8>, %arg1: tensor<1x1x3xi8>) -> tensor<1x4x3xi8> {
  %0 = "tosa.const"() <{values = dense<2> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %1 = tosa.scatter %arg0, %0, %arg1 : (tensor<1x4x3xi8>, tensor<1x1xi32>, tensor<1x1x3xi8>) -> tensor<1x4x3xi8>
  return %1 : tensor<1x4x3xi8>
}
