// RUN: tosa-opt %s --tosa-simplify=only=copy-after-minimum --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A table that changes no number keeps a minimum apart from the reshape of its result.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reduce_min {{.*}} -> tensor<2x1xi8>
// CHECK-NEXT: tosa.table {{.*}} -> tensor<2x1xi8>
// CHECK-NEXT: tosa.reshape {{.*}} -> tensor<2xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<2x3xi8>) -> tensor<2xi8> {
  %shape = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reduce_min %arg0 {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x1xi8>
  %1 = tosa.reshape %0, %shape : (tensor<2x1xi8>, !tosa.shape<1>) -> tensor<2xi8>
  return %1 : tensor<2xi8>
}
