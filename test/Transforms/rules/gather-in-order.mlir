// RUN: tosa-opt %s --tosa-simplify=only=gather-in-order --explain-rules=gather-in-order --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// gather(x, [i, i + 1, ...]) -> slice(x).

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice %arg0{{.*}}-> tensor<1x2x2xi32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<1x3x2xi32>) -> tensor<1x2x2xi32> {
  %0 = "tosa.const"() {values = dense<[[1, 2]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %1 = tosa.gather %arg0, %0 : (tensor<1x3x2xi32>, tensor<1x2xi32>) -> tensor<1x2x2xi32>
  return %1 : tensor<1x2x2xi32>
}

// CHECK-LABEL: @out_of_order(
// CHECK-NEXT: tosa.gather %arg0{{.*}}-> tensor<1x2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @out_of_order(%arg0: tensor<1x3x2xf32>) -> tensor<1x2x2xf32> {
  %0 = "tosa.const"() {values = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  // expected-remark @below {{the indices are not in order}}
  %1 = tosa.gather %arg0, %0 : (tensor<1x3x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  return %1 : tensor<1x2x2xf32>
}
