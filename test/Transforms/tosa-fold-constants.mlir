// RUN: tosa-opt %s --tosa-fold-constants --check-numerics 2> %t | FileCheck %s
// RUN: %AllChecked < %t

!two = tensor<2xi32>

// CHECK-LABEL: @arithmetic
// CHECK-NEXT: dense<[6, 4]>
// CHECK-NEXT: return
func.func @arithmetic() -> !two {
  %a = "tosa.const"() {values = dense<[1, 2]> : !two} : () -> !two
  %b = "tosa.const"() {values = dense<[3, 4]> : !two} : () -> !two
  %0 = tosa.add %a, %b : (!two, !two) -> !two
  %1 = tosa.reverse %0 {axis = 0 : i32} : (!two) -> !two
  return %1 : !two
}

// CHECK-LABEL: @resource
// CHECK-NEXT: dense_resource<[[FOLDED:.*]]> : tensor<2xi32>
// CHECK-NEXT: return
func.func @resource() -> !two {
  %a = "tosa.const"() {values = dense_resource<dead> : !two} : () -> !two
  %0 = tosa.add %a, %a : (!two, !two) -> !two
  return %0 : !two
}

// CHECK-LABEL: @splat_stays_a_splat
// CHECK-NEXT: dense<2> : tensor<200x300xi32>
// CHECK-NEXT: return
func.func @splat_stays_a_splat() -> tensor<200x300xi32> {
  %a = "tosa.const"() {values = dense<-2> : tensor<300x200xi32>} : () -> tensor<300x200xi32>
  %0 = tosa.abs %a : (tensor<300x200xi32>) -> tensor<300x200xi32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<300x200xi32>) -> tensor<200x300xi32>
  return %1 : tensor<200x300xi32>
}

// CHECK-LABEL: @broadcast_is_not_inflated
// CHECK: tosa.add
// CHECK: tosa.tile
func.func @broadcast_is_not_inflated() -> (tensor<3x3xi32>, tensor<4x3xi32>) {
  %row = "tosa.const"() {values = dense<[[1, 2, 3]]> : tensor<1x3xi32>} : () -> tensor<1x3xi32>
  %column = "tosa.const"() {values = dense<[[1], [2], [3]]> : tensor<3x1xi32>} : () -> tensor<3x1xi32>
  %times = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.add %row, %column : (tensor<1x3xi32>, tensor<3x1xi32>) -> tensor<3x3xi32>
  %1 = tosa.tile %row, %times : (tensor<1x3xi32>, !tosa.shape<2>) -> tensor<4x3xi32>
  return %0, %1 : tensor<3x3xi32>, tensor<4x3xi32>
}

// CHECK-LABEL: @depends_on_an_argument
// CHECK: tosa.add
func.func @depends_on_an_argument(%x: !two) -> !two {
  %a = "tosa.const"() {values = dense<[1, 2]> : !two} : () -> !two
  %0 = tosa.add %a, %x : (!two, !two) -> !two
  return %0 : !two
}

// The first constant is gone by the time that the views behind an unknown size are looked at.
// CHECK-LABEL: @view_of_a_folded_view
// CHECK: %[[FOLDED:.*]] = "tosa.const"() <{values = dense<{{\[\[}}1, 3], [2, 4]]>
// CHECK-NEXT: tosa.add %arg0, %[[FOLDED]]
// CHECK-NEXT: tosa.transpose %[[FOLDED]]
func.func @view_of_a_folded_view(%x: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %c = "tosa.const"() <{values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %0 = tosa.transpose %c {perms = array<i32: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = tosa.add %x, %0 : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %2 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x2xi32>) -> tensor<?x2xi32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<?x2xi32>) -> tensor<2x2xi32>
  return %1, %3 : tensor<2x2xi32>, tensor<2x2xi32>
}

// CHECK: builtin: {
// CHECK-NEXT: {{dead_[0-9]+}}: "0x040000000200000004000000"
// CHECK-NEXT: }
{-# dialect_resources: { builtin: { dead: "0x040000000100000002000000" } } #-}
