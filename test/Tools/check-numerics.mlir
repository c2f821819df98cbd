// RUN: tosa-opt %s --tosa-to-tensor --check-numerics --seed 5 -o %t.good 2>&1 | FileCheck %s
// CHECK: numerics of 'main' passed: identical
// CHECK: check-numerics.mlir:{{[0-9]+}}:8: warning: numerics of 'weightless' not checked: {{.*}} elided

// MLIR 22's --canonicalize takes a size of -1 for a real one when it folds a slice of a concat.
// RUN: rm -f %t.bad
// RUN: not tosa-opt %s --cse --canonicalize --cse --check-numerics -o %t.bad 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: not cat %t.bad
// BAD: error: pass 'canonicalize' (step 2 of 3) changed the values of 'main'

func.func @main(%a: tensor<3x2xf32>, %b: tensor<3x3xf32>) -> tensor<3x?xf32> {
  %0 = tosa.concat %a, %b {axis = 1 : i32} : (tensor<3x2xf32>, tensor<3x3xf32>) -> tensor<3x5xf32>
  %start = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[3, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.slice %0, %start, %size : (tensor<3x5xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<3x?xf32>
  return %1 : tensor<3x?xf32>
}

func.func @weightless() -> tensor<4xf32> {
  %0 = "tosa.const"() {values = dense_resource<__elided__> : tensor<4xf32>} : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
