// RUN: tosa-opt %s --tosa-simplify=only=argmax-by-maxima --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An argmax becomes two maxima: that of the numbers, and that of minus the indices at which it stands.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reduce_max {{.*}} -> tensor<3x1xi8>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<3x200xi32>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<3x1xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<3x200xi32>
// CHECK-NEXT: tosa.maximum {{.*}} -> tensor<3x200xi32>
// CHECK-NEXT: tosa.mul {{.*}} -> tensor<3x200xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<3x200xi32>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<3x200xi16>
// CHECK-NEXT: tosa.reduce_max {{.*}} -> tensor<3x1xi16>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<3x1xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<3x1xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<3xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<3x200xi8>) -> tensor<3xi32> {
  %0 = tosa.argmax %arg0 {axis = 1 : i32} : (tensor<3x200xi8>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
