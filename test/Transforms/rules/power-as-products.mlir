// RUN: tosa-opt %s --tosa-simplify=only=power-as-products --explain-rules=power-as-products --verify-diagnostics \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: tosa-opt %s --tosa-simplify=only=power-as-products --check-numerics -o %t 2>&1 | %AllChecked

// pow(x, 2) -> x * x, for any small whole exponent. TOSA's pow needs a base of at least 0.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.tanh %arg0{{.*}}-> tensor<2x2xbf16>
// CHECK-NEXT: tosa.mul {{.*}}-> tensor<2x2xbf16>
// CHECK-NEXT: tosa.mul {{.*}}-> tensor<2x2xbf16>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<2x2xbf16>) -> tensor<2x2xbf16> {
  %0 = tosa.tanh %arg0 : (tensor<2x2xbf16>) -> tensor<2x2xbf16>
  %1 = "tosa.const"() {values = dense<3.0> : tensor<1x1xbf16>} : () -> tensor<1x1xbf16>
  %2 = tosa.pow %0, %1 : (tensor<2x2xbf16>, tensor<1x1xbf16>) -> tensor<2x2xbf16>
  return %2 : tensor<2x2xbf16>
}

// CHECK-LABEL: @cube(
// CHECK-NEXT: tosa.mul %arg0, %arg0{{.*}}-> tensor<4xf32>
// CHECK-NEXT: tosa.mul {{%[0-9]+}}, %arg0{{.*}}-> tensor<4xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @cube(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() {values = dense<3.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %1 = tosa.pow %arg0, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @inverse_square(
// CHECK-NEXT: tosa.reciprocal %arg0{{.*}}-> tensor<4xf32>
// CHECK-NEXT: tosa.mul {{.*}}-> tensor<4xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @inverse_square(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tosa.const"() {values = dense<-2.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %1 = tosa.pow %arg0, %0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @large(
func.func @large(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.sigmoid %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tosa.const"() {values = dense<100.0> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-remark @below {{the exponent is too large}}
  %2 = tosa.pow %0, %1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @root(
// CHECK-NEXT: tosa.abs %arg0{{.*}}-> tensor<4xf32>
// CHECK-NEXT: tosa.pow {{.*}}-> tensor<4xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @root(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.abs %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tosa.const"() {values = dense<0.5> : tensor<1xf32>} : () -> tensor<1xf32>
  // expected-remark @below {{the exponent is no whole number}}
  %2 = tosa.pow %0, %1 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
