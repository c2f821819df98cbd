// RUN: not tosa-opt %s 2>&1 | FileCheck %s
// CHECK: newer-syntax.mlir:6:{{[0-9]+}}: error:
// CHECK-NEXT: note: {{.*}}--bindings=iree.compiler

func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tosa.transpose %x perms([1, 0]) : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
