// RUN: tosa-opt %s --tosa-simplify=only=merge-axes --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An op of rank 5 or 6 that broadcasts, which Vela reads out of bounds, merges the axes that go alike.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<2x2x2x2x3xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<48xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<48xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2x2x2x2x3xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x2x2x2x3xi8>) -> tensor<2x2x2x2x3xi32> {
  %0 = tosa.cast %arg0 : (tensor<2x2x2x2x3xi8>) -> tensor<2x2x2x2x3xi32>
  %1 = "tosa.const"() <{values = dense<1> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
  %2 = tosa.sub %1, %0 : (tensor<1x1x1x1x1xi32>, tensor<2x2x2x2x3xi32>) -> tensor<2x2x2x2x3xi32>
  return %2 : tensor<2x2x2x2x3xi32>
}
