// RUN: tosa-opt %s --split-input-file | FileCheck %s
// RUN: not tosa-opt %s

// CHECK: dense_resource<w>
// CHECK: // ---
// CHECK: dense_resource<w>
func.func @main() -> tensor<1xi8> {
  %0 = "tosa.const"() {values = dense_resource<w> : tensor<1xi8>} : () -> tensor<1xi8>
  return %0 : tensor<1xi8>
}

// -----

func.func @main() -> tensor<1xi8> {
  %0 = "tosa.const"() {values = dense_resource<w> : tensor<1xi8>} : () -> tensor<1xi8>
  return %0 : tensor<1xi8>
}
