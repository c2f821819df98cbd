// RUN: tosa-opt %s --tosa-to-tensor --check-numerics 2> %t | FileCheck %s
// RUN: %AllChecked < %t

!s2 = !tosa.shape<2>

// CHECK-LABEL: @reshape
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[\[}}0, 1]] : tensor<2x6xf32> into tensor<12xf32>
// CHECK-NEXT: tensor.expand_shape {{.*}} output_shape [4, 3]
// CHECK-NEXT: return
func.func @reshape(%x: tensor<2x6xf32>) -> tensor<4x3xf32> {
  %shape = tosa.const_shape {values = dense<[4, -1]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.reshape %x, %shape : (tensor<2x6xf32>, !s2) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: @reshape_dynamic_unsigned
// CHECK: unrealized_conversion_cast {{.*}} to tensor<?x4xi8>
// CHECK: arith.divsi
// CHECK: tensor.expand_shape
// CHECK: unrealized_conversion_cast {{.*}} to tensor<?x2xui8>
func.func @reshape_dynamic_unsigned(%x: tensor<?x4xui8>) -> tensor<?x2xui8> {
  %shape = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.reshape %x, %shape : (tensor<?x4xui8>, !s2) -> tensor<?x2xui8>
  return %0 : tensor<?x2xui8>
}

// CHECK-LABEL: @reshape_unranked
// CHECK: shape.num_elements
// CHECK: tensor.reshape
func.func @reshape_unranked(%x: tensor<3x4xf32>) -> tensor<2x?xf32> {
  %unranked = tensor.cast %x : tensor<3x4xf32> to tensor<*xf32>
  %shape = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.reshape %unranked, %shape : (tensor<*xf32>, !s2) -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CHECK-LABEL: @slice_to_the_end
// CHECK: %[[REST:.*]] = arith.subi
// CHECK-NEXT: tensor.extract_slice %arg0[1, 2] [%[[REST]], 2] [1, 1]
func.func @slice_to_the_end(%x: tensor<?x5xf32>) -> tensor<?x2xf32> {
  %start = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !s2
  %size = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.slice %x, %start, %size : (tensor<?x5xf32>, !s2, !s2) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

!q = !quant.uniform<i8:f32, 0.5:3>
// CHECK-LABEL: @pad_quantised
// CHECK: arith.constant 3 : i8
// CHECK: tensor.pad
func.func @pad_quantised(%x: tensor<2x!q>) -> tensor<5x!q> {
  %padding = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !s2
  %zero = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1x!q>
  %0 = tosa.pad %x, %padding, %zero : (tensor<2x!q>, !s2, tensor<1x!q>) -> tensor<5x!q>
  return %0 : tensor<5x!q>
}

// CHECK-LABEL: @pad_with_an_argument
// CHECK: %[[FILL:.*]] = tensor.extract %arg1
// CHECK: tensor.yield %[[FILL]]
func.func @pad_with_an_argument(%x: tensor<?xf32>, %fill: tensor<1xf32>) -> tensor<?xf32> {
  %padding = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.pad %x, %padding, %fill : (tensor<?xf32>, !s2, tensor<1xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @concat
// CHECK: %[[TOTAL:.*]] = arith.addi
// CHECK: tensor.empty(%[[TOTAL]])
// CHECK: tensor.insert_slice %arg0 into {{.*}}[0, 0] [2, 3]
// CHECK: tensor.insert_slice %arg1 into {{.*}}[2, 0]
func.func @concat(%a: tensor<2x3xf32>, %b: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = tosa.concat %a, %b {axis = 0 : i32} : (tensor<2x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @other_ops_stay
// CHECK-NEXT: tosa.transpose
func.func @other_ops_stay(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
