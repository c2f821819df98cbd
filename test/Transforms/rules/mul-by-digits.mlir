// RUN: tosa-opt %s --tosa-simplify=only=mul-by-digits --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A multiply with a shift above 31, which Vela rounds twice, adds up the products of digits.

// CHECK-LABEL: @fires(
// CHECK-COUNT-11: tosa.add {{.*}} -> tensor<9xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<9xi32>) -> tensor<9xi32> {
  %0 = "tosa.const"() <{values = dense<1234567890> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %2 = tosa.mul %arg0, %0, %1 : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<9xi32>
  return %2 : tensor<9xi32>
}
