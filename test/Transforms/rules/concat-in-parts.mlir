// RUN: tosa-opt %s --tosa-simplify=only=concat-in-parts --explain-rules=concat-in-parts --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A concat of more than 64 tensors -> a concat of shorter ones.

!x = tensor<1xi8>

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.concat {{.*}}-> tensor<64xi8>
// CHECK-NEXT: tosa.concat {{.*}}(tensor<64xi8>, tensor<1xi8>)
// CHECK-NEXT: return
func.func @fires(%a: !x, %b: !x) -> tensor<65xi8> {
  %y = tosa.concat %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b {axis = 0 : i32} : (!x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x) -> tensor<65xi8>
  return %y : tensor<65xi8>
}

// CHECK-LABEL: @at_the_limit(
// CHECK-NEXT: tosa.concat
// CHECK-NEXT: return
func.func @at_the_limit(%a: !x, %b: !x) -> tensor<64xi8> {
  %y = tosa.concat %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a, %b, %b, %a {axis = 0 : i32} : (!x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x) -> tensor<64xi8>
  return %y : tensor<64xi8>
}
