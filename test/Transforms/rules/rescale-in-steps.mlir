// RUN: tosa-opt %s --tosa-simplify=only=rescale-in-steps --explain-rules=rescale-in-steps --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// An unsigned side of a rescale whose other side is wide or unsigned -> a step of its own.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.rescale {{.*}}output_unsigned = false
// CHECK-NEXT: tosa.rescale {{.*}}output_unsigned = true
// CHECK-NEXT: return
func.func @fires(%0: tensor<24xi32>) -> tensor<24xi8> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = "tosa.const"() {values = dense<10> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = false, output_unsigned = true, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<24xi8>
  return %y : tensor<24xi8>
}

// CHECK-LABEL: @from_unsigned(
// CHECK-NEXT: tosa.rescale {{.*}}input_unsigned = true
// CHECK-NEXT: tosa.rescale {{.*}}input_unsigned = false
// CHECK-NEXT: return
func.func @from_unsigned(%0: tensor<24xi8>) -> tensor<24xi32> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<-56> : tensor<1xi8>} : () -> tensor<1xi8>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = true, output_unsigned = false, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<24xi32>
  return %y : tensor<24xi32>
}

// CHECK-LABEL: @both(
// CHECK-NEXT: tosa.rescale {{.*}}-> tensor<24xi16>
// CHECK-NEXT: tosa.rescale {{.*}}input_unsigned = false, output_unsigned = true
// CHECK-NEXT: return
func.func @both(%0: tensor<24xi16>) -> tensor<24xi8> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<39> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<-32768> : tensor<1xi16>} : () -> tensor<1xi16>
  %4 = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = true, output_unsigned = true, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<24xi8>
  return %y : tensor<24xi8>
}

// CHECK-LABEL: @whole_range_of_i16(
// CHECK-NEXT: tosa.rescale {{.*}}-> tensor<24xi32>
// CHECK-NEXT: tosa.maximum
// CHECK-NEXT: tosa.minimum
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @whole_range_of_i16(%0: tensor<24xi32>) -> tensor<24xi16> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = false, output_unsigned = true, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi16>) -> tensor<24xi16>
  return %y : tensor<24xi16>
}

// CHECK-LABEL: @legal_input(
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @legal_input(%0: tensor<24xi8>) -> tensor<24xi16> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = true, output_unsigned = false, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<24xi16>
  return %y : tensor<24xi16>
}

// CHECK-LABEL: @legal_result(
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @legal_result(%0: tensor<24xi16>) -> tensor<24xi8> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi16>} : () -> tensor<1xi16>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = false, output_unsigned = true, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<24xi8>
  return %y : tensor<24xi8>
}

// CHECK-LABEL: @signed(
// CHECK-NEXT: tosa.rescale
// CHECK-NEXT: return
func.func @signed(%0: tensor<24xi32>) -> tensor<24xi8> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = false, output_unsigned = false, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<24xi8>
  return %y : tensor<24xi8>
}

// CHECK-LABEL: @computed_zero_point(
func.func @computed_zero_point(%0: tensor<24xi32>, %4: tensor<1xi8>) -> tensor<24xi8> {
  %1 = "tosa.const"() {values = dense<1500000000> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  // expected-remark @below {{the zero point is no constant}}
  %y = "tosa.rescale"(%0, %1, %2, %3, %4) {input_unsigned = false, output_unsigned = true, scale32 = true, per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (tensor<24xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<24xi8>
  return %y : tensor<24xi8>
}
