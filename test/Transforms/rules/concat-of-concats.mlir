// RUN: tosa-opt %s --tosa-simplify=only=concat-of-concats --explain-rules=concat-of-concats --verify-diagnostics \
// RUN:   --check-numerics 2> %t | grep -v tosa.const | FileCheck %s
// RUN: %AllChecked < %t

// concat(concat(a, b), c) -> concat(a, b, c).

// CHECK-LABEL: @fires(
// CHECK-NEXT: tosa.concat %arg0, %arg1, %arg2, %arg3{{.*}}axis = 1 : i32{{.*}}-> tensor<2x8xi32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @fires(%arg0: tensor<2x2xi32>, %arg1: tensor<2x2xi32>, %arg2: tensor<2x2xi32>, %arg3: tensor<2x2xi32>) -> tensor<2x8xi32> {
  %0 = tosa.concat %arg1, %arg2 {axis = 1 : i32} : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x4xi32>
  %1 = tosa.concat %0, %arg3 {axis = 1 : i32} : (tensor<2x4xi32>, tensor<2x2xi32>) -> tensor<2x6xi32>
  %2 = tosa.concat %arg0, %1 {axis = 1 : i32} : (tensor<2x2xi32>, tensor<2x6xi32>) -> tensor<2x8xi32>
  return %2 : tensor<2x8xi32>
}

// CHECK-LABEL: @many(
func.func @many(%arg0: tensor<1xf32>) -> tensor<65xf32> {
  %0 = tosa.concat %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0 {axis = 0 : i32} : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<33xf32>
  %1 = tosa.concat %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0 {axis = 0 : i32} : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<32xf32>
  // expected-remark @below {{a concat would have more inputs than TOSA's level 8K allows}}
  %2 = tosa.concat %0, %1 {axis = 0 : i32} : (tensor<33xf32>, tensor<32xf32>) -> tensor<65xf32>
  return %2 : tensor<65xf32>
}

// CHECK-LABEL: @other_axis(
// CHECK-NEXT: tosa.concat %arg0, %arg0{{.*}}axis = 1 : i32{{.*}}-> tensor<1x2xf32>
// CHECK-NEXT: tosa.concat {{%[0-9]+}}, %arg1{{.*}}axis = 0 : i32{{.*}}-> tensor<2x2xf32>
// CHECK-NEXT: return {{%[0-9]+}}
func.func @other_axis(%arg0: tensor<1x1xf32>, %arg1: tensor<1x2xf32>) -> tensor<2x2xf32> {
  %0 = tosa.concat %arg0, %arg0 {axis = 1 : i32} : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x2xf32>
  %1 = tosa.concat %0, %arg1 {axis = 0 : i32} : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}
