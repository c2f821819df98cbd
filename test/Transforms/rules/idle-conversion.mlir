// RUN: tosa-opt %s --tosa-simplify=only=idle-conversion --explain-rules=idle-conversion --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A conversion between equal types, as converters leave around variables -> its operand.

// CHECK-LABEL: @fires(
// CHECK-NEXT: return %arg0
func.func @fires(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = builtin.unrealized_conversion_cast %x : tensor<2xf32> to tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @other_sign(
func.func @other_sign(%x: tensor<2xi8>) -> tensor<2xui8> {
  // expected-remark @below {{the types differ}}
  %y = builtin.unrealized_conversion_cast %x : tensor<2xi8> to tensor<2xui8>
  return %y : tensor<2xui8>
}
