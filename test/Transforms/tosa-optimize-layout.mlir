// RUN: tosa-opt %s --tosa-optimize-layout --check-numerics -o %t.once 2> %t
// RUN: FileCheck %s < %t.once
// RUN: %AllChecked < %t
// RUN: tosa-opt %t.once --tosa-optimize-layout -o %t.twice
// RUN: diff %t.once %t.twice

!ab = tensor<2x3xf32>
!ba = tensor<3x2xf32>
!s2 = !tosa.shape<2>
!one = tensor<1xf32>

// CHECK-LABEL: @axes_follow
// CHECK-NEXT: tosa.reverse %arg0 {axis = 1
// CHECK-NEXT: tosa.concat {{.*}} {axis = 0
// CHECK-NEXT: tosa.reduce_sum {{.*}} {axis = 1
// CHECK-NOT: tosa.transpose
func.func @axes_follow(%x: !ab) -> (tensor<4x3xf32>, tensor<4x1xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.reverse %0 {axis = 0 : i32} : (!ba) -> !ba
  %2 = tosa.concat %0, %1 {axis = 1 : i32} : (!ba, !ba) -> tensor<3x4xf32>
  %3 = tosa.reduce_sum %2 {axis = 0 : i32} : (tensor<3x4xf32>) -> tensor<1x4xf32>
  %4 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<3x4xf32>) -> tensor<4x3xf32>
  %5 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<1x4xf32>) -> tensor<4x1xf32>
  return %4, %5 : tensor<4x3xf32>, tensor<4x1xf32>
}

// CHECK-LABEL: @shape_operands_follow
// CHECK: dense<[0, 0, 1, 2]>
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<2x6xf32>
// CHECK: dense<[2, 1]>
// CHECK-NEXT: tosa.tile {{.*}} -> tensor<4x6xf32>
// CHECK: tosa.slice {{.*}} -> tensor<3x2xf32>
// CHECK-NEXT: return
func.func @shape_operands_follow(%x: !ab, %fill: !one) -> !ba {
  %padding = tosa.const_shape {values = dense<[1, 2, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %times = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !s2
  %start = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !s2
  %size = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.pad %0, %padding, %fill : (!ba, !tosa.shape<4>, !one) -> tensor<6x2xf32>
  %2 = tosa.tile %1, %times : (tensor<6x2xf32>, !s2) -> tensor<6x4xf32>
  %3 = tosa.slice %2, %start, %size : (tensor<6x4xf32>, !s2, !s2) -> !ab
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (!ab) -> !ba
  return %4 : !ba
}

// CHECK-LABEL: @argmax
// CHECK-NEXT: tosa.argmax %arg0 {axis = 0
// CHECK-NEXT: return
func.func @argmax(%x: tensor<2x3x4xf32>) -> tensor<3x4xi32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  %1 = tosa.argmax %0 {axis = 2 : i32} : (tensor<3x4x2xf32>) -> tensor<3x4xi32>
  return %1 : tensor<3x4xi32>
}

// CHECK-LABEL: @moves_to_the_narrow_side
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<3x2xf16>
func.func @moves_to_the_narrow_side(%x: !ab) -> tensor<3x2xf16> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.cast %0 : (!ba) -> tensor<3x2xf16>
  return %1 : tensor<3x2xf16>
}

// CHECK-LABEL: @unit_dimensions_take_a_reshape
// CHECK-NOT: tosa.transpose
// CHECK: tosa.reshape %arg0
// CHECK-NEXT: return
func.func @unit_dimensions_take_a_reshape(%x: tensor<2x1x3xf32>) -> tensor<1x2x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<2x1x3xf32>) -> tensor<1x2x3xf32>
  return %0 : tensor<1x2x3xf32>
}

// CHECK-LABEL: @through_a_reshape
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @through_a_reshape(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %flat = tosa.const_shape {values = dense<[4, 6]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = tosa.reshape %0, %flat : (tensor<4x2x3xf32>, !s2) -> tensor<4x6xf32>
  %2 = tosa.exp %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<4x6xf32>) -> tensor<6x4xf32>
  return %3 : tensor<6x4xf32>
}

// This reshape cuts across the transposed dimensions, so the two transposes do not cancel.
// CHECK-LABEL: @not_through_this_reshape
// CHECK: tosa.transpose
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.transpose
func.func @not_through_this_reshape(%x: !ab) -> !ba {
  %shape = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.reshape %0, %shape : (!ba, !s2) -> !ab
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!ab) -> !ba
  return %2 : !ba
}

// CHECK-LABEL: @one_copy_serves_all
// CHECK-NEXT: %[[T:.*]] = tosa.transpose
// CHECK-NEXT: return %[[T]], %[[T]]
func.func @one_copy_serves_all(%x: !ab) -> (!ba, !ba) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  return %0, %1 : !ba, !ba
}

// CHECK-LABEL: @already_least
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.exp
func.func @already_least(%x: !ab) -> !ba {
  %0 = tosa.abs %x : (!ab) -> !ab
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %2 = tosa.exp %1 : (!ba) -> !ba
  return %2 : !ba
}

// CHECK-LABEL: @dynamic
// CHECK-NEXT: tosa.abs %arg0 : (tensor<?x?xf32>)
// CHECK-NEXT: return
func.func @dynamic(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = tosa.abs %0 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// CHECK-LABEL: @inside_a_branch
// CHECK-NOT: tosa.transpose
// CHECK: return
func.func @inside_a_branch(%c: tensor<i1>, %x: !ab) -> !ab {
  %r = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: !ab):
    %0 = tosa.transpose %a {perms = array<i32: 1, 0>} : (!ab) -> !ba
    %1 = tosa.abs %0 : (!ba) -> !ba
    %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!ba) -> !ab
    tosa.yield %2 : !ab
  }, {
  ^bb0(%a: !ab):
    tosa.yield %a : !ab
  }) : (tensor<i1>, !ab) -> !ab
  return %r : !ab
}

// CHECK-LABEL: @per_channel_rescale_keeps_its_channel_last
// CHECK: tosa.transpose
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<3x2xi8>
// CHECK-NEXT: tosa.transpose
func.func @per_channel_rescale_keeps_its_channel_last(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %m = "tosa.const"() {values = dense<[1073741824, 1200000000]> : tensor<2xi32>} : () -> tensor<2xi32>
  %s = "tosa.const"() {values = dense<[30, 32]> : tensor<2xi8>} : () -> tensor<2xi8>
  %z = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %1 = tosa.rescale %0, %m, %s, %z, %z {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<3x2xi8>, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3x2xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xi8>) -> tensor<2x3xi8>
  return %2 : tensor<2x3xi8>
}
