// RUN: tosa-opt %s --tosa-simplify=only=shift-in-i32 --explain-rules=shift-in-i32 --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A product of i8 or i16 with a shift -> that of i32, the only type that has a shift.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.mul {{.*}}(tensor<8xi32>, tensor<8xi32>, tensor<1xi8>)
// CHECK-NEXT: return
func.func @fires(%0: tensor<8xi8>, %1: tensor<8xi8>) -> tensor<8xi32> {
  %2 = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.mul"(%0, %1, %2) : (tensor<8xi8>, tensor<8xi8>, tensor<1xi8>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}

// CHECK-LABEL: @narrow_result(
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.mul
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<8xi16>
// CHECK-NEXT: return
func.func @narrow_result(%0: tensor<8xi16>, %1: tensor<8xi16>) -> tensor<8xi16> {
  %2 = "tosa.const"() {values = dense<9> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.mul"(%0, %1, %2) : (tensor<8xi16>, tensor<8xi16>, tensor<1xi8>) -> tensor<8xi16>
  return %y : tensor<8xi16>
}

// CHECK-LABEL: @no_shift(
// CHECK-NEXT: tosa.mul %arg0, %arg1
// CHECK-NEXT: return
func.func @no_shift(%0: tensor<8xi8>, %1: tensor<8xi8>) -> tensor<8xi32> {
  %2 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.mul"(%0, %1, %2) : (tensor<8xi8>, tensor<8xi8>, tensor<1xi8>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}

// CHECK-LABEL: @i32(
// CHECK-NEXT: tosa.mul %arg0, %arg1
// CHECK-NEXT: return
func.func @i32(%0: tensor<8xi32>, %1: tensor<8xi32>) -> tensor<8xi32> {
  %2 = "tosa.const"() {values = dense<31> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.mul"(%0, %1, %2) : (tensor<8xi32>, tensor<8xi32>, tensor<1xi8>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}
