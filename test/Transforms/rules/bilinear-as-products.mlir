// RUN: tosa-opt %s --tosa-simplify=only=bilinear-as-products --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A bilinear resize by any ratio adds up copies of the neighbouring pixels, times their weights.

// CHECK-LABEL: @fires(
// CHECK-NOT: tosa.resize
// CHECK: tosa.add {{.*}} -> tensor<1x6x6x2xi32>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x3x3x2xi8>) -> tensor<1x6x6x2xi32> {
  %0 = tosa.const_shape  {values = dense<[5, 2, 5, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %2 = tosa.resize %arg0, %0, %1, %1 {mode = BILINEAR} : (tensor<1x3x3x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x6x6x2xi32>
  return %2 : tensor<1x6x6x2xi32>
}
