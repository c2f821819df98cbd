// RUN: tosa-opt %s --tosa-simplify=only=hungriest-branch-first --explain-rules=hungriest-branch-first \
// RUN:   --verify-diagnostics --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// The branch that needs most memory runs first, while the results of the others take none.

// CHECK-LABEL: @moved_up(
// CHECK-NEXT: tosa.tile
// CHECK-NEXT: %[[HUNGRY:.*]] = tosa.reduce_max
// CHECK-NEXT: %[[OTHER:.*]] = tosa.abs
// CHECK-NEXT: tosa.sub %[[OTHER]], %[[HUNGRY]]
func.func @moved_up(%x: tensor<1x4xi32>) -> tensor<1x4xi32> {
  %times = tosa.const_shape {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.abs %x : (tensor<1x4xi32>) -> tensor<1x4xi32>
  %1 = tosa.tile %x, %times : (tensor<1x4xi32>, !tosa.shape<2>) -> tensor<8x4xi32>
  %2 = tosa.reduce_max %1 {axis = 0 : i32} : (tensor<8x4xi32>) -> tensor<1x4xi32>
  // expected-remark @below {{the hungriest branch runs first already}}
  %3 = tosa.sub %0, %2 : (tensor<1x4xi32>, tensor<1x4xi32>) -> tensor<1x4xi32>
  return %3 : tensor<1x4xi32>
}

// Vela begins with the last operand.
// CHECK-LABEL: @swapped(
// CHECK-NEXT: tosa.tile
// CHECK-NEXT: %[[HUNGRY:.*]] = tosa.reduce_max
// CHECK-NEXT: %[[OTHER:.*]] = tosa.abs
// CHECK-NEXT: tosa.maximum %[[OTHER]], %[[HUNGRY]]
func.func @swapped(%x: tensor<1x4xi32>) -> tensor<1x4xi32> {
  %times = tosa.const_shape {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %times : (tensor<1x4xi32>, !tosa.shape<2>) -> tensor<8x4xi32>
  %1 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<8x4xi32>) -> tensor<1x4xi32>
  %2 = tosa.abs %x : (tensor<1x4xi32>) -> tensor<1x4xi32>
  // expected-remark @below {{the hungriest branch runs first already}}
  %3 = tosa.maximum %1, %2 : (tensor<1x4xi32>, tensor<1x4xi32>) -> tensor<1x4xi32>
  return %3 : tensor<1x4xi32>
}

// Of two zeros or two NaNs, the order of the operands decides which is the result.
// CHECK-LABEL: @floats_keep_their_sides(
// CHECK: tosa.maximum %2, %3
func.func @floats_keep_their_sides(%x: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %times = tosa.const_shape {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %times : (tensor<1x4xf32>, !tosa.shape<2>) -> tensor<8x4xf32>
  %1 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<8x4xf32>) -> tensor<1x4xf32>
  %2 = tosa.abs %x : (tensor<1x4xf32>) -> tensor<1x4xf32>
  // expected-remark @below {{the hungriest branch runs first already}}
  %3 = tosa.maximum %1, %2 : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1x4xf32>
  return %3 : tensor<1x4xf32>
}

// A branch that lies outside a region is not moved into it.
// CHECK-LABEL: @outside(
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: tosa.tile
func.func @outside(%x: tensor<1x4xi32>, %go: tensor<i1>) -> tensor<1x4xi32> {
  %times = tosa.const_shape {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.abs %x : (tensor<1x4xi32>) -> tensor<1x4xi32>
  %1 = tosa.tile %x, %times : (tensor<1x4xi32>, !tosa.shape<2>) -> tensor<8x4xi32>
  %2 = tosa.reduce_max %1 {axis = 0 : i32} : (tensor<8x4xi32>) -> tensor<1x4xi32>
  %3 = tosa.cond_if %go : tensor<i1> -> tensor<1x4xi32> {
    %4 = tosa.sub %0, %2 : (tensor<1x4xi32>, tensor<1x4xi32>) -> tensor<1x4xi32>
    tosa.yield %4 : tensor<1x4xi32>
  } else {
    tosa.yield %x : tensor<1x4xi32>
  }
  return %3 : tensor<1x4xi32>
}
