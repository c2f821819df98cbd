// RUN: tosa-opt %s --tosa-simplify=only=gather-as-slices --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A gather of known rows becomes slices and a concat.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x1x4xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x2x4xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<1x3x4xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x9x4xi8>) -> tensor<1x3x4xi8> {
  %0 = "tosa.const"() <{values = dense<[[7, 2, 3]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %1 = tosa.gather %arg0, %0 : (tensor<1x9x4xi8>, tensor<1x3xi32>) -> tensor<1x3x4xi8>
  return %1 : tensor<1x3x4xi8>
}
