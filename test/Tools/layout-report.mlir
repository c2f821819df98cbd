func.func @main(%x: tensor<1x3x4x4xf32>) -> tensor<1x2x2x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 0, 1, 3, 2>} : (tensor<1x3x4x4xf32>) -> tensor<1x3x4x4xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 3, 2, 1>} : (tensor<1x3x4x4xf32>) -> tensor<1x4x4x3xf32>
  %2 = tosa.max_pool2d %1 {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x4x4x3xf32>) -> tensor<1x2x2x3xf32> loc("a \22pool\22\0A")
  return %2 : tensor<1x2x2x3xf32>
}

// RUN: tosa-opt %s --tosa-optimize --layout-report -o %t 2>&1 | FileCheck %s
// CHECK: transposes: 2 -> 1
// CHECK-NEXT: bytes moved: 384 -> 192 (proved least)
// CHECK-NEXT: layout-report.mlir:3:8: 192 bytes: transpose [0, 2, 3, 1] to tensor<1x4x4x3xf32> in @main
// CHECK-NEXT: one order comes from argument 0 at {{.*}}layout-report.mlir:1:17
// CHECK-NEXT: the other is needed by tosa.max_pool2d at a "pool"\n

// RUN: tosa-opt %s --tosa-optimize --layout-report=%t.json -o %t
// RUN: %python -m json.tool %t.json | FileCheck %s --check-prefix=JSON
// JSON: "version": 1,
// JSON-NEXT: "transposes_before": 2,
// JSON-NEXT: "transposes_after": 1,
// JSON-NEXT: "bytes_before": 384,
// JSON-NEXT: "bytes_after": 192,
// JSON-NEXT: "proved": true,

// RUN: tosa-opt %s --tosa-optimize --layout-report=%t.dot -o %t
// RUN: FileCheck %s --check-prefix=DOT < %t.dot
// DOT: op0 -> t0 -> op1;
// DOT: op1 [label="tosa.max_pool2d\na \"pool\" "];

// With no layout pass, the module is described as it is.
// RUN: tosa-opt %s --layout-report -o %t 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: bytes moved: 384 -> 384 (not proved least)
// ALONE: note: --tosa-optimize-layout would leave 192 bytes
