// RUN: tosa-opt %s --tosa-simplify=only=matmul-by-bytes --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// A matmul of i16 becomes four of bytes, and its RESCALE adds up the products of digits.

// CHECK-LABEL: @fires(
// CHECK-NOT: tosa.rescale
// CHECK: tosa.cast {{.*}} -> tensor<1x2x4xi16>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<1x2x3xi16>, %arg1: tensor<1x3x4xi16>) -> tensor<1x2x4xi16> {
  %0 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %1 = tosa.matmul %arg0, %arg1, %0, %0 : (tensor<1x2x3xi16>, tensor<1x3x4xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x4xi48>
  %2 = "tosa.const"() <{values = dense<23456> : tensor<1xi16>}> : () -> tensor<1xi16>
  %3 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %5 = tosa.rescale %1, %2, %3, %4, %0 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = false} : (tensor<1x2x4xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<1x2x4xi16>
  return %5 : tensor<1x2x4xi16>
}
