// RUN: tosa-opt %s --tosa-simplify=only=tables-of-bytes --check-numerics 2> %t \
// RUN:   | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// Hard ops on scalars and one tensor of at most 256 values become a table for each byte of the result.

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.table {{.*}} -> tensor<8xi8>
// CHECK-NEXT: return
func.func @fires(%arg0: tensor<8xi8>) -> tensor<8xi8> {
  %0 = tosa.cast %arg0 : (tensor<8xi8>) -> tensor<8xi32>
  %1 = "tosa.const"() <{values = dense<20> : tensor<1xi32>}> : () -> tensor<1xi32>
  %2 = tosa.greater %0, %1 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi1>
  %3 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %4 = tosa.select %2, %arg0, %3 : (tensor<8xi1>, tensor<8xi8>, tensor<1xi8>) -> tensor<8xi8>
  return %4 : tensor<8xi8>
}
