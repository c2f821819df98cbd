// RUN: tosa-opt %s --tosa-reduce-transposes --check-numerics 2> %t | FileCheck %s
// RUN: %AllChecked < %t

!ab = tensor<2x3xf32>
!ba = tensor<3x2xf32>
!cube = tensor<2x2x2xf32>

// CHECK-LABEL: @diamond
// CHECK-NEXT: %[[A:.*]] = tosa.abs %arg0 : (tensor<2x3xf32>)
// CHECK-NEXT: %[[B:.*]] = tosa.tanh %arg0
// CHECK-NEXT: %[[C:.*]] = tosa.sub %[[A]], %[[B]]
// CHECK-NEXT: return %[[C]]
func.func @diamond(%x: !ab) -> !ab {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.abs %0 : (!ba) -> !ba
  %2 = tosa.tanh %0 : (!ba) -> !ba
  %3 = tosa.sub %1, %2 : (!ba, !ba) -> !ba
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (!ba) -> !ab
  return %4 : !ab
}

// CHECK-LABEL: @constants_are_permuted
// CHECK-DAG: dense<{{\[\[}}1.000000e+00, 3.000000e+00, 5.000000e+00], [2.000000e+00, 4.000000e+00, 6.000000e+00]]>
// CHECK-DAG: dense_resource<{{.*}}> : tensor<2x3xf32>
// CHECK-NOT: tosa.transpose
func.func @constants_are_permuted(%x: !ab) -> !ab {
  %inline = "tosa.const"() {values = dense<[[1., 2.], [3., 4.], [5., 6.]]> : !ba} : () -> !ba
  %blob = "tosa.const"() {values = dense_resource<blob> : !ba} : () -> !ba
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.add %0, %inline : (!ba, !ba) -> !ba
  %2 = tosa.sub %1, %blob : (!ba, !ba) -> !ba
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (!ba) -> !ab
  return %3 : !ab
}

// CHECK-LABEL: @broadcast_reshape
// CHECK: tosa.reshape %arg1, {{.*}} -> tensor<1x3xf32>
// CHECK-NOT: tosa.transpose
func.func @broadcast_reshape(%x: !ab, %bias: tensor<3xf32>) -> !ab {
  %shape = tosa.const_shape {values = dense<[3, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %bias, %shape : (tensor<3xf32>, !tosa.shape<2>) -> tensor<3x1xf32>
  %1 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %2 = tosa.add %1, %0 : (!ba, tensor<3x1xf32>) -> !ba
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (!ba) -> !ab
  return %3 : !ab
}

// CHECK-LABEL: @zero_points_and_shift_stay
// CHECK-DAG: %[[ZERO:[0-9]+]] = {{.*}}dense<3> : tensor<1xi8>
// CHECK: tosa.negate %arg0, %[[ZERO]], %[[ZERO]] : (tensor<2x3xi8>
// CHECK: tosa.mul {{.*}}, %[[ZERO]] : (tensor<2x3xi32>
// CHECK-NOT: tosa.transpose
func.func @zero_points_and_shift_stay(%x: tensor<2x3xi8>) -> tensor<2x3xi32> {
  %three = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %1 = tosa.negate %0, %three, %three : (tensor<3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3x2xi8>
  %2 = tosa.cast %1 : (tensor<3x2xi8>) -> tensor<3x2xi32>
  %3 = tosa.mul %2, %2, %three : (tensor<3x2xi32>, tensor<3x2xi32>, tensor<1xi8>) -> tensor<3x2xi32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<3x2xi32>) -> tensor<2x3xi32>
  return %4 : tensor<2x3xi32>
}

// The types would let these cancel, but the permutations are not inverses.
// CHECK-LABEL: @not_inverse
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: tosa.transpose
func.func @not_inverse(%x: !cube) -> !cube {
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (!cube) -> !cube
  %1 = tosa.abs %0 : (!cube) -> !cube
  %2 = tosa.transpose %1 {perms = array<i32: 1, 2, 0>} : (!cube) -> !cube
  return %2 : !cube
}

// CHECK-LABEL: @would_duplicate_work
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: tosa.transpose
func.func @would_duplicate_work(%x: !ab) -> (!ab, !ba) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.abs %0 : (!ba) -> !ba
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!ba) -> !ab
  return %2, %1 : !ab, !ba
}

// CHECK-LABEL: @path_ends_in_an_argument
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.add
// CHECK-NEXT: tosa.transpose
func.func @path_ends_in_an_argument(%x: !ab, %y: !ba) -> !ab {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!ab) -> !ba
  %1 = tosa.add %0, %y : (!ba, !ba) -> !ba
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!ba) -> !ab
  return %2 : !ab
}

{-# dialect_resources: { builtin: { blob: "0x040000000000803F0000004000004040000080400000A0400000C040" } } #-}
