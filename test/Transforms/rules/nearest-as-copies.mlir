// RUN: tosa-opt %s --tosa-simplify=only=nearest-as-copies --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A resize to the nearest pixels becomes copies of rows and columns.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<16x1x2xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<16x3x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x4x12x2xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<4x1x24xi8>
// CHECK-NEXT: tosa.concat {{.*}} -> tensor<4x3x24xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<1x12x12x2xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x4x4x2xi8>) -> tensor<1x12x12x2xi8> {
  %0 = tosa.const_shape  {values = dense<[6, 2, 6, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<-2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.const_shape  {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.resize %arg0, %0, %1, %2 {mode = NEAREST_NEIGHBOR} : (tensor<1x4x4x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x12x12x2xi8>
  return %3 : tensor<1x12x12x2xi8>
}
