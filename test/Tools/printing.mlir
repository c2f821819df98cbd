// RUN: tosa-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// GENERIC: "tosa.add"(

// RUN: tosa-opt %s --mlir-print-debuginfo | FileCheck %s --check-prefix=DEBUG
// DEBUG: tosa.add {{.*}} loc(#[[SUM:.*]])
// DEBUG: #[[SUM]] = loc("sum")

// RUN: tosa-opt %s --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOCAL
// LOCAL: tosa.add {{.*}} loc("sum")

// RUN: tosa-opt %s --mlir-elide-elementsattrs-if-larger=1 | FileCheck %s --check-prefix=ELEMENTS
// ELEMENTS: dense_resource<__elided__>

// RUN: tosa-opt %s --mlir-elide-resource-strings-if-larger=4 | FileCheck %s --check-prefix=RESOURCES
// RESOURCES: dense<[1, 2]>
// RESOURCES-NOT: 0x04

// RUN: tosa-opt %s --emit-bytecode -o %t.any
// RUN: tosa-opt %s -o %t.mlirbc
// RUN: diff %t.any %t.mlirbc
// RUN: tosa-opt < %t.any | FileCheck %s --check-prefix=WHOLE
// RUN: tosa-opt %s --bindings=mlir | FileCheck %s --check-prefix=WHOLE
// WHOLE: dense<[1, 2]>
// WHOLE: blob: "0x040000000100000002000000"

func.func @main() -> tensor<2xi32> {
  %0 = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = "tosa.const"() {values = dense_resource<blob> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = tosa.add %0, %1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32> loc("sum")
  return %2 : tensor<2xi32>
}

{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } } #-}
