// RUN: tosa-opt %s --tosa-fold-constants | FileCheck %s
// RUN: tosa-opt %s --tosa-optimize | FileCheck %s

// CHECK-LABEL: @division_by_zero
// CHECK: tosa.intdiv
func.func @division_by_zero() -> tensor<2xi32> {
  %a = "tosa.const"() {values = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = tosa.intdiv %a, %a : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

!wide = tensor<500000x2000000xf32>
!tall = tensor<2000000x500000xf32>
// CHECK-LABEL: @a_million_million_elements
// CHECK-NEXT: dense<1.000000e+00> : tensor<2000000x500000xf32>
// CHECK-NEXT: return
func.func @a_million_million_elements() -> !tall {
  %a = "tosa.const"() {values = dense<0.0> : !wide} : () -> !wide
  %0 = tosa.exp %a : (!wide) -> !wide
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (!wide) -> !tall
  return %1 : !tall
}
