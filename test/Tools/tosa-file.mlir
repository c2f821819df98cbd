// A .tosa file is chosen by its extension or by --emit-tosa, and recognised on stdin by its contents.
// RUN: tosa-opt %s -o %t.tosa
// RUN: tosa-opt %t.tosa --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: tosa-opt %s --emit-tosa | tosa-opt - --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// The bytes are the same from run to run, and after a round trip.
// RUN: tosa-opt %s --emit-tosa -o %t.again
// RUN: %python -c "import filecmp, sys; sys.exit(not filecmp.cmp(*sys.argv[1:], False))" %t.tosa %t.again
// RUN: tosa-opt %t.again -o %t.third.tosa
// RUN: %python -c "import filecmp, sys; sys.exit(not filecmp.cmp(*sys.argv[1:], False))" %t.tosa %t.third.tosa

// A file may be replaced by its own result.
// RUN: tosa-opt %t.tosa --canonicalize -o %t.tosa
// RUN: tosa-run %t.tosa --random | FileCheck %s --check-prefix=RUNS

// CHECK: func.func @main(%arg0: tensor<2xf32> {tosa.tensor_name = "serving:0"}
// CHECK-SAME: -> (tensor<2xf32> {tosa.tensor_name = "logits"})
// CHECK: dense<[1.000000e+00, 2.000000e+00]>{{.*}} loc("bias")
// CHECK: tosa.add {{.*}} loc("dense/add")
// CHECK: tosa.tanh {{.*}} loc("logits")
// RUNS: output0
func.func @forward(%x: tensor<2xf32>) -> tensor<2xf32>
    attributes {tf.entry_function = {inputs = "serving:0", outputs = "logits"}} {
  %bias = "tosa.const"() <{values = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32> loc("bias")
  %sum = tosa.add %x, %bias : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc("dense/add")
  %y = tosa.tanh %sum : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
