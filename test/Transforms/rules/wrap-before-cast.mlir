// RUN: tosa-opt %s --tosa-simplify=only=wrap-before-cast --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A cast to fewer bits gets numbers that fit, as a U55 saturates where TOSA drops the top bits.

// CHECK-LABEL: @fires(
// CHECK: tosa.cast {{.*}} -> tensor<9xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<9xi16>) -> tensor<9xi8> {
  %0 = tosa.cast %arg0 : (tensor<9xi16>) -> tensor<9xi8>
  return %0 : tensor<9xi8>
}
