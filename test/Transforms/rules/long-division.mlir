// RUN: tosa-opt %s --tosa-simplify=only=long-division --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A division finds the quotient bit by bit. For one constant, a RESCALE finds all but two bits.

// CHECK-LABEL: @fires(
// CHECK-COUNT-4: tosa.add {{.*}} -> tensor<9xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<9xi32>) -> tensor<9xi32> {
  %0 = "tosa.const"() <{values = dense<7> : tensor<1xi32>}> : () -> tensor<1xi32>
  %1 = tosa.intdiv %arg0, %0 : (tensor<9xi32>, tensor<1xi32>) -> tensor<9xi32>
  return %1 : tensor<9xi32>
}
