// DEFINE: %{target} = target=%S/../Inputs/memory_target.py

// RUN: tosa-opt %s --tosa-optimize="%{target} fit-sram=16KiB" --report --check-numerics=strict 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t
// REPORT: SRAM: 34.0 -> {{1[0-5]}}.{{[0-9]}} KiB
// REPORT: in-strips

// A limit that the input meets needs no strips.
// RUN: tosa-opt %s --tosa-optimize="%{target} fit-sram=34KiB" | FileCheck %s --check-prefix=WHOLE
// WHOLE-NOT: tosa.concat

// RUN: rm -f %t.mlir
// RUN: not tosa-opt %s --tosa-optimize="%{target} fit-sram=3KiB" -o %t.mlir 2>&1 | FileCheck %s --check-prefix=UNMET
// RUN: not ls %t.mlir
// UNMET: in-strips.mlir:{{[0-9]+}}:{{[0-9]+}}: error: fit-sram=3KiB cannot be met: the least that was reached is {{[4-9]}}KiB
// UNMET: note: alive at the peak: 2.0 KiB, tensor<1x32x16x1xf32>

// RUN: not tosa-opt %s --tosa-optimize="%{target} fit-sram=small" 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: error: {{.*}}least, or a size

// Each strip reads a row of its neighbour, and is padded only at the edge of the image.
// CHECK-LABEL: @bottleneck(
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x9x16x1xf32>
// CHECK-NEXT: tosa.conv2d {{.*}} -> tensor<1x9x16x16xf32>
// CHECK-NEXT: tosa.conv2d {{.*}} pad = array<i64: 1, 0, 1, 1>{{.*}} -> tensor<1x8x16x1xf32>
// CHECK-NEXT: tosa.slice {{.*}} -> tensor<1x10x16x1xf32>
// CHECK: tosa.concat {{.*}} -> tensor<1x32x16x1xf32>
// CHECK-NEXT: return
func.func @bottleneck(%x: tensor<1x32x16x1xf32>) -> tensor<1x32x16x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %up = "tosa.const"() <{values = dense<0.5> : tensor<16x1x1x1xf32>}> : () -> tensor<16x1x1x1xf32>
  %down = "tosa.const"() <{values = dense<0.25> : tensor<1x3x3x16xf32>}> : () -> tensor<1x3x3x16xf32>
  %0 = tosa.conv2d %x, %up, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x32x16x1xf32>, tensor<16x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x32x16x16xf32>
  %1 = tosa.conv2d %0, %down, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x32x16x16xf32>, tensor<1x3x3x16xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x32x16x1xf32>
  return %1 : tensor<1x32x16x1xf32>
}
