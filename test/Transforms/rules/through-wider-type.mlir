// RUN: tosa-opt %s --tosa-simplify=only=through-wider-type --explain-rules=through-wider-type --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// op(x) -> cast(op(cast(x))), where TOSA has the op only for a wider type.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.cast %arg2{{.*}}-> tensor<1x2x2xi8>
// CHECK-NEXT: tosa.gather {{.*}}-> tensor<1x3x2xi8>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<1x3x2xi1>
// CHECK-NEXT: tosa.cast %arg0{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.cast %arg1{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.add {{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<2x2xi16>
// CHECK-NEXT: tosa.cast %arg0{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.cast %arg1{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.maximum {{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<2x2xi16>
// CHECK-NEXT: tosa.cast %arg0{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.cast %arg1{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.greater {{.*}}-> tensor<2x2xi1>
// CHECK-NEXT: tosa.cast %arg0{{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.abs {{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<2x2xi16>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<2x2xi32>
// CHECK-NEXT: tosa.reduce_sum {{.*}}axis = 0 : i32{{.*}}-> tensor<1x2xi32>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<1x2xi16>
// CHECK-NEXT: tosa.matmul %arg3, %arg3{{.*}}-> tensor<1x3x3xf32>
// CHECK-NEXT: tosa.cast {{.*}}-> tensor<1x3x3xbf16>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<2x2xi16>, %arg1: tensor<2x2xi16>, %arg2: tensor<1x2x2xi1>, %arg3: tensor<1x3x3xbf16>) -> (tensor<2x2xi16>, tensor<2x2xi16>, tensor<2x2xi1>, tensor<1x2xi16>, tensor<1x3x2xi1>, tensor<1x3x3xbf16>) {
  %0 = "tosa.const"() {values = dense<[[1, 0, 1]]> : tensor<1x3xi32>} : () -> tensor<1x3xi32>
  %1 = tosa.gather %arg2, %0 : (tensor<1x2x2xi1>, tensor<1x3xi32>) -> tensor<1x3x2xi1>
  %2 = tosa.add %arg0, %arg1 : (tensor<2x2xi16>, tensor<2x2xi16>) -> tensor<2x2xi16>
  %3 = tosa.maximum %arg0, %arg1 : (tensor<2x2xi16>, tensor<2x2xi16>) -> tensor<2x2xi16>
  %4 = tosa.greater %arg0, %arg1 : (tensor<2x2xi16>, tensor<2x2xi16>) -> tensor<2x2xi1>
  %5 = tosa.abs %arg0 : (tensor<2x2xi16>) -> tensor<2x2xi16>
  %6 = tosa.reduce_sum %5 {axis = 0 : i32} : (tensor<2x2xi16>) -> tensor<1x2xi16>
  %7 = "tosa.const"() {values = dense<0.0> : tensor<1xbf16>} : () -> tensor<1xbf16>
  %8 = tosa.matmul %arg3, %arg3, %7, %7 : (tensor<1x3x3xbf16>, tensor<1x3x3xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x3x3xbf16>
  return %2, %3, %4, %6, %1, %8 : tensor<2x2xi16>, tensor<2x2xi16>, tensor<2x2xi1>, tensor<1x2xi16>, tensor<1x3x2xi1>, tensor<1x3x3xbf16>
}

// CHECK-LABEL: @product(
func.func @product(%arg0: tensor<2xi32>) -> tensor<1xi32> {
  // expected-remark @below {{TOSA has the op for no type that holds these values}}
  %0 = tosa.reduce_product %arg0 {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  return %0 : tensor<1xi32>
}

// CHECK-LABEL: @leading_zeros(
func.func @leading_zeros(%0: tensor<4xi8>) -> tensor<4xi8> {
  // expected-remark @below {{the op's result depends on the width of its integers}}
  %y = "tosa.clz"(%0) : (tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @bilinear(
func.func @bilinear(%0: tensor<1x3x3x1xi8>) -> tensor<1x5x5x1xi16> {
  %1 = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{a bilinear resize of integers gives scaled sums}}
  %y = "tosa.resize"(%0, %1, %2, %3) {mode = #tosa.resize_mode<BILINEAR>} : (tensor<1x3x3x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5x5x1xi16>
  return %y : tensor<1x5x5x1xi16>
}
