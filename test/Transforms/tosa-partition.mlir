// RUN: tosa-opt %s --tosa-partition=target=ethos-u55-128 --check-numerics --layout-report 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t

// CHECK-LABEL: func.func private @main_group0
// CHECK-SAME: tosa_opt.target = "ethos-u55-128"
// CHECK-NEXT: tosa.max_pool2d
// CHECK-LABEL: func.func @main
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: call @main_group0
// CHECK-NEXT: tosa.cast
// REPORT: ops on the host: 3
// REPORT-NEXT: tosa-partition.mlir:[[# @LINE + 2]]:{{.*}}: tosa.cast: an Ethos-U {{.*}} no floats
func.func @main(%x: tensor<1x8x8x4xf32>) -> tensor<1x6x6x4xf32> {
  %0 = tosa.cast %x : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 3, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x8x8x4xi8>) -> tensor<1x6x6x4xi8>
  %2 = tosa.cast %1 : (tensor<1x6x6x4xi8>) -> tensor<1x6x6x4xf32>
  return %2 : tensor<1x6x6x4xf32>
}

// A function with nothing for the NPU stays as it is.
// CHECK-LABEL: func.func @floats
// CHECK-NEXT: tosa.exp
func.func @floats(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
