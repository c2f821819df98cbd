// RUN: tosa-opt %s --tosa-simplify=only=booleans-as-numbers --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The comparisons and the logic before a select or a cast become arithmetic on 0 and 1.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.maximum {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.minimum {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<9xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<9xi8>, %arg1: tensor<9xi8>) -> tensor<9xi8> {
  %0 = tosa.cast %arg0 : (tensor<9xi8>) -> tensor<9xi32>
  %1 = tosa.cast %arg1 : (tensor<9xi8>) -> tensor<9xi32>
  %2 = tosa.greater %0, %1 : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi1>
  %3 = tosa.cast %2 : (tensor<9xi1>) -> tensor<9xi8>
  return %3 : tensor<9xi8>
}
