// RUN: tosa-opt %s --tosa-reduce-transposes --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: tosa-opt %s --tosa-optimize --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK: "tosa.const"{{.*}} -> tensor<1x3xf32> loc("bias")
// CHECK-NEXT: tosa.add {{.*}} loc("sum")
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %bias = "tosa.const"() {values = dense<[[1.], [2.], [3.]]> : tensor<3x1xf32>} : () -> tensor<3x1xf32> loc("bias")
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32> loc("there")
  %1 = tosa.add %0, %bias : (tensor<3x2xf32>, tensor<3x1xf32>) -> tensor<3x2xf32> loc("sum")
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32> loc("back")
  return %2 : tensor<2x3xf32>
}
