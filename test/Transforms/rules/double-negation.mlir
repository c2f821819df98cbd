// RUN: tosa-opt %s --tosa-simplify=only=double-negation --explain-rules=double-negation --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// -(-x) -> x, not not x -> x, and reverse(reverse(x)) -> x.

// CHECK-LABEL: @fires(
// CHECK-NEXT: return %arg0, %arg1, %arg0
func.func @fires(%arg0: tensor<2x2xbf16>, %arg1: tensor<2x2xi8>) -> (tensor<2x2xbf16>, tensor<2x2xi8>, tensor<2x2xbf16>) {
  %0 = "tosa.const"() {values = dense<0.0> : tensor<1xbf16>} : () -> tensor<1xbf16>
  %1 = tosa.negate %arg0, %0, %0 : (tensor<2x2xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<2x2xbf16>
  %2 = tosa.negate %1, %0, %0 : (tensor<2x2xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<2x2xbf16>
  %3 = tosa.bitwise_not %arg1 : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %4 = tosa.bitwise_not %3 : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %5 = tosa.reverse %arg0 {axis = 1 : i32} : (tensor<2x2xbf16>) -> tensor<2x2xbf16>
  %6 = tosa.reverse %5 {axis = 1 : i32} : (tensor<2x2xbf16>) -> tensor<2x2xbf16>
  return %2, %4, %6 : tensor<2x2xbf16>, tensor<2x2xi8>, tensor<2x2xbf16>
}

// CHECK-LABEL: @integers(
func.func @integers(%arg0: tensor<2xi8>) -> tensor<2xi8> {
  %0 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %1 = tosa.negate %arg0, %0, %0 : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  // expected-remark @below {{the least integer has no negative}}
  %2 = tosa.negate %1, %0, %0 : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %2 : tensor<2xi8>
}

// CHECK-LABEL: @other_axis(
// CHECK-NEXT: tosa.reverse %arg0{{.*}}axis = 0 : i32{{.*}}-> tensor<2x2xf32>
// CHECK-NEXT: tosa.reverse {{.*}}axis = 1 : i32{{.*}}-> tensor<2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @other_axis(%arg0: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = tosa.reverse %arg0 {axis = 0 : i32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  // expected-remark @below {{the two reverse different axes}}
  %1 = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}
