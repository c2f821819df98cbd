// RUN: tosa-opt %s --tosa-simplify=only=gather-as-product --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A gather becomes a product of each byte of the rows with ones and zeros that mark the indices.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.clamp {{.*}} -> tensor<1x5xi8>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<1x5xi32>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x5x1xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<1x5x4xi32>
// CHECK-NEXT: tosa.maximum {{.*}} -> tensor<1x5x4xi32>
// CHECK-NEXT: tosa.minimum {{.*}} -> tensor<1x5x4xi32>
// CHECK-NEXT: tosa.mul {{.*}} -> tensor<1x5x4xi32>
// CHECK-NEXT: tosa.sub {{.*}} -> tensor<1x5x4xi32>
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<1x5x4xi8>
// CHECK-NEXT: tosa.matmul {{.*}} -> tensor<1x5x3xi32>
// CHECK-NEXT: tosa.rescale {{.*}} -> tensor<1x5x3xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x4x3xi8>, %arg1: tensor<1x5xi8>) -> tensor<1x5x3xi8> {
  %0 = tosa.clamp %arg1 {max_val = 3 : i8, min_val = 0 : i8} : (tensor<1x5xi8>) -> tensor<1x5xi8>
  %1 = tosa.cast %0 : (tensor<1x5xi8>) -> tensor<1x5xi32>
  %2 = tosa.gather %arg0, %1 : (tensor<1x4x3xi8>, tensor<1x5xi32>) -> tensor<1x5x3xi8>
  return %2 : tensor<1x5x3xi8>
}
