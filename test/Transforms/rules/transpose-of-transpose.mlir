// RUN: tosa-opt %s --tosa-simplify=only=transpose-of-transpose --explain-rules=transpose-of-transpose --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// transpose(transpose(x)) -> transpose(x), or x.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.transpose %arg0{{.*}}perms = array<i32: 1, 0, 2>{{.*}}-> tensor<2x2x2xi32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>} : (tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1>} : (tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %1 : tensor<2x2x2xi32>
}

// CHECK-LABEL: @cancels(
// CHECK-NEXT: return %arg0
func.func @cancels(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @shared(
// CHECK-NEXT: tosa.transpose %arg0{{.*}}perms = array<i32: 1, 2, 0>{{.*}}-> tensor<3x4x2xf32>
// CHECK-NEXT: tosa.transpose {{.*}}perms = array<i32: 0, 2, 1>{{.*}}-> tensor<3x2x4xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @shared(%arg0: tensor<2x3x4xf32>) -> (tensor<3x4x2xf32>, tensor<3x2x4xf32>) {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  // expected-remark @below {{the first result has another use}}
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1>} : (tensor<3x4x2xf32>) -> tensor<3x2x4xf32>
  return %0, %1 : tensor<3x4x2xf32>, tensor<3x2x4xf32>
}
