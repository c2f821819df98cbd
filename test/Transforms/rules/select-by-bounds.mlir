// RUN: tosa-opt %s --tosa-simplify=only=select-by-bounds --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A select by a constant mask becomes minima and a maximum, with constants that let one side through.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.minimum {{.*}} -> tensor<3xi32>
// CHECK-NEXT: tosa.maximum {{.*}} -> tensor<3xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<3xi32>) -> tensor<3xi32> {
  %0 = "tosa.const"() <{values = dense<[true, false, true]> : tensor<3xi1>}> : () -> tensor<3xi1>
  %1 = "tosa.const"() <{values = dense<7> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = tosa.select %0, %arg0, %1 : (tensor<3xi1>, tensor<3xi32>, tensor<1xi32>) -> tensor<3xi32>
  return %2 : tensor<3xi32>
}
