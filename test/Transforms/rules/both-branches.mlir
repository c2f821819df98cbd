// RUN: tosa-opt %s --tosa-simplify=only=both-branches --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// Both branches run, and a select takes the results of one.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<4xi8>
// CHECK-NEXT: tosa.reverse {{.*}} -> tensor<4xi8>
// CHECK-NEXT: tosa.select {{.*}} -> tensor<4xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1xi1>, %arg1: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.cond_if %arg0 (%arg2 = %arg1) : tensor<1xi1> (tensor<4xi8>) -> tensor<4xi8> {
  ^bb0(%arg2: tensor<4xi8>):
    %1 = tosa.clamp %arg2 {max_val = 127 : i8, min_val = 0 : i8} : (tensor<4xi8>) -> tensor<4xi8>
    tosa.yield %1 : tensor<4xi8>
  } else {
  ^bb0(%arg2: tensor<4xi8>):
    %1 = tosa.reverse %arg2 {axis = 0 : i32} : (tensor<4xi8>) -> tensor<4xi8>
    tosa.yield %1 : tensor<4xi8>
  }
  return %0 : tensor<4xi8>
}
