// RUN: tosa-opt %s --tosa-simplify=only=lower-rank --explain-rules=lower-rank --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An op on a rank above 6 -> the same on fewer, larger dimensions, between reshapes that then cancel.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.reshape {{.*}}-> tensor<4x2x2x6xi8>
// CHECK-NEXT: tosa.transpose {{.*}}array<i32: 0, 2, 1, 3>
// CHECK-NEXT: tosa.reshape {{.*}}-> tensor<96xi8>
// CHECK-NEXT: return
func.func @fires(%x: tensor<96xi8>) -> tensor<96xi8> {
  %split = tosa.const_shape {values = dense<[2, 2, 2, 2, 2, 1, 3]> : tensor<7xindex>} : () -> !tosa.shape<7>
  %flat = tosa.const_shape {values = dense<96> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.reshape %x, %split : (tensor<96xi8>, !tosa.shape<7>) -> tensor<2x2x2x2x2x1x3xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 1, 3, 5, 2, 4, 6>} : (tensor<2x2x2x2x2x1x3xi8>) -> tensor<2x2x2x1x2x2x3xi8>
  %2 = tosa.reshape %1, %flat : (tensor<2x2x2x1x2x2x3xi8>, !tosa.shape<1>) -> tensor<96xi8>
  return %2 : tensor<96xi8>
}

// CHECK-LABEL: @rank_6(
// CHECK-NEXT: tosa.abs %arg0
// CHECK-NEXT: return
func.func @rank_6(%0: tensor<2x2x2x2x2x2xf32>) -> tensor<2x2x2x2x2x2xf32> {
  %y = "tosa.abs"(%0) : (tensor<2x2x2x2x2x2xf32>) -> tensor<2x2x2x2x2x2xf32>
  return %y : tensor<2x2x2x2x2x2xf32>
}

// CHECK-LABEL: @argument(
func.func @argument(%0: tensor<2x2x2x2x2x2x2xf32>) -> tensor<128xf32> {
  %1 = tosa.const_shape {values = dense<[128]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-remark @below {{nothing of a lower rank makes its operand}}
  %y = "tosa.reshape"(%0, %1) : (tensor<2x2x2x2x2x2x2xf32>, !tosa.shape<1>) -> tensor<128xf32>
  return %y : tensor<128xf32>
}

// CHECK-LABEL: @every_other(
func.func @every_other(%0: tensor<2x2x2x2x2x2x2xf32>, %1: tensor<2x1x2x1x2x1x2xf32>) -> tensor<2x2x2x2x2x2x2xf32> {
  // expected-remark @below {{it broadcasts in too many ways}}
  %y = "tosa.add"(%0, %1) : (tensor<2x2x2x2x2x2x2xf32>, tensor<2x1x2x1x2x1x2xf32>) -> tensor<2x2x2x2x2x2x2xf32>
  return %y : tensor<2x2x2x2x2x2x2xf32>
}
