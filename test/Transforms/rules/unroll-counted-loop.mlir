// RUN: tosa-opt %s --tosa-simplify=only=unroll-counted-loop --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A loop whose condition depends on constants alone is written out.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<4xi8>
// CHECK-NEXT: tosa.reverse {{.*}} -> tensor<4xi8>
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<4xi8>
// CHECK-NEXT: tosa.reverse {{.*}} -> tensor<4xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<4xi8>) -> tensor<4xi8> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1:2 = tosa.while_loop (%arg1 = %0, %arg2 = %arg0) : (tensor<1xi32>, tensor<4xi8>) -> (tensor<1xi32>, tensor<4xi8>) {
    %2 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %3 = tosa.greater %2, %arg1 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %3 : tensor<1xi1>
  } do {
  ^bb0(%arg1: tensor<1xi32>, %arg2: tensor<4xi8>):
    %2 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %3 = tosa.add %arg1, %2 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %4 = tosa.clamp %arg2 {max_val = 127 : i8, min_val = -9 : i8} : (tensor<4xi8>) -> tensor<4xi8>
    %5 = tosa.reverse %4 {axis = 0 : i32} : (tensor<4xi8>) -> tensor<4xi8>
    tosa.yield %3, %5 : tensor<1xi32>, tensor<4xi8>
  }
  return %1#1 : tensor<4xi8>
}

// CHECK-LABEL: @reads_from_outside(
// CHECK-NEXT: %[[ONCE:.*]] = tosa.maximum %arg0, %arg1
// CHECK-NEXT: tosa.maximum %[[ONCE]], %arg1
// CHECK-NEXT: return
func.func @reads_from_outside(%arg0: tensor<4xi32>, %arg1: tensor<4xi32>) -> tensor<4xi32> {
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %three = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0:2 = tosa.while_loop (%i = %one, %x = %arg0) : (tensor<1xi32>, tensor<4xi32>) -> (tensor<1xi32>, tensor<4xi32>) {
    %1 = tosa.greater %three, %i : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %1 : tensor<1xi1>
  } do {
  ^bb0(%i: tensor<1xi32>, %x: tensor<4xi32>):
    %1 = tosa.add %i, %one : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %2 = tosa.maximum %x, %arg1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    tosa.yield %1, %2 : tensor<1xi32>, tensor<4xi32>
  }
  return %0#1 : tensor<4xi32>
}
