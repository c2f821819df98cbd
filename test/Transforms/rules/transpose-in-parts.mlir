// RUN: tosa-opt %s --tosa-simplify=only=transpose-in-parts --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A transpose with an axis above 65,536, or above 16,384 for i32, runs on parts of that axis.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x65536xi8>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<2x464xi8>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<65536x2xi8>
// CHECK-NEXT: tosa.transpose {{.*}} -> tensor<464x2xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<66000x2xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x66000xi8>) -> tensor<66000x2xi8> {
  %0 = tosa.transpose %arg0 {perms = array<i32: 1, 0>} : (tensor<2x66000xi8>) -> tensor<66000x2xi8>
  return %0 : tensor<66000x2xi8>
}
