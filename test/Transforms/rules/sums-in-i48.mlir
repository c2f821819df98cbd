// RUN: tosa-opt %s --tosa-simplify=only=sums-in-i48 --explain-rules=sums-in-i48 --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// Sums of i16 as i32 -> as i48, which is what TOSA gives, and a rescale by one.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.conv2d {{.*}}-> tensor<1x3x2x2xi48>
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @fires(%0: tensor<1x3x3x2xi16>) -> tensor<1x3x2x2xi32> {
  %1 = "tosa.const"() {values = dense<7> : tensor<2x2x2x2xi8>} : () -> tensor<2x2x2x2xi8>
  %2 = "tosa.const"() {values = dense<[40, -7]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.conv2d"(%0, %1, %2, %3, %4) {dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, acc_type = i48} : (tensor<1x3x3x2xi16>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x3x2x2xi32>
  return %y : tensor<1x3x2x2xi32>
}

// CHECK-LABEL: @computed_bias(
// CHECK-NEXT: tosa.conv2d
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: tosa.add
// CHECK-NEXT: return
func.func @computed_bias(%0: tensor<1x3x3x2xi16>, %2: tensor<2xi32>) -> tensor<1x3x2x2xi32> {
  %1 = "tosa.const"() {values = dense<7> : tensor<2x2x2x2xi8>} : () -> tensor<2x2x2x2xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.conv2d"(%0, %1, %2, %3, %4) {dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, acc_type = i48} : (tensor<1x3x3x2xi16>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x3x2x2xi32>
  return %y : tensor<1x3x2x2xi32>
}

// An add stands between the two rescales, which Vela would join wrongly.
// CHECK-LABEL: @then_rescaled(
// CHECK-NEXT: tosa.conv2d
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: tosa.add
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @then_rescaled(%0: tensor<1x3x3x2xi16>) -> tensor<1x3x2x2xi16> {
  %1 = "tosa.const"() {values = dense<7> : tensor<2x2x2x2xi8>} : () -> tensor<2x2x2x2xi8>
  %2 = "tosa.const"() {values = dense<[40, -7]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.conv2d"(%0, %1, %2, %3, %4) {dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, acc_type = i48} : (tensor<1x3x3x2xi16>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x3x2x2xi32>
  %r1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %r2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %r3 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %r4 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %z = "tosa.rescale"(%y, %r1, %r2, %r3, %r4) {input_unsigned = false, output_unsigned = false, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<1x3x2x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi16>) -> tensor<1x3x2x2xi16>
  return %z : tensor<1x3x2x2xi16>
}

// CHECK-LABEL: @product(
// CHECK-NEXT: tosa.matmul {{.*}}xi48>
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @product(%0: tensor<1x2x2xi16>) -> tensor<1x2x2xi32> {
  %1 = "tosa.const"() {values = dense<3> : tensor<1x2x2xi16>} : () -> tensor<1x2x2xi16>
  %2 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %y = "tosa.matmul"(%0, %1, %2, %3) : (tensor<1x2x2xi16>, tensor<1x2x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}

// CHECK-LABEL: @i8(
// CHECK-NEXT: tosa.matmul
// CHECK-NEXT: return
func.func @i8(%0: tensor<1x2x2xi8>) -> tensor<1x2x2xi32> {
  %1 = "tosa.const"() {values = dense<3> : tensor<1x2x2xi8>} : () -> tensor<1x2x2xi8>
  %2 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.matmul"(%0, %1, %2, %3) : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}

// CHECK-LABEL: @wide_weights(
func.func @wide_weights(%0: tensor<1x3x3x2xi16>) -> tensor<1x3x2x2xi32> {
  %1 = "tosa.const"() {values = dense<7> : tensor<2x2x2x2xi16>} : () -> tensor<2x2x2x2xi16>
  %2 = "tosa.const"() {values = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  // expected-remark @below {{TOSA has i16 convolutions only with i8 weights}}
  %y = "tosa.conv2d"(%0, %1, %2, %3, %4) {dilation = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, acc_type = i48} : (tensor<1x3x3x2xi16>, tensor<2x2x2x2xi16>, tensor<2xi32>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x3x2x2xi32>
  return %y : tensor<1x3x2x2xi32>
}
