// RUN: tosa-opt %s --tosa-optimize-layout --check-numerics 2> %t | FileCheck %s --check-prefixes=CHECK,ABSORB,KEEP,FIXED
// RUN: %AllChecked < %t
// RUN: tosa-opt %s --tosa-optimize-layout=exact --check-numerics 2> %t | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: %AllChecked < %t
// RUN: tosa-opt %s --tosa-optimize-layout=swap-matmul=true --check-numerics 2> %t | FileCheck %s --check-prefixes=CHECK,SWAP
// RUN: %AllChecked < %t
// RUN: tosa-opt %s --tosa-optimize-layout="io=free time-limit=5" --check-numerics 2> %t | FileCheck %s --check-prefixes=CHECK,FREE
// RUN: %AllChecked < %t

!one = tensor<1xf32>

// CHECK-LABEL: @flatten
// ABSORB: dense<{{\[\[\[}}1.000000e+00], [3.000000e+00], [2.000000e+00], [4.000000e+00]]]>
// ABSORB-NOT: tosa.transpose
// EXACT: tosa.transpose
func.func @flatten(%x: tensor<2x2xf32>) -> tensor<1x1x1xf32> {
  %z = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %w = "tosa.const"() {values = dense<[[[1.], [2.], [3.], [4.]]]> : tensor<1x4x1xf32>} : () -> tensor<1x4x1xf32>
  %flat = tosa.const_shape {values = dense<[1, 1, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = tosa.reshape %0, %flat : (tensor<2x2xf32>, !tosa.shape<3>) -> tensor<1x1x4xf32>
  %2 = tosa.matmul %1, %w, %z, %z : (tensor<1x1x4xf32>, tensor<1x4x1xf32>, !one, !one) -> tensor<1x1x1xf32>
  return %2 : tensor<1x1x1xf32>
}

!m = tensor<1x2x2xi8>
// CHECK-LABEL: @product
// KEEP: tosa.transpose
// SWAP-DAG: %[[LEFT:[0-9]+]] = {{.*}}dense<1> : tensor<1xi8>
// SWAP-DAG: %[[RIGHT:[0-9]+]] = {{.*}}dense<2> : tensor<1xi8>
// SWAP: tosa.matmul %arg1, %arg0, %[[RIGHT]], %[[LEFT]]
// SWAP-NEXT: return
func.func @product(%a: !m, %b: !m) -> tensor<1x2x2xi32> {
  %za = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %zb = "tosa.const"() {values = dense<2> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.transpose %a {perms = array<i32: 0, 2, 1>} : (!m) -> !m
  %1 = tosa.transpose %b {perms = array<i32: 0, 2, 1>} : (!m) -> !m
  %2 = tosa.matmul %0, %1, %za, %zb : (!m, !m, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 1>} : (tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %3 : tensor<1x2x2xi32>
}

// CHECK-LABEL: @pool
// FIXED-SAME: (%arg0: tensor<1x3x4x4xf32>) -> tensor<1x3x2x2xf32>
// FREE-SAME: (%arg0: tensor<1x4x4x3xf32> {tosa_opt.perms = array<i32: 0, 2, 3, 1>})
// FREE-SAME: -> (tensor<1x2x2x3xf32> {tosa_opt.perms = array<i32: 0, 2, 3, 1>})
// FREE-NEXT: tosa.max_pool2d %arg0
// FREE-NEXT: return
func.func @pool(%x: tensor<1x3x4x4xf32>) -> tensor<1x3x2x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x3x4x4xf32>) -> tensor<1x4x4x3xf32>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x4x3xf32>) -> tensor<1x2x2x3xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x2x2x3xf32>) -> tensor<1x3x2x2xf32>
  return %2 : tensor<1x3x2x2xf32>
}

// A function that is called keeps its signature.
// CHECK-LABEL: @callee(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32> {
// CHECK-NEXT: tosa.transpose
func.func @callee(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
func.func @caller(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = func.call @callee(%x) : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
