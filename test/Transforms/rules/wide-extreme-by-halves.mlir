// RUN: tosa-opt %s --tosa-simplify=only=wide-extreme-by-halves --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The maximum or minimum of i32 is that of two halves, again and again, unless the numbers fit in i16.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x2xi32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x2xi32>
// CHECK-NEXT: tosa.minimum {{.*}} -> tensor<2x2xi32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x1xi32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x1xi32>
// CHECK-NEXT: tosa.minimum {{.*}} -> tensor<2x1xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x3xi32>) -> tensor<2x1xi32> {
  %0 = tosa.reduce_min %arg0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
  return %0 : tensor<2x1xi32>
}
