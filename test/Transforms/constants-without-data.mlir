// RUN: tosa-opt %s --tosa-reduce-transposes | FileCheck %s
// RUN: tosa-opt %s --tosa-fold-constants | FileCheck %s
// RUN: tosa-opt %s --tosa-optimize-layout | FileCheck %s
// RUN: tosa-opt %s --tosa-optimize --layout-report 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t

// CHECK-LABEL: @elided
// CHECK-NEXT: dense_resource<__elided__{{[_0-9]*}}> : tensor<3x2xf32>
// CHECK-NEXT: return
func.func @elided() -> tensor<3x2xf32> {
  %0 = "tosa.const"() {values = dense_resource<__elided__> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// Its data may be supplied later, in the order that it has now.
// CHECK-LABEL: @named
// CHECK-NEXT: dense_resource<absent> : tensor<2x3xf32>
// CHECK-NEXT: tosa.transpose
// REPORT: note: {{.*}}constants-without-data.mlir:23:8: a transpose of a constant is left
func.func @named() -> tensor<3x2xf32> {
  %0 = "tosa.const"() {values = dense_resource<absent> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}
